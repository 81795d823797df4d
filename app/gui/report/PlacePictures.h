#pragma once

#include "app/gui/report/CompareViews.h"

#include <map>

namespace ts::gui {

/// Draws what a page shows at a place, for the notes and the added views. What it is given must outlive it.
class PlacePictures {
public:
    PlacePictures(const Investigation& investigation, const SourceList& sources, const Results& results,
                  const BackendPtr& backend)
        : m_requests(investigation.requests), m_sources(sources), m_results(results), m_backend(backend) {}

    /// Throws an Error if the sources do not have what the place names.
    std::vector<Picture> of(const Place& place, const Control& control);

private:
    using Steps = std::vector<std::optional<Index>>;

    Picture ofPair(const Json& view, const Control& control);
    Picture ofRotation(const Json& view, const Control& control) const;
    Picture ofAccuracy(const Json& view) const;
    std::vector<Picture> ofTrace(const Json& view, const Control& control) const;

    const Requests& m_requests;
    const SourceList& m_sources;
    const Results& m_results;
    const BackendPtr& m_backend;
    /// By the steps of the dumps, as a note may be about other steps than the report.
    std::map<Steps, std::optional<CompareViews>> m_compared;
};

} // namespace ts::gui
