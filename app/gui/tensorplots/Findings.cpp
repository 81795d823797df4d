#include "app/gui/tensorplots/Findings.h"

namespace ts::gui {
namespace {

template <Flags wanted> bool has(const Accuracy& accuracy, std::size_t row) {
    return (accuracy.flags(row) & wanted) != 0;
}

MagnitudeRange::Span spanOf(const Record* record, double factor) {
    if (!record || !std::isfinite(record->leastMagnitude))
        return {};
    double largest = record->leastMagnitude;
    for (const double value : {record->max, record->min})
        if (std::isfinite(value))
            largest = std::max(largest, std::abs(value));
    const auto exponent = [factor](double magnitude) {
        return static_cast<float>(std::log10(magnitude) + std::log10(factor));
    };
    return {exponent(record->leastMagnitude), exponent(largest)};
}

} // namespace

const std::array<RowClass, rowClassCount> rowClasses{{
    {"all", "All", "Every row", [](const Accuracy&, std::size_t) { return true; }},
    {"abnormal", "Abnormal", "Rows with any flag", has<0xFFFF>},
    {"nonFinite", "NaN or Inf", "Rows with NaN or infinity in either run", has<flag::nonFinite>},
    {"outOfRange", "Out of range", "Tensors that do not fit the format, and so must stay in fp32",
     has<flag::outOfRange>},
    {"underflow", "Underflow", "Over a tenth of the elements become zero", has<flag::underflow>},
    {"mismatch", "Mismatch", "The sizes differ, or the runs do by more than is allowed",
     has<flag::mismatch | flag::numelMismatch>, true},
    {"unpaired", "Unpaired", "Rows of one run only, such as casts",
     [](const Accuracy& accuracy, std::size_t row) { return !accuracy.rows()[row].isPaired(); }, true},
}};

Findings::Findings(AccuracyPtr judged) : accuracy(std::move(judged)), workers(accuracy->lineup().workers.size()) {
    std::vector<MagnitudeRange> spans;
    spans.reserve(accuracy->rows().size());
    for (std::size_t row = 0; const AccuracyRow& own : accuracy->rows()) {
        OfWorker& worker = workers[own.worker];
        for (std::size_t kind = 0; kind < rowClassCount; ++kind)
            worker.counts[kind] += rowClasses[kind].holds(*accuracy, row) ? 1 : 0;
        const bool nonFinite = has<flag::nonFinite>(*accuracy, row);
        if (nonFinite && !worker.firstNonFinite)
            worker.firstNonFinite = row;
        if (accuracy->flags(row) != 0 && !worker.firstAbnormal)
            worker.firstAbnormal = row;
        spans.push_back({{spanOf(own.fp32, accuracy->factor(row)), spanOf(own.fp16, 1)}, nonFinite});
        ++row;
    }
    ranges = std::make_shared<const std::vector<MagnitudeRange>>(std::move(spans));
}

void Findings::drawIn(RangePlot& plot) const {
    const RunNames& names = accuracy->lineup().runNames;
    plot.setRanges(ranges, accuracy->settings().format,
                   accuracy->lineup().fp16 ? QStringList{shown(names[0]), shown(names[1])}
                                           : QStringList{shown(names[0])},
                   [judged = accuracy](std::size_t row) { return shown(judged->rows()[row].label()); });
}

Findings::OfWorker Findings::of(std::optional<std::size_t> worker) const {
    if (worker)
        return workers[*worker];
    OfWorker total;
    for (const OfWorker& each : workers) {
        std::ranges::transform(total.counts, each.counts, total.counts.begin(), std::plus());
        if (!total.firstNonFinite)
            total.firstNonFinite = each.firstNonFinite;
        if (!total.firstAbnormal)
            total.firstAbnormal = each.firstAbnormal;
    }
    return total;
}

} // namespace ts::gui
