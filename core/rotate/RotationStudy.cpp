#include "core/rotate/RotationStudy.h"

#include "core/base/Text.h"
#include "core/cpu/Batches.h"
#include "core/cpu/Parallel.h"
#include "core/rotate/LongRows.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <unordered_map>

namespace ts {
namespace {

/// Whether float arithmetic can neither overflow nor sink into the subnormals.
bool floatSuffices(const RotationPlan& plan, double largest) {
    const double scaled = largest * std::abs(plan.factor());
    return largest == 0 || (scaled > 1e-28 && scaled * static_cast<double>(plan.padded) < 1e38);
}

[[noreturn]] void refuseTooLarge() {
    throw Error({.cause = "the rotated values are too large even for f64", .remedy = "use a smaller scale"});
}

void measureBothSides(RotationStudy& study, const TensorPtr& rows, const Backend& backend, const Control& control) {
    RotationQuery query{study.options.quantiser(study.plan.dim)};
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
        refuseTooLarge();
    if (twoPasses)
        sums = backend.rotationSums(*rows, Rotation(study.plan), query, control.part(0.5, 1));

    const auto figuresOf = [&query](RotationSums::Side& side) {
        return outliersOf(side.moments, query.quantiser ? std::optional(side.quantError) : std::nullopt,
                          std::move(side.channelMax));
    };
    study.nonFinite = sums.nonFinite;
    study.before = figuresOf(sums.sides[0]);
    study.after = figuresOf(sums.sides[1]);
}

void measureEachSide(RotationStudy& study, const TensorPtr& rows, const Backend& backend, const Control& control) {
    const std::optional<Quantiser> quantiser = study.options.quantiser(study.plan.dim);
    study.before = outliersOfLongRows(*rows, quantiser, backend, control.part(0, 0.5), study.nonFinite);
    study.plan.precise = study.plan.precise || !floatSuffices(study.plan, study.before.absMax);
    const BackendPtr borrowed(BackendPtr(), &backend); // the view ends with this call
    Index overflows = 0;
    study.after = outliersOfLongRows(*rotatedLongRows(rows, study.plan, borrowed), quantiser, backend,
                                     control.part(0.5, 1), overflows);
    if (overflows > 0)
        refuseTooLarge();
}

/// All but the figures.
RotationStudy prepareStudy(const RankedTensor& ranked, const RotationOptions& options, const RotationStudy* earlier,
                           Index elementsInAll, const Backend& backend, const Control& control) {
    RotationStudy study{planRotation(*ranked.tensor, options), ranked.name, ranked.tensor, options};
    const bool isKnown =
        earlier && earlier->input.rows && earlier->tensor == study.tensor && earlier->axis == study.axis;
    study.input.rows = isKnown ? earlier->input.rows : rowsAlong(study.tensor, study.axis);
    const std::optional<Quantiser> quantiser = options.quantiser(study.plan.dim);
    const int passes = quantiser && quantiser->needsTensorMax() ? 2 : 1;
    if (!hasFewLongRows(*study.input.rows, study.plan))
        study.input.lease = backend.keep(study.input.rows, {PassKind::Rotation, passes, elementsInAll}, control);
    return study;
}

void completeStudy(RotationStudy& study, const Backend& backend, const Control& control) {
    if (hasFewLongRows(*study.input.rows, study.plan))
        measureEachSide(study, study.input.rows, backend, control);
    else
        measureBothSides(study, study.input.rows, backend, control);
    if (study.nonFinite > 0)
        study.warnings.push_back({.cause = counted(study.nonFinite, "non-finite element") + " taken as 0"});
    for (Problem& warning : study.warnings)
        warning.place = "tensor '" + study.name + "'";
}

} // namespace

std::optional<double> RotationStudy::gain() const {
    const double difference = after.sqnr.value_or(infinity) - before.sqnr.value_or(infinity);
    return std::isfinite(difference) ? std::optional(difference) : std::nullopt;
}

TensorPtr RotationStudy::rows() const {
    return input.rows ? input.rows : rowsAlong(tensor, axis);
}

RotationStudy studyRotation(std::string name, TensorPtr tensor, const RotationOptions& options, const Backend& backend,
                            const Control& control, const RotationStudy* earlier) {
    RotationStudy study = prepareStudy({std::move(name), std::move(tensor)}, options, earlier, 0, backend, control);
    completeStudy(study, backend, study.input.lease ? control.quiet() : control); // the upload was most of the work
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
    BatchWork job;
    Index elementsInAll = 0;
    for (const RankedTensor& ranked : tensors) {
        job.sizes.push_back(isWorthRanking(*ranked.tensor) ? ranked.tensor->count() : -1);
        elementsInAll += std::max<Index>(job.sizes.back(), 0);
    }
    const auto guarded = [&](std::size_t item, const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& error) {
            tensors[item].problem = problemOf(error, {}, "tensor '" + tensors[item].name + "'");
        }
    };
    std::vector<std::unique_ptr<RotationStudy>> prepared(tensors.size());
    const auto prepare = [&](std::size_t item, const Control& inner) {
        if (!prepared[item] && !tensors[item].problem)
            guarded(item, [&] {
                prepared[item] = std::make_unique<RotationStudy>(
                    prepareStudy(tensors[item], options, nullptr, elementsInAll, backend, inner.quiet()));
            });
    };
    job.work = [&](std::size_t item, const Control& inner) {
        prepare(item, inner);
        std::unique_ptr<RotationStudy> study = std::move(prepared[item]);
        if (!study)
            return;
        // While a GPU works on one large tensor, the next goes up. Small ones overlap by running side by side.
        std::size_t next = item + 1;
        while (next < tensors.size() && job.sizes[next] < 0)
            ++next;
        const bool sendsNext = study->input.lease && runsAlone(job.sizes[item]) && next < tensors.size();
        parallelFor(sendsNext ? 2 : 1, [&](std::size_t task) {
            if (task == 1)
                return prepare(next, inner);
            guarded(item, [&] {
                completeStudy(*study, backend, inner);
                study->input = {};
                study->before.channelMax = std::vector<double>();
                study->after.channelMax = std::vector<double>();
                tensors[item].study = std::move(study);
            });
        });
    };
    if (betweenBatches)
        job.finished = [&](std::span<const std::size_t>) { betweenBatches(); };
    runInBatches(job, control);
}

} // namespace ts
