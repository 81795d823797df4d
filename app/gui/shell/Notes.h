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
    /// They count as saved.
    void reset(std::vector<Note> notes);

    bool areSaved() const { return m_areSaved; }
    void setSaved(bool saved);

signals:
    void changed();

private:
    std::vector<Note> m_notes;
    bool m_areSaved = true;
};

} // namespace ts::gui
