#pragma once

#include <QImage>

#include <string>
#include <vector>

namespace ts::gui {

std::string pngOf(const QImage& image);

/// Writes a PNG whole or not at all, and never over one of the `inputs`. Throws an Error.
void savePng(const QImage& image, const std::string& path, const std::vector<std::string>& inputs);

} // namespace ts::gui
