#include "core/rotate/RotationStudy.h"

#include "core/base/Text.h"
#include "core/cpu/Batches.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace ts {
namespace {

std::optional<double> quotient(Wide a, Wide b) {
    return b == 0 ? std::nullopt : std::optional(static_cast<double>(a / b));
}

double medianOf(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : std::midpoint(*middle, *std::max_element(values.begin(), middle));
}

Outliers outliersOf(RotationSums::Side side, bool quantised) {
    const Moments<Wide>& moments = side.moments;
    const Wide rms = std::sqrt(moments.sumOfSquares() / moments.count);
    Outliers result{.rms = static_cast<double>(rms),
                    .kurtosis = quotient(moments.m4 * moments.count, moments.m2 * moments.m2),
                    .channelMax = std::move(side.channelMax)};
    const double median = medianOf(result.channelMax);
    for (Index channel = 0; const double absMax : result.channelMax) {
        const auto place = std::ranges::upper_bound(result.channels, absMax, std::greater(), &OutlierChannel::absMax);
        result.channels.insert(place, {channel++, absMax, quotient(absMax, median)});
        result.channels.resize(std::min<std::size_t>(result.channels.size(), 5));
    }
    result.absMax = result.channels.front().absMax;
    result.incoherence = quotient(result.absMax, rms);
    if (quantised && rms > 0) {
        // Dividing by a scale and multiplying back errs in a double's last bit, which is no error of the format's.
        const Wide ratio = moments.sumOfSquares() / side.quantError;
        result.sqnr = ratio > 1e30L ? infinity : static_cast<double>(10 * std::log10(ratio));
    }
    return result;
}

/// Whether float arithmetic can neither overflow nor sink into the subnormals.
bool floatSuffices(const RotationPlan& plan, double largest) {
    const double scaled = largest * std::abs(plan.factor());
    return largest == 0 || (scaled > 1e-28 && scaled * static_cast<double>(plan.padded) < 1e38);
}

} // namespace

std::optional<double> RotationStudy::gain() const {
    const double difference = after.sqnr.value_or(infinity) - before.sqnr.value_or(infinity);
    return std::isfinite(difference) ? std::optional(difference) : std::nullopt;
}

RotationStudy studyRotation(std::string name, TensorPtr tensor, const RotationOptions& options, const Backend& backend,
                            const Control& control) {
    RotationStudy study{planRotation(*tensor, options), std::move(name), std::move(tensor), options};
    const TensorPtr rows = rowsAlong(study.tensor, study.axis);
    RotationQuery query{options.quantiser(study.plan.dim)};
    const bool twoPasses = query.quantiser && query.quantiser->needsTensorMax();
    const auto firstPass = [&] {
        return backend.rotationSums(*rows, Rotation(study.plan), twoPasses ? RotationQuery() : query,
                                    control.part(0, twoPasses ? 0.5 : 1));
    };
    RotationSums sums = firstPass();
    if (!study.plan.precise && !floatSuffices(study.plan, std::ranges::max(sums.sides[0].channelMax))) {
        study.plan.precise = true;
        sums = firstPass();
    }
    query.tensorMax = {std::ranges::max(sums.sides[0].channelMax), std::ranges::max(sums.sides[1].channelMax)};
    if (!std::isfinite(sums.sides[1].moments.m2))
        throw Error({.cause = "the rotated values are too large even for f64", .remedy = "use a smaller scale"});
    if (twoPasses)
        sums = backend.rotationSums(*rows, Rotation(study.plan), query, control.part(0.5, 1));

    study.nonFinite = sums.nonFinite;
    study.before = outliersOf(std::move(sums.sides[0]), query.quantiser.has_value());
    study.after = outliersOf(std::move(sums.sides[1]), query.quantiser.has_value());
    if (study.nonFinite > 0)
        study.warnings.push_back({.cause = counted(study.nonFinite, "non-finite element") + " taken as 0"});
    for (Problem& warning : study.warnings)
        warning.place = "tensor '" + study.name + "'";
    return study;
}

bool isWorthRanking(const Tensor& tensor) {
    return isFloating(tensor.type()) && tensor.shape().size() >= 2;
}

std::vector<RankedTensor> tensorsOf(const Dump& dump, std::optional<Index> step) {
    const auto isWanted = [step](const DumpEntry& entry) {
        return entry.tensor && (!step || !entry.place || entry.place->step == step);
    };
    std::unordered_map<std::string_view, int> uses;
    for (const DumpEntry& entry : dump.entries)
        uses[entry.name] += isWanted(entry) ? 1 : 0;
    std::vector<RankedTensor> tensors;
    for (const DumpEntry& entry : dump.entries) {
        if (!isWanted(entry))
            continue;
        tensors.push_back({entry.name, entry.tensor});
        if (entry.place && uses[entry.name] > 1)
            tensors.back().name +=
                ", step " + std::to_string(entry.place->step) + ", rank " + std::to_string(entry.place->rank);
    }
    return tensors;
}

RankedTensor chosenTensor(const std::vector<RankedTensor>& tensors, const std::optional<std::string>& wanted,
                          const std::string& path) {
    if (!wanted && tensors.size() == 1)
        return tensors.front();
    if (!wanted || tensors.empty())
        throw Error({.file = path,
                     .cause = "it holds " + counted(std::ssize(tensors), "tensor"),
                     .remedy = "name one with --tensor; 'rotate --all' ranks them, and 'inspect' lists them"});
    if (const auto found = std::ranges::find(tensors, *wanted, &RankedTensor::name); found != tensors.end())
        return *found;
    std::vector<std::string> names(tensors.size());
    std::ranges::transform(tensors, names.begin(), &RankedTensor::name);
    throw Error({.file = path,
                 .cause = "there is no one tensor named '" + *wanted + "'",
                 .remedy = "the closest names are '" + join(closestNames(*wanted, names), "', '") + "'"});
}

void studyAll(std::vector<RankedTensor>& tensors, const RotationOptions& options, const Backend& backend,
              const Control& control, const std::function<void()>& betweenBatches) {
    BatchWork job{.work = [&](std::size_t item, const Control& inner) {
        RankedTensor& ranked = tensors[item];
        try {
            RotationStudy study = studyRotation(ranked.name, ranked.tensor, options, backend, inner);
            study.before.channelMax = std::vector<double>();
            study.after.channelMax = std::vector<double>();
            ranked.study = std::make_shared<const RotationStudy>(std::move(study));
        } catch (const Error& error) {
            ranked.problem = problemOf(error, {}, "tensor '" + ranked.name + "'");
        }
    }};
    for (const RankedTensor& ranked : tensors)
        job.sizes.push_back(isWorthRanking(*ranked.tensor) ? ranked.tensor->count() : -1);
    if (betweenBatches)
        job.finished = [&](std::span<const std::size_t>) { betweenBatches(); };
    runInBatches(job, control);
}

} // namespace ts
