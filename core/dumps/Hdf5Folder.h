#pragma once

#include <string>
#include <vector>

namespace ts::hdf5 {

/// While it lives, the small HDF5 files among these are listed many at a time. Waking the child process for one costs
/// as much as listing it.
class ExpectedFiles {
public:
    explicit ExpectedFiles(const std::vector<std::string>& paths);
    ExpectedFiles(const ExpectedFiles&) = delete;
    ExpectedFiles& operator=(const ExpectedFiles&) = delete;
    ~ExpectedFiles();

private:
    std::vector<std::string> m_paths;
};

} // namespace ts::hdf5
