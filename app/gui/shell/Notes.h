#pragma once

#include "core/tables/Table.h"

#include <QJsonObject>
#include <QObject>

namespace ts::gui {

/// A page, and what to select and zoom to there: some or all of what its state() gives.
struct Place {
    QString page;
    QJsonObject state;
};

struct Note {
    Place place;
    /// The page's name for the pair, row, step or event.
    QString subject;
    QString text;
    bool isReviewed = false;
};

/// What people have written and ticked off.
class Notes : public QObject {
    Q_OBJECT

public:
    const std::vector<Note>& all() const { return m_notes; }
    /// Null if there is none.
    const Note* find(const QString& page, const QString& subject) const;
    /// Replaces that of its subject. One with no text and no mark is removed.
    void put(const Note& note);
    /// They count as saved.
    void reset(std::vector<Note> notes);
    bool areSaved() const { return m_areSaved; }
    void setSaved(bool saved);

    /// Both own their text.
    Table table() const;
    Table annotated(Table rows, const QString& page,
                    const std::function<std::string(std::size_t row)>& subjectOf) const;

signals:
    void changed();

private:
    std::vector<Note> m_notes;
    bool m_areSaved = true;
};

} // namespace ts::gui
