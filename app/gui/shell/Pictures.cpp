#include "app/gui/shell/Pictures.h"

#include "core/base/Error.h"
#include "core/base/OutputFile.h"

#include <QBuffer>

namespace ts::gui {

void savePng(const QImage& image, const std::string& path, const std::vector<std::string>& inputs) {
    constexpr int quickCompression = 70;
    QBuffer buffer;
    if (!image.save(&buffer, "PNG", quickCompression))
        throw Error({.file = path, .cause = "cannot encode the picture"});
    writeWholeFile(path, {buffer.data().constData(), static_cast<std::size_t>(buffer.size())}, inputs);
}

} // namespace ts::gui
