#pragma once

#include "core/investigation/Notes.h"

#include <QObject>

namespace ts::gui {

/// The notes of a window, and whether they have been saved.
class Notes : public QObject {
    Q_OBJECT
public:
    const std::vector<Note>& all() const { return m_notes; }
    /// Null if there is none.
    const Note* find(const std::string& page, const std::string& subject) const;
    /// Replaces that of its subject. One with no text and no mark is removed.
    void put(const Note& note);
    /// The views that were added to the report, and how its sections are arranged.
    const ReportLayout& layout() const { return m_layout; }
    void setLayout(ReportLayout layout);
    /// They count as saved.
    void reset(std::vector<Note> notes, ReportLayout layout = {});

    bool areSaved() const { return m_areSaved; }
    void setSaved(bool saved);

signals:
    void changed();

private:
    std::vector<Note> m_notes;
    ReportLayout m_layout;
    bool m_areSaved = true;
};

} // namespace ts::gui
