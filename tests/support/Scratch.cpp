#include "tests/support/Scratch.h"

#include "tests/support/Seeds.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace ts::test {

Scratch::~Scratch() {
    seedFrom(path());
}

std::string Scratch::path(const std::string& name) const {
    return m_folder.path().toStdString() + (name.empty() ? "" : "/" + name);
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << seed(std::string(content));
    return path(name);
}

std::string Scratch::read(const std::string& name) const {
    std::string content(std::filesystem::file_size(path(name)), '\0');
    std::ifstream(path(name), std::ios::binary).read(content.data(), std::ssize(content));
    return content;
}

std::vector<std::string> Scratch::names(const std::string& folder) const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path(folder)))
        found.push_back(entry.path().filename());
    std::ranges::sort(found);
    return found;
}

} // namespace ts::test
