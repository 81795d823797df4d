#include "app/cli/Common.h"

#include "app/cli/Terminal.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/tables/TextTable.h"
#include "core/tables/Workbook.h"
#include "gpu/AutoBackend.h"

#include <algorithm>

namespace ts::cli {

BackendPtr chooseBackend(const CommonArguments& common) {
    setThreadCount(common.threads);
    if (common.device == "cpu")
        return cpuBackend();
    const gpu::CudaOptions options{cpuBackend(), runOnAllCores};
    if (common.device == "auto")
        return std::make_shared<gpu::AutoBackend>(options);
    try {
        return gpu::cudaBackend(options);
    } catch (const gpu::CudaError& error) {
        throw Error({.place = "--device cuda",
                     .cause = "no GPU is usable: " + error.problem().cause,
                     .remedy = "use --device cpu"});
    }
}

std::vector<OpenSource> openDumps(const std::vector<Source>& sources) {
    return openTensors(sources, ProgressLine("Opening").control());
}

std::vector<std::string> pathsOf(const std::vector<Source>& sources) {
    std::vector<std::string> paths(sources.size());
    std::ranges::transform(sources, paths.begin(), &Source::path);
    return paths;
}

Exports::Exports(const CommonArguments& common, std::vector<std::string> inputs)
    : m_common(common), m_inputs(std::move(inputs)) {
    if (!common.xlsx.empty() && common.xlsx == common.csv)
        throw Error({.file = common.xlsx, .cause = "--xlsx and --csv name the same file"});
    for (const std::string& path : {common.xlsx, common.csv})
        if (!path.empty())
            OutputFile::check(path, m_inputs);
}

void Exports::write(const std::vector<Table>& tables) const {
    write(tables.front(), [&](OutputFile& file, const Control& control) { writeWorkbook(file, tables, control); });
}

void Exports::write(const Table& table, const std::function<void(OutputFile&, const Control&)>& workbook) const {
    if (!m_common.xlsx.empty()) {
        OutputFile file(m_common.xlsx, m_inputs);
        workbook(file, ProgressLine("Writing the workbook").control());
    }
    if (!m_common.csv.empty())
        writeWholeFile(m_common.csv, csvText(table), m_inputs);
}

} // namespace ts::cli
