#include "gpu/check/Checks.h"

#include "core/tensor/StoredTensor.h"
#include "tests/support/Agreement.h"
#include "tests/support/Tensors.h"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace ts::gpu {
namespace {

using namespace ts::test;

/// Notices a call that the GPU hands to the host, which would otherwise pass every check unnoticed.
class WatchedKernels final : public Kernels {
public:
    void widen(Values values, double* out) const override {
        used = true;
        Kernels::widen(values, out);
    }
    void addDiff(Values x, Values y, Index first, const DiffSettings& settings, DiffSums& sums) const override {
        used = true;
        Kernels::addDiff(x, y, first, settings, sums);
    }
    void addRotation(const Rotation& rotation, const RotationQuery& query, Values rows,
                     RotationSums& sums) const override {
        used = true;
        Kernels::addRotation(rotation, query, rows, sums);
    }
    mutable std::atomic<bool> used = false;
};

/// Holds the GPU against the plain loops, and keeps the first disagreement.
class Trial {
public:
    explicit Trial(CudaOptions options) : m_chunk(options.chunkElements) {
        options.host = std::make_shared<HostBackend>(m_host, runSerially);
        m_gpu = cudaBackend(options);
    }

    Index chunk() const { return m_chunk; }
    std::string verdict() const { return m_first; }
    /// Whether the calls that follow have values that must go to the host.
    void expectHost(bool expected) { m_expectsHost = expected; }

    void diff(const Tensor& x, const Tensor& y, Index tokenLength = 0, const Omission& omission = {}) {
        DiffSettings settings{.tokenCount = tokenLength > 0 ? 3 : 0, .tokenLength = tokenLength};
        if (!isInteger(x.type()) || !isInteger(y.type()))
            settings = {1e-3, 1e-5, infoOf(std::max(x.type(), y.type())).format, settings.tokenCount, tokenLength};
        settings.rowLength = std::gcd<Index>(x.count(), 2 * 2 * 2 * 2 * 2 * 2 * 3 * 5 * 7 * 11 * 13 * 17);
        settings.rowLength = omission.gaps ? omission.gapLength : settings.rowLength;
        settings.suspectLimit = 1e-3;
        settings.omission = omission;
        note("diff of " + describe(x) + " and " + describe(y),
             departure(m_gpu->diff(x, y, settings, {}), m_plain->diff(x, y, settings, {}), 1e-5));
    }

    void statistics(const Tensor& x) {
        note("stats of " + describe(x), departure(m_gpu->stats(x, {}), m_plain->stats(x, {}), 1e-9));
        const ForecastRequest request{FormatRange(*infoOf(DType::F8E4M3Fn).format), 3};
        if (m_gpu->forecast(x, request, {}) != m_plain->forecast(x, request, {}))
            note("forecast of " + describe(x), "the counts differ");
    }

    void scan(const ScanRequest& request) {
        note("scan of " + describe(*request.baseline),
             departure(m_gpu->scan(request, {}), m_plain->scan(request, {}), 1e-9));
    }

    void rotate(const Tensor& rows, const RotationPlan& plan, const RotationQuery& query) {
        const Rotation rotation(plan);
        const std::string what = "rotation of " + describe(rows) + " by " + std::to_string(plan.family) + " x " +
                                 std::to_string(plan.runLength());
        note(what, departure(m_gpu->rotationSums(rows, rotation, query, {}),
                             m_plain->rotationSums(rows, rotation, query, {}), 2e-6));
        const std::string stored = bytesOf(rows);
        const auto rotatedBy = [&](const Backend& backend) {
            std::vector<double> result(rows.count());
            backend.rotateRows(rotation,
                               {reinterpret_cast<const std::byte*>(stored.data()), rows.type(), result.size()},
                               reinterpret_cast<std::byte*>(result.data()));
            return valuesOf(*tensorInMemory(plan.resultType(), rows.shape(), result));
        };
        if (!m_expectsHost)
            note(what, departure(rotatedBy(*m_gpu), rotatedBy(*m_plain), 2e-6));
    }

private:
    static std::string describe(const Tensor& tensor) {
        return std::string(tensor.dtypeName()) + toText(tensor.shape());
    }

    void note(const std::string& what, std::string finding) {
        if (m_host.used.exchange(false) != m_expectsHost && finding.empty())
            finding = m_expectsHost ? "it stayed on the GPU" : "it went to the host";
        if (m_first.empty() && !finding.empty())
            m_first = what + ": " + finding;
    }

    Index m_chunk;
    WatchedKernels m_host;
    BackendPtr m_gpu;
    BackendPtr m_plain = plainBackend();
    bool m_expectsHost = false;
    std::string m_first;
};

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
    for (const double share : {0.5, 0.0}) {
        CudaOptions own = options;
        own.residentShare = share;
        Trial trial(own);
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
        if (!trial.verdict().empty())
            return trial.verdict();
    }
    return {};
}

/// Each case takes the next dtype, quantiser, and choice of signs and direction.
std::string rotations(const CudaOptions& options, const std::vector<RotationPlan>& plans) {
    constexpr std::array types{DType::F32, DType::F16, DType::BF16, DType::F64, DType::I32};
    constexpr std::array<Quantiser, 6> quantisers{{{{7, 7, 127}},
                                                   {{3, 3, 7}, {}, 100'000},
                                                   {{3, -6, 448}, {}, 50},
                                                   {{3, 3, 7}, {}, 3},
                                                   {{1, 0, 6}, Quantiser::Scaling::PowerOfTwo, 32},
                                                   {{1, 0, 6}, Quantiser::Scaling::TwoLevel, 16}}};
    Trial trial(options);
    std::uint64_t turn = 0;
    for (RotationPlan plan : plans) {
        const Shape shape{std::max<Index>(9000 / plan.dim, 2) + 1, plan.dim};
        std::vector<double> values = scaledGaussian(countOf(shape), turn, 9);
        for (const DType type : {types[turn % 3], types[turn / 2 % 3], types[3 + turn % 2]}) {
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
    std::vector<RotationPlan> plans{
        {180, 90, 96, 12}, {1000, 40, 40, 40}, {36, 12, 12, 12}, {12 * 4096, 12 * 4096, 12 * 4096, 12}};
    for (const int family : {12, 20, 28, 40})
        for (const Index run : {2, 64, 512})
            plans.push_back({family * run, family * run, family * run, family});
    return rotations(options, plans);
}

} // namespace

const std::vector<Check>& allChecks() {
    static const std::vector<Check> checks{{"every dtype", everyDType},
                                           {"ragged sizes", raggedSizes},
                                           {"non-finite and extreme values", nonFiniteAndExtremeValues},
                                           {"masks and padding", masksAndPadding},
                                           {"scans", scans},
                                           {"powers of two", powersOfTwo},
                                           {"families", families}};
    return checks;
}

} // namespace ts::gpu
