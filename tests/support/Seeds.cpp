#include "tests/support/Seeds.h"

#include <QDirIterator>

#include <fstream>

namespace ts::test {
namespace {

constexpr int longestSeed = 1 << 16;
constexpr const char* variable = "TENSORSCOPE_SEEDS";

} // namespace

std::string seed(std::string content) {
    if (const char* folder = std::getenv(variable); folder && content.size() <= longestSeed)
        std::ofstream(std::string(folder) + "/" + std::to_string(std::hash<std::string>()(content)), std::ios::binary)
            << content;
    return content;
}

void seedFrom(const std::string& folder) {
    if (!std::getenv(variable))
        return;
    for (QDirIterator files(QString::fromStdString(folder), QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();)
        if (QFile file(files.next()); file.size() <= longestSeed && file.open(QIODevice::ReadOnly))
            seed(file.readAll().toStdString());
}

} // namespace ts::test
