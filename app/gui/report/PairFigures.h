#pragma once

#include "app/gui/plots/Picture.h"
#include "core/compare/Comparison.h"

#include <QImage>

namespace ts::gui {

/// The six-row figure of a measured row, or the two rows of a shape mismatch, drawn with the window's plots.
QImage pairFigure(const PairRow& row, const Backend& backend, const Control& control = {});

/// rel_diff by pair and token; nothing if no row has it.
std::optional<Picture> perTokenPicture(const std::vector<PairRow>& rows);

/// Writes both kinds: it takes a file for each row, and then one for the tokens. Throws an Error.
void writeFigures(const Comparison& comparison, const std::vector<Destination>& files, const Backend& backend,
                  const Control& control = {});

} // namespace ts::gui
