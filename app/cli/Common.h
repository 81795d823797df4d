#pragma once

#include "core/base/OutputFile.h"
#include "core/compute/Backend.h"
#include "core/sources/Opening.h"
#include "core/tables/Table.h"
#include "gpu/Cuda.h"

namespace ts::cli {

/// The options that all commands share, as typed.
struct CommonArguments {
    bool json = false;
    std::string xlsx;
    std::string csv;
    std::string png;
    std::string dtype;
    std::string shape;
    std::string device = "auto";
    int threads = 0;
    /// What -o puts before the name of each picture.
    std::string picturePrefix;

    bool wantsPictures() const { return !png.empty() || !picturePrefix.empty(); }
};

/// Applies --threads and --device. Throws an Error if the device cannot be had.
BackendPtr chooseBackend(const CommonArguments& common,
                         const std::function<BackendPtr(const gpu::CudaOptions&)>& cuda = gpu::cudaBackend);

/// With a line of progress.
std::vector<OpenSource> openDumps(const std::vector<Source>& sources);

template <class T> std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// The files of --xlsx and --csv.
class Exports {
public:
    /// Claims the paths, so that a bad one is refused before the work and not after it.
    Exports(const CommonArguments& common, OutputGuard& guard);

    bool wanted() const { return m_xlsx || m_csv; }
    /// CSV gets the first table alone.
    void write(const std::vector<Table>& tables) const;
    /// For a workbook with a layout of its own.
    void write(const Table& table, const std::function<void(OutputFile&, const Control&)>& workbook) const;

private:
    std::optional<Destination> m_xlsx;
    std::optional<Destination> m_csv;
};

} // namespace ts::cli
