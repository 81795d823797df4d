#include "app/gui/shell/Pictures.h"

#include "core/base/Error.h"
#include "core/base/OutputFile.h"

#include <QBuffer>

namespace ts::gui {

std::string pngOf(const QImage& image) {
    QBuffer bytes;
    if (!image.save(&bytes, "PNG"))
        throw Error({.cause = "the picture cannot be encoded"});
    return bytes.data().toStdString();
}

void savePng(const QImage& image, const std::string& path, const std::vector<std::string>& inputs) {
    writeWholeFile(path, pngOf(image), inputs);
}

} // namespace ts::gui
