#pragma once

#include "core/compare/Comparison.h"

#include <QImage>

namespace ts::gui {

/// The six-row figure of a measured row, or the two rows of a shape mismatch, drawn with the window's plots.
QImage pairFigure(const PairRow& row, const Backend& backend, const Control& control = {});

/// rel_diff by pair and token; a null image if no row has it.
QImage perTokenFigure(const std::vector<PairRow>& rows);

/// Writes both kinds into `folder`, which must exist. Throws an Error.
void writeFigures(const Comparison& comparison, const std::string& folder, const Backend& backend,
                  const Control& control = {});

} // namespace ts::gui
