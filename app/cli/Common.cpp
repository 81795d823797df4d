#include "app/cli/Common.h"

#include "app/cli/RateFile.h"
#include "app/cli/Terminal.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/tables/TextTable.h"
#include "core/tables/Workbook.h"

namespace ts::cli {

BackendPtr chooseBackend(const CommonArguments& common,
                         const std::function<BackendPtr(const gpu::CudaOptions&)>& cuda) {
    setThreadCount(common.threads);
    if (common.device == "cpu")
        return cpuBackend();
    const gpu::CudaOptions options{cpuBackend(), runOnAllCores};
    if (common.device == "auto")
        return std::make_shared<gpu::AutoBackend>(options, rateFile(threadCount()));
    try {
        return cuda(options);
    } catch (const gpu::CudaError& error) {
        throw Error({.place = "--device cuda",
                     .cause = "no GPU is usable: " + error.problem().cause,
                     .remedy = "use --device cpu"});
    }
}

std::vector<OpenSource> openDumps(const std::vector<Source>& sources) {
    return openTensors(sources, ProgressLine("Opening").control());
}

Exports::Exports(const CommonArguments& common, OutputGuard& guard)
    : m_xlsx(guard.claimIfGiven(common.xlsx)), m_csv(guard.claimIfGiven(common.csv)) {}

void Exports::write(const std::vector<Table>& tables) const {
    write(tables.front(), [&](OutputFile& file, const Control& control) { writeWorkbook(file, tables, control); });
}

void Exports::write(const Table& table, const std::function<void(OutputFile&, const Control&)>& workbook) const {
    if (m_xlsx) {
        OutputFile file(*m_xlsx);
        workbook(file, ProgressLine("Writing the workbook").control());
    }
    if (m_csv)
        writeWholeFile(*m_csv, csvText(table));
}

} // namespace ts::cli
