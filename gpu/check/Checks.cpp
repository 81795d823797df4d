#include "gpu/check/Checks.h"

#include "core/compute/RotatedRows.h"
#include "core/tensor/StoredTensor.h"
#include "gpu/check/Trial.h"
#include "gpu/kernels/Launch.h"
#include "tests/support/Tensors.h"

#include <cxxabi.h>

#include <algorithm>

namespace ts::gpu {
namespace {

using namespace ts::test;

std::vector<double> scaledGaussian(Index count, std::uint64_t seed, double scale, double mean = 0) {
    std::vector<double> values = gaussian(count, seed);
    std::ranges::transform(values, values.begin(), [=](double value) { return mean + value * scale; });
    return values;
}

/// Random bits, but for the types in which those would go to the host or meet the last digit of CUDA's hypot.
TensorPtr sampleOf(DType type, Index count, std::uint64_t seed) {
    const std::vector<double> values = valuesOf(*randomBits(isInteger(type) ? DType::I32 : DType::F32, count, seed));
    if (type == DType::F64 || type == DType::I64)
        return tensorOf({count}, values, type);
    if (type == DType::U64)
        return storedTensor(bytesInMemory(bytesOf(*tensorOf({count}, counting(count), DType::I64))), {type, {count}});
    if (!isComplex(type))
        return randomBits(type, count, seed);
    std::vector<double> parts(2 * count);
    for (Index i = 0; i < count; ++i)
        parts[2 * i + i % 2] = values[i];
    return storedTensor(
        bytesInMemory(bytesOf(*tensorOf({2 * count}, parts, type == DType::C64 ? DType::F32 : DType::F64))),
        {type, {count}});
}

std::string everyDType(const CudaOptions& options) {
    Trial trial(options);
    for (const DTypeInfo& info : allDTypes()) {
        const TensorPtr sample = sampleOf(info.type, 3001, 1);
        trial.statistics(*sample);
        for (const DType other : {info.type, DType::F32, DType::F16, DType::BF16})
            trial.diff(*sampleOf(other, 3001, 2), *sample);
    }
    return trial.verdict();
}

std::string raggedSizes(const CudaOptions& options) {
    Trial trial(options);
    for (const Index count : {Index{0}, Index{1}, Index{7}, Index{8}, Index{9}, Index{255}, Index{2049}, trial.chunk(),
                              3 * trial.chunk() + 5}) {
        const std::vector<double> values = gaussian(count, count);
        const TensorPtr wide = tensorOf({count}, values);
        trial.statistics(*wide);
        for (const DType type : {DType::F64, DType::F32, DType::F16, DType::BF16})
            trial.diff(*wide, *tensorOf({count}, values, type), type == DType::F16 ? 0 : 1 + count / 11);
    }
    return trial.verdict();
}

std::string masksAndPadding(const CudaOptions& options) {
    Trial trial(options);
    for (const DType type : {DType::F16, DType::BF16, DType::F64}) {
        const MaskedPair pair(trial.chunk() / 20 + 3, type);
        trial.diff(*pair.baseline, *pair.target, 16, pair.omission);
        trial.diff(*pair.baseline, *pair.target, 0, {.maskBelow = pair.omission.maskBelow});
        for (const TensorPtr& target : {pair.target, TensorPtr()})
            trial.scan({.baseline = pair.baseline,
                        .target = target,
                        .box = Box::whole(pair.baseline->shape()),
                        .wantsStats = true,
                        .sampleCount = 300,
                        .worstCount = 9,
                        .pooling = Pooling{0, 1, 1, 5},
                        .brush = Brush{Brush::Kind::Values, {-1e30, 0.5}},
                        .valueBins = Bins{{-2, 2}, 16},
                        .differenceBins = Bins{{-0.004, 0.004}, 9},
                        .omission = pair.omission});
    }
    return trial.verdict();
}

/// Rows that are and are not whole packs, with a few suspects and with thousands.
std::string surveys(const CudaOptions& options) {
    Trial trial(options);
    for (bool isKept = false; const Index length : {8, 41, 64, 1536, 5003}) {
        const Shape shape{(20'000 + 2 * trial.chunk()) / length + 1, length};
        std::vector<double> values = gaussian(countOf(shape), length);
        values[5] = 4000;
        const TensorPtr baseline = tensorOf(shape, values);
        for (std::size_t at = 3; at < values.size(); at += 997)
            values[at] *= 1.5;
        values[100] = notANumber;
        const TensorPtr target = tensorOf(shape, values, DType::BF16);
        if (isKept = !isKept; isKept) {
            trial.keep(baseline);
            trial.keep(target);
        }
        for (const double limit : {0.03, 1e-4})
            trial.diff(*baseline, *target, 0, {}, limit);
    }
    return trial.verdict();
}

std::string nonFiniteAndExtremeValues(const CudaOptions& options) {
    Trial trial(options);
    constexpr Index count = 5003;
    for (const double scale : {3e4, 1e-7, 1e-16, 1e-30, 1e-41, 5e37}) {
        const std::vector<double> values = scaledGaussian(count, 1, scale);
        for (const DType type : {DType::F16, DType::BF16})
            trial.diff(*tensorOf({count}, values), *tensorOf({count}, values, type));
        trial.statistics(*tensorOf({count}, values));
    }
    const Index size = 2 * trial.chunk() + 77;
    const std::vector<double> clean = gaussian(size, 2);
    for (const double lone : {notANumber, -inf, -3e38}) {
        std::vector<double> marked = clean;
        for (Index at = size - 1; at > 0; at = at * 2 / 3)
            marked[at] = lone;
        trial.diff(*tensorOf({size}, clean), *tensorOf({size}, marked, DType::BF16));
        trial.diff(*tensorOf({size}, marked), *tensorOf({size}, marked));
    }
    trial.statistics(*tensorOf({count}, scaledGaussian(count, 3, 1e3, 1e12), DType::F64));
    trial.statistics(*tensorOf({count}, scaledGaussian(count, 3, 1e-3, 1e3)));
    for (const double scale : {1e-25, 1e-9, 1e12, 6e37}) {
        const TensorPtr rows = tensorOf({20, 256}, scaledGaussian(20 * 256, 5, scale));
        trial.scan({.baseline = rows,
                    .target = tensorOf({20, 256}, scaledGaussian(20 * 256, 6, scale)),
                    .box = Box::whole({20, 256}),
                    .wantsStats = true,
                    .pooling = Pooling{0, 1, 3, 3}});
        trial.rotate(*rows, {256, 256, 256, 1, 0x1p-8}, {Quantiser{{3, 3, 7}, {}, 32}});
    }
    trial.rotate(*tensorOf({20, 256}, scaledGaussian(20 * 256, 5, 1e-3, 1e3)), {256, 1, 1}, {});

    trial.expectHost(true);
    for (const TensorPtr& beyond : {tensorOf({64}, scaledGaussian(64, 4, 1e200), DType::F64),
                                    tensorOf({64}, scaledGaussian(64, 4, 1e-200), DType::F64)}) {
        trial.statistics(*beyond);
        trial.diff(*beyond, *tensorOf({64}, counting(64)));
        trial.rotate(*beyond, {.dim = 64, .block = 64, .padded = 64, .precise = true}, {});
    }
    trial.diff(*randomBits(DType::I64, 64, 1), *randomBits(DType::U64, 64, 2));
    trial.scan({randomBits(DType::I64, 64, 1), randomBits(DType::I64, 64, 2), Box::whole({64})});
    return trial.verdict();
}

std::string scans(const CudaOptions& options) {
    const Shape shape{3, 1, 2 + options.chunkElements / 300, 263};
    std::vector<double> values = gaussian(countOf(shape), 4);
    const TensorPtr baseline = tensorOf(shape, values);
    values[700] = values[701] = notANumber;
    values[values.size() - 300] = -inf;
    const TensorPtr target = tensorOf(shape, values, DType::BF16);
    const std::vector<Pooling> poolings{{2, 3, 4, 19}, {3, 0, 50, 1}, {Pooling::noAxis, 2, 1, 7}};
    Trial trial(options);
    // With neither side on the device, then one, and then both.
    for (const TensorPtr& kept : {TensorPtr(), baseline, target}) {
        if (kept)
            trial.keep(kept);
        for (int turn = 0; turn < 4; ++turn) {
            trial.scan(
                {.baseline = turn == 3 ? target : baseline,
                 .target = turn == 3 ? nullptr : target,
                 .box = turn == 0 ? Box::whole(shape) : Box{{0, 0, 1, 2}, {3, 1, shape[2] - 1, 259}},
                 .difference = {static_cast<DifferenceKind>(turn % 3)},
                 .wantsStats = turn != 1,
                 .sampleCount = turn % 3 == 0 ? 500 : 0, // the host samples in another order if it turns the axes
                 .worstCount = turn == 0 ? 1U : 40U,
                 .pooling = poolings[turn % 3],
                 .brush = Brush{static_cast<Brush::Kind>(turn % 3), {0.001, 0.3}, {0.1, 1}},
                 .valueBins = turn == 2 ? Bins{{-4, 1}, 200, true} : Bins{{-2, 2}, 81},
                 .differenceBins = Bins{{-0.004, 0.004}, 9}});
        }
    }
    // The ends of logarithmic bins are the host's logarithms of the least and the largest value.
    for (const double largest : counting(40))
        trial.scan(
            {.baseline = tensorOf({2}, {0, largest + 1}),
             .box = Box::whole({2}),
             .valueBins = Bins{{std::log10(Bins::logFloor), std::log10(largest + 1 + Bins::logFloor)}, 9, true}});
    // Whole numbers lie on the edges of the bins and of the brush.
    for (const DType type : {DType::F32, DType::I32})
        for (const TensorPtr& second : {tensorOf({999}, std::vector<double>(999, 40), type), TensorPtr()})
            trial.scan({.baseline = tensorOf({999}, counting(999), type),
                        .target = second,
                        .box = Box::whole({999}),
                        .brush = Brush{Brush::Kind::Differences, {-7, 30}},
                        .valueBins = Bins{{10, 910}, 90},
                        .differenceBins = Bins{{-0.3, 29.7}, 100}});
    return trial.verdict();
}

/// A rotation that is made on the device is the one that the host reads from it.
std::string rotatedViews(const CudaOptions& options) {
    Trial trial(options);
    const Shape shape{3 * trial.chunk() / 384 + 1, 384};
    const TensorPtr rows = tensorOf(shape, gaussian(countOf(shape), 9), DType::BF16);
    trial.keep(rows);
    for (const RotationPlan& plan :
         {RotationPlan{384, 384, 384, 12}, RotationPlan{.dim = 384, .block = 64, .padded = 64, .seed = 3}}) {
        trial.rotate(*rows, plan, {});
        trial.scan({.baseline = rows,
                    .target = std::make_shared<RotatedRows>(rows, plan, trial.gpu()),
                    .box = Box::whole(shape),
                    .wantsStats = true,
                    .pooling = Pooling{0, 1, 7, 5}});
    }
    return trial.verdict();
}

/// Values that a format holds must have no error at all, though their scale is no float.
std::string exactQuantisation(const CudaOptions& options) {
    Trial trial(options);
    std::vector<double> values = counting(4096);
    std::ranges::transform(values, values.begin(), [](double at) { return std::fmod(at, 3) * 0.3F; });
    const RotationSums sums = trial.gpu()->rotationSums(*tensorOf({64, 64}, values), Rotation({64, 64, 64}),
                                                        {Quantiser{{1, 0, 6}, {}, 64}}, {});
    trial.note("quantising", sums.sides[0].quantError == 0 && sums.sides[1].quantError > 0 ? "" : "the error is wrong");
    return trial.verdict();
}

/// Each case takes the next quantiser, and choice of signs and direction.
std::string rotations(const CudaOptions& options, const std::vector<RotationPlan>& plans) {

    constexpr std::array<Quantiser, 6> quantisers{{{{7, 7, 127}},
                                                   {{3, 3, 7}, {}, 100'000},
                                                   {{3, -6, 448}, {}, 50},
                                                   {{3, 3, 7}, {}, 3},
                                                   {{1, 0, 6}, Quantiser::Scaling::PowerOfTwo, 32},
                                                   {{1, 0, 6}, Quantiser::Scaling::TwoLevel, 16}}};
    Trial trial(options);
    std::uint64_t turn = 0;
    for (RotationPlan plan : plans) {
        const Shape shape{9000 / plan.dim + 2, plan.dim};
        std::vector<double> values = scaledGaussian(countOf(shape), turn, 9);
        for (const DType type : {DType::F32, DType::F16, DType::BF16, turn % 2 == 0 ? DType::F64 : DType::I32}) {
            values[turn % values.size()] = type == DType::I32 ? 0 : turn % 2 == 0 ? notANumber : inf;
            std::ranges::replace_if(
                values, [type](double value) { return type == DType::I32 && !std::isfinite(value); }, 0);
            plan.scale = 1 / std::sqrt(static_cast<double>(plan.block));
            plan.inverse = turn % 4 == 1;
            plan.seed = turn % 7 < 4 ? std::optional(turn) : std::nullopt;
            plan.precise = !fitsFloat(type);
            trial.rotate(*tensorOf(shape, values, type), plan,
                         {quantisers[turn++ / 2 % quantisers.size()], {41.3, 44.7}});
        }
        ++turn;
    }
    return trial.verdict();
}

std::string powersOfTwo(const CudaOptions& options) {
    std::vector<RotationPlan> plans{{137, 137, 256}, {3, 1, 1}, {6, 2, 2}, {11008, 256, 256}};
    for (Index length = 1; length <= 131072; length *= 2)
        plans.push_back({length, length, length});
    return rotations(options, plans);
}

std::string families(const CudaOptions& options) {
    std::vector<RotationPlan> plans{{180, 90, 96, 12}, {90, 90, 96, 12}, {1000, 40, 40, 40}, {36, 12, 12, 12}};
    for (const int family : {12, 20, 28, 40})
        for (const Index run : {2, 64, 512, 4096})
            plans.push_back({family * run, family * run, family * run, family});
    return rotations(options, plans);
}

} // namespace

const std::vector<Check>& allChecks() {
    static const std::vector<Check> checks{{"every dtype", everyDType},
                                           {"ragged sizes", raggedSizes},
                                           {"non-finite and extreme values", nonFiniteAndExtremeValues},
                                           {"masks and padding", masksAndPadding},
                                           {"surveys", surveys},
                                           {"scans", scans},
                                           {"rotated views", rotatedViews},
                                           {"exact quantisation", exactQuantisation},
                                           {"powers of two", powersOfTwo},
                                           {"families", families}};
    return checks;
}

KernelCount countKernels() {
    KernelCount count;
    for (KernelUse* use = KernelUse::first; use; use = use->next) {
        const std::unique_ptr<char, decltype(&std::free)> name(
            abi::__cxa_demangle(use->name, nullptr, nullptr, nullptr), std::free);
        (use->hasRun.exchange(false) ? count.run : count.notRun).emplace_back(name ? name.get() : use->name);
    }
    return count;
}

} // namespace ts::gpu
