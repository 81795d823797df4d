#include "core/accuracy/DumpRecords.h"

#include "core/base/Text.h"
#include "core/inspect/Inspection.h"

#include <algorithm>

namespace ts {

RunRecordsPtr recordsOfDump(const DumpPtr& dump, std::optional<Index> step, const Backend& backend,
                            const Control& control, bool keepsQuantised) {
    Inspection inspection = planInspection(dump, {.step = step});
    std::erase_if(inspection.rows, [](const TensorRow& row) { return isInteger(row.tensor->type()); });
    const auto others = static_cast<Index>(std::erase_if(inspection.rows, [&](const TensorRow& row) {
        return isComplex(row.tensor->type()) || (row.tensor->isQuantised() && !keepsQuantised);
    }));
    measureAll(inspection, backend, control);

    auto run = std::make_shared<RunRecords>(
        RunRecords{.path = dump->path, .dump = dump, .warnings = inspection.warnings, .files = dump->files});
    if (std::string losses = dump->lossText(inspection.failedReads); !losses.empty())
        run->omissions.push_back(std::move(losses));
    if (others > 0)
        run->omissions.push_back(counted(others, "complex or quantised tensor") + (others == 1 ? " is" : " are") +
                                 " left out");
    Worker& worker = run->workers.emplace_back(Worker{.name = "tensors"});
    const auto placeOf = [&](const TensorRow& row) {
        return !row.place ? std::string()
                          : (step ? "" : "step " + std::to_string(row.place->step) + ", ") + "rank " +
                                std::to_string(row.place->rank);
    };
    const bool hasPlaces = std::ranges::any_of(
        inspection.rows, [&](const TensorRow& row) { return placeOf(row) != placeOf(inspection.rows.front()); });
    for (const TensorRow& row : inspection.rows) {
        const Stats& stats = *row.stats;
        worker.records.push_back({.tensor = worker.names.intern(row.name),
                                  .dtype = worker.names.intern(row.tensor->dtypeName()),
                                  .numel = row.tensor->count(),
                                  .hasValues = stats.finite > 0,
                                  .max = stats.max().value_or(0),
                                  .min = stats.min().value_or(0),
                                  .mean = stats.mean().value_or(0),
                                  .zeros = stats.zeros,
                                  .infs = stats.inf(),
                                  .nans = stats.nan,
                                  .leastMagnitude = stats.leastMagnitude,
                                  .values = row.tensor.get(),
                                  .place = hasPlaces ? worker.names.intern(placeOf(row)) : nullptr});
    }
    if (worker.records.empty())
        run->warnings.push_back({.file = dump->path, .cause = "it has no real floating-point tensor"});
    return run;
}

} // namespace ts
