#pragma once

// Each of these reads all that its picture needs, so that painting it reads nothing.
#include "app/gui/plots/Picture.h"
#include "core/accuracy/Accuracy.h"
#include "core/rotate/RotationStudy.h"

namespace ts::gui {

/// `whose` says which tensor it is, and `side` gives its colour.
Picture rotationPicture(const std::shared_ptr<const RotationStudy>& study, const QString& whose, Channel side,
                        int width, const BackendPtr& backend, const Control& control = {});
/// "baseline", "target" or their difference.
QString whoseRotation(Channel side);
Picture magnitudePicture(const AccuracyPtr& accuracy, QSize size, std::optional<std::size_t> selectedRow = {});

} // namespace ts::gui
