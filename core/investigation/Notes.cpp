#include "core/investigation/Notes.h"

#include "core/text/Unicode.h"

#include <map>
#include <memory>

namespace ts {
namespace {

using NotesByRow = std::shared_ptr<std::map<std::size_t, Note>>;

Column noteColumn(const NotesByRow& notes, const char* key, const char* title, Cell (*get)(const Note&)) {
    return {key,
            title,
            {},
            Look::Text,
            [notes, get](std::size_t row) { return notes->contains(row) ? get(notes->at(row)) : Cell(); },
            true};
}

std::vector<Column> reviewColumns(const NotesByRow& notes) {
    return {noteColumn(notes, "reviewed", "Reviewed",
                       [](const Note& note) {
                           return note.isReviewed ? Cell(std::string("reviewed")).toned(Tone::Good) : Cell();
                       }),
            noteColumn(notes, "review_note", "Note",
                       [](const Note& note) { return note.text.empty() ? Cell() : Cell(note.text); })};
}

} // namespace

Table notesTable(const std::vector<Note>& notes) {
    const auto byRow = std::make_shared<NotesByRow::element_type>();
    for (const Note& note : notes)
        byRow->emplace(byRow->size(), note);
    Table table{"Notes", reviewColumns(byRow), allRows(notes.size())};
    table.columns.insert(table.columns.begin(),
                         {noteColumn(byRow, "page", "Page", [](const Note& note) { return Cell(note.place.page); }),
                          noteColumn(byRow, "subject", "About", [](const Note& note) { return Cell(note.subject); })});
    return table;
}

Table annotated(Table rows, const std::vector<Note>& notes, std::string_view page,
                const std::function<std::string(std::size_t)>& subjectOf) {
    std::map<std::string, const Note*> bySubject;
    for (const Note& note : notes)
        if (note.place.page == page)
            bySubject[note.subject] = &note;
    const auto byRow = std::make_shared<NotesByRow::element_type>();
    for (const std::size_t row : bySubject.empty() ? std::vector<std::size_t>() : rows.rows)
        if (const auto found = bySubject.find(printable(subjectOf(row))); found != bySubject.end())
            byRow->emplace(row, *found->second);
    if (!byRow->empty()) {
        const std::vector<Column> columns = reviewColumns(byRow);
        rows.columns.insert(rows.columns.begin() + 1, columns.begin(), columns.end());
    }
    return rows;
}

std::string stepSubject(double step) {
    return "step " + shortText(step, 12);
}

} // namespace ts
