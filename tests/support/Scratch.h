#pragma once

#include <QTemporaryDir>

#include <string>
#include <vector>

namespace ts::test {

/// A folder that is removed with the object.
class Scratch {
public:
    ~Scratch();

    std::string path(const std::string& name = {}) const;
    /// Writes a file, and any folders above it, and returns its path.
    std::string write(const std::string& name, std::string_view content) const;
    std::string read(const std::string& name) const;
    /// Sorted, hidden ones included.
    std::vector<std::string> names(const std::string& folder = {}) const;

private:
    QTemporaryDir m_folder;
};

} // namespace ts::test
