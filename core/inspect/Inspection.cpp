#include "core/inspect/Inspection.h"

#include "core/base/Text.h"
#include "core/cpu/Batches.h"

#include <algorithm>

namespace ts {

Inspection planInspection(DumpPtr dump, InspectOptions options) {
    Inspection inspection{.dump = std::move(dump), .options = std::move(options)};
    inspection.warnings = inspection.dump->warnings;
    const std::optional<std::string>& wanted = inspection.options.name;
    std::vector<std::string> others;
    for (const DumpEntry& entry : inspection.dump->entries) {
        if (entry.place && inspection.options.step.value_or(entry.place->step) != entry.place->step)
            continue;
        if (wanted && entry.name != *wanted)
            others.push_back(entry.name);
        else if (entry.tensor)
            inspection.rows.push_back({.name = entry.name, .tensor = entry.tensor, .place = entry.place});
        else if (wanted)
            throw Error(*entry.problem);
    }
    if (wanted && inspection.rows.empty())
        throw Error({.file = inspection.dump->path,
                     .cause = "there is no tensor named '" + *wanted + "'",
                     .remedy = "the closest names are '" + join(closestNames(*wanted, others), "', '") + "'"});
    return inspection;
}

void measure(TensorRow& row, const InspectOptions& options, const Backend& backend, const Control& control) {
    try {
        const Omission masked = withMaskedEntries({}, row.tensor.get(), nullptr);
        for (const Wide value : row.tensor->valuesIn(0, std::min(options.valueCount.value_or(0), row.tensor->count())))
            row.firstValues.push_back(masked.gapAt(std::ssize(row.firstValues)) == Gap::None ? std::optional(value)
                                                                                             : std::nullopt);
        const ScanRequest scan{
            .baseline = row.tensor, .box = Box::whole(row.tensor->shape()), .wantsStats = true, .omission = masked};
        row.stats =
            masked.isActive() ? backend.scan(scan, control).stats[Baseline] : backend.stats(*row.tensor, control);
    } catch (const std::exception& error) {
        row.problem = problemOf(error, {}, "tensor '" + row.name + "'");
    }
}

void measureAll(Inspection& inspection, const Backend& backend, const Control& control) {
    std::vector<TensorRow>& rows = inspection.rows;
    BatchWork job{
        .work = [&](std::size_t row, const Control& inner) { measure(rows[row], inspection.options, backend, inner); }};
    for (const TensorRow& row : rows)
        job.sizes.push_back(row.tensor->count());
    runInBatches(job, control);

    const bool isFolder = inspection.dump->format == "folder" || inspection.dump->hasSteps();
    const bool anyRead = std::ranges::any_of(rows, [](const TensorRow& row) { return row.stats.has_value(); });
    for (const TensorRow& row : rows) {
        if (row.problem && !(isFolder && anyRead))
            throw Error(*row.problem);
        if (row.problem)
            inspection.warnings.push_back(*row.problem);
    }
    inspection.failedReads =
        static_cast<Index>(std::erase_if(rows, [](const TensorRow& row) { return row.problem.has_value(); }));
}

} // namespace ts
