#pragma once

// Each of these reads all that its picture needs, so that painting it reads nothing.
#include "app/gui/plots/Picture.h"
#include "core/accuracy/Accuracy.h"
#include "core/anatomy/Roster.h"
#include "core/results/SavedResult.h"
#include "core/rotate/RotationStudy.h"

namespace ts::gui {

/// The three maps of a measured row, at its worst slice. Nothing if there are no cells to draw.
std::optional<Picture> pairPicture(const PairRow& row, const results::Preview* preview, const Backend& backend,
                                   const Control& control);
/// A bar for each row's rel_diff.
Picture errorPicture(const Roster& roster);
/// `whose` says which tensor it is, and `side` gives its colour.
Picture rotationPicture(const std::shared_ptr<const RotationStudy>& study, const QString& whose, Channel side,
                        const BackendPtr& backend, const Control& control = {});
Picture magnitudePicture(const AccuracyPtr& accuracy);

} // namespace ts::gui
