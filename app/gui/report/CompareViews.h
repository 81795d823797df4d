#pragma once

#include "app/gui/plots/Picture.h"
#include "app/gui/views/Scene.h"
#include "core/investigation/Results.h"

namespace ts::gui {

/// Draws the views of the Compare page without the page. Each call reads all that its picture needs, and throws an
/// Error if that fails or the view has nothing to show.
class CompareViews {
public:
    /// The results must have an anatomy and some rows.
    CompareViews(const Results& results, const SourceList& sources, const CompareRequest& request, BackendPtr backend);

    const Roster& roster() const { return m_scene.roster; }
    /// As the page shows a row once it has taken on this state. Without a height, it takes one that suits the view.
    Picture picture(View view, std::size_t row, const Json& state, const Control& control,
                    std::optional<int> height = {}) const;
    /// A bar for each row.
    Picture strip() const;
    /// The positions of a row of logits where the likeliest token differs, those of the largest divergence first. It
    /// has at most `most` rows.
    Table otherChoices(std::size_t row, std::size_t most, const Control& control) const;

private:
    int heightOf(View view, const Subject& subject) const;

    Scene m_scene;
    std::shared_ptr<const results::SavedResult> m_saved;
};

} // namespace ts::gui
