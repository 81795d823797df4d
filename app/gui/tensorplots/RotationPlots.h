#pragma once

// What the plots show of a rotation. `pen` is the colour of the tensor's source.
#include "app/gui/plots/TextCard.h"
#include "app/gui/tensorplots/PairView.h"
#include "core/rotate/RotationStudy.h"

namespace ts::gui {

/// Its rows, before and after. `tokens` name the rows, if there are any.
Subject rotationSubject(const std::shared_ptr<const RotationStudy>& study, const BackendPtr& backend, Pen pen,
                        const QStringList& tokens = {});
/// The relative error that its SQNR amounts to.
std::optional<double> quantisationError(const Outliers& side);
void showFigureLines(TextCard& card, const RotationStudy& study, Pen pen);

/// The shape, the dtype, `whose` tensor it is and the blocks.
QString rotationKindText(const RotationStudy& study, const QString& whose);
QString rotationWarningText(const RotationStudy& study);
Pen gainPen(const RotationStudy& study);

} // namespace ts::gui
