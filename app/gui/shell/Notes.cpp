#include "app/gui/shell/Notes.h"

#include "core/report/Report.h"
#include "core/text/Unicode.h"

#include <map>

namespace ts::gui {
namespace {

Cell textOf(const Note* note) {
    return note && !note->text.isEmpty() ? Cell(note->text.toStdString()) : Cell();
}

Cell markOf(const Note* note) {
    return note && note->isReviewed ? Cell(std::string("reviewed")).toned(Tone::Good) : Cell();
}

} // namespace

const Note* Notes::find(const QString& page, const QString& subject) const {
    const auto found = std::ranges::find_if(
        m_notes, [&](const Note& note) { return note.place.page == page && note.subject == subject; });
    return found == m_notes.end() ? nullptr : &*found;
}

void Notes::put(const Note& note) {
    if (const Note* old = find(note.place.page, note.subject))
        m_notes[old - m_notes.data()] = note;
    else
        m_notes.push_back(note);
    std::erase_if(m_notes, [](const Note& each) { return each.text.isEmpty() && !each.isReviewed; });
    setSaved(false);
}

void Notes::reset(std::vector<Note> notes) {
    m_notes = std::move(notes);
    setSaved(true);
}

void Notes::setSaved(bool saved) {
    m_areSaved = saved;
    emit changed();
}

Table Notes::table() const {
    const auto column = [notes = std::make_shared<const std::vector<Note>>(m_notes)](const char* key, const char* title,
                                                                                     Cell (*get)(const Note*)) {
        return Column{key, title, {}, Look::Text, [notes, get](std::size_t row) { return get(&(*notes)[row]); }, true};
    };
    return {std::string(notesTableName),
            {column("page", "Page", [](const Note* note) { return Cell(note->place.page.toStdString()); }),
             column("subject", "About", [](const Note* note) { return Cell(note->subject.toStdString()); }),
             column("reviewed", "Reviewed", markOf), column("review_note", "Note", textOf)},
            allRows(m_notes.size())};
}

Table Notes::annotated(Table rows, const QString& page,
                       const std::function<std::string(std::size_t)>& subjectOf) const {
    std::map<std::string, const Note*> bySubject;
    for (const Note& note : m_notes)
        if (note.place.page == page)
            bySubject[note.subject.toStdString()] = &note;
    const auto byRow = std::make_shared<std::map<std::size_t, Note>>();
    for (const std::size_t row : bySubject.empty() ? std::vector<std::size_t>() : rows.rows)
        if (const auto found = bySubject.find(printable(subjectOf(row))); found != bySubject.end())
            byRow->emplace(row, *found->second);
    const auto column = [&byRow](const char* key, const char* title, Cell (*get)(const Note*)) {
        return Column{key,
                      title,
                      {},
                      Look::Text,
                      [byRow, get](std::size_t row) { return get(byRow->contains(row) ? &byRow->at(row) : nullptr); },
                      true};
    };
    if (!byRow->empty())
        rows.columns.insert(rows.columns.begin() + 1,
                            {column("reviewed", "Reviewed", markOf), column("review_note", "Note", textOf)});
    return rows;
}

} // namespace ts::gui
