#include "app/gui/shell/Notes.h"

namespace ts::gui {

const Note* Notes::find(const std::string& page, const std::string& subject) const {
    const auto found = std::ranges::find_if(
        m_notes, [&](const Note& note) { return note.place.page == page && note.subject == subject; });
    return found == m_notes.end() ? nullptr : &*found;
}

void Notes::put(const Note& note) {
    if (const Note* old = find(note.place.page, note.subject))
        m_notes[old - m_notes.data()] = note;
    else
        m_notes.push_back(note);
    std::erase_if(m_notes, [](const Note& each) { return each.text.empty() && !each.isReviewed; });
    setSaved(false);
}

void Notes::setLayout(ReportLayout layout) {
    const bool hasOtherViews = layout.views != m_layout.views;
    m_layout = std::move(layout);
    setSaved(m_areSaved && !hasOtherViews);
}

void Notes::reset(std::vector<Note> notes, ReportLayout layout) {
    m_layout = std::move(layout);
    m_notes = std::move(notes);
    setSaved(true);
}

void Notes::setSaved(bool saved) {
    m_areSaved = saved;
    emit changed();
}

} // namespace ts::gui
