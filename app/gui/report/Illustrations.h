#pragma once

#include "app/gui/report/Recording.h"
#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts::gui {

/// The pictures and charts of a report, with the sections that they make.
class Illustrations {
public:
    Illustrations() = default;
    /// Reads all that they show, and paints nothing. Any thread may do this.
    Illustrations(const Investigation& investigation, const SourceList& sources, const Results& results,
                  const BackendPtr& backend, const Control& control = {});

    bool isPainted() const { return m_recordings.size() == m_pictures.size(); }
    /// Paints one more picture, on the GUI thread.
    void paintNext();

    /// One for each picture that addTo() gives a report, once they are painted.
    const std::vector<Recording>& recordings() const { return m_recordings; }
    void addTo(Report& report) const;

private:
    class Gatherer;

    std::vector<Picture> m_pictures;
    std::vector<std::string> m_captions;
    std::vector<Recording> m_recordings;
    std::vector<Report::Chart> m_charts;
    Report::Section m_summary;
    /// Those that go before the notes, the pictures of the notes and added views, and those that follow them.
    std::vector<Report::Section> m_leading;
    std::vector<Report::Section> m_exhibits;
    std::vector<Report::Section> m_trailing;
};

} // namespace ts::gui
