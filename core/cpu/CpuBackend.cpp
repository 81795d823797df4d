#include "core/cpu/CpuBackend.h"

#include "core/cpu/Parallel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

// Highway compiles the rest of this file once for each vector target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/CpuBackend.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "core/cpu/Codes-inl.h"
#include "core/cpu/Diff-inl.h"
#include "core/cpu/Evidence-inl.h"
#include "core/cpu/Forecast-inl.h"
#include "core/cpu/Logits-inl.h"
#include "core/cpu/Rotation-inl.h"
#include "core/cpu/Scan-inl.h"
#include "core/cpu/Stats-inl.h"
#include "core/cpu/Survey-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

class VectorKernels final : public Kernels {
public:
    std::string name() const override {
        const std::string target = hwy::TargetName(HWY_TARGET);
        return target == "AVX3" ? "AVX-512" : target;
    }

    void widen(Values values, double* out) const override { convert(values, out); }

    void addStats(std::span<const double> values, Stats& stats) const override {
        constexpr std::size_t block = 2048;
        for (std::size_t start = 0; start < values.size(); start += block) {
            const std::size_t count = std::min(block, values.size() - start);
            const std::size_t whole = wholeVectors(count);
            const std::size_t done = whole > 0 && addVectorStats(values.data() + start, whole, stats) ? whole : 0;
            if (done < count)
                Kernels::addStats(values.subspan(start + done, count - done), stats);
        }
    }

    void addForecast(const ForecastRequest& request, std::span<const double> values, Forecast& counts) const override {
        const std::size_t whole = wholeVectors(values.size());
        counts.merge(forecastVectors(request, values.data(), whole));
        Kernels::addForecast(request, values.subspan(whole), counts);
    }

    void addDiff(Values x, Values y, Index first, const DiffSettings& settings, DiffSums& sums) const override {
        const bool longIntegers =
            isInteger(x.type) && isInteger(y.type) && std::max(sizeOf(x.type), sizeOf(y.type)) == 8;
        const bool beyondFloat = std::max(settings.rtol, settings.atol) > 1e18;
        if (longIntegers || isComplex(x.type) || isComplex(y.type))
            Kernels::addDiff(x, y, first, settings, sums);
        else if (fitsFloat(x.type) && fitsFloat(y.type) && !beyondFloat)
            DiffPass<float>(settings, sums).add(x, y, first);
        else
            DiffPass<double>(settings, sums).add(x, y, first);
    }

    void addSurvey(Values x, Values y, Index first, const DiffSettings& settings, double largestGap,
                   Survey& survey) const override {
        largestGap < 1e38 ? addSurveyVectors(x, y, first, settings, largestGap, survey)
                          : Kernels::addSurvey(x, y, first, settings, largestGap, survey);
    }

    void addColumns(const double* x, const double* y, std::size_t count, bool skipsZeros,
                    std::span<LineSums> columns) const override {
        const std::size_t whole = count - count % columns.size();
        addColumnVectors(x, y, whole, skipsZeros, columns);
        Kernels::addColumns(x + whole, y + whole, count - whole, skipsZeros, columns);
    }

    double squaredDistance(const double* x, const double* y, std::size_t count) const override {
        const std::size_t whole = wholeVectors(count);
        return squaredDistanceOfVectors(x, y, whole) + Kernels::squaredDistance(x + whole, y + whole, count - whole);
    }

    Energy energyBelow(const double* x, const double* y, std::size_t count, double cutoff, double* above,
                       std::size_t& aboveCount) const override {
        return count == wholeVectors(count) ? energyOfVectors(x, y, count, cutoff, above, aboveCount)
                                            : Kernels::energyBelow(x, y, count, cutoff, above, aboveCount);
    }

    double addSquares(std::span<const double> values, double* columns) const override {
        const std::size_t whole = wholeVectors(values.size());
        return addSquareVectors(values.data(), whole, columns) +
               Kernels::addSquares(values.subspan(whole), columns + whole);
    }

    double relativeErrors(const double* x, const double* y, std::size_t count, double rowSize,
                          const double* columnSizes, double* out) const override {
        const std::size_t whole = wholeVectors(count);
        return std::max(
            relativeErrorVectors(x, y, whole, rowSize, columnSizes, out),
            Kernels::relativeErrors(x + whole, y + whole, count - whole, rowSize, columnSizes + whole, out + whole));
    }

    Tally addErrors(std::span<const double> errors, double threshold, Tallies columns) const override {
        const std::size_t whole = wholeVectors(errors.size());
        Tally total = addErrorVectors(errors.data(), whole, threshold, columns);
        total += Kernels::addErrors(errors.subspan(whole), threshold,
                                    {columns.wrong + whole, columns.live + whole, columns.sum + whole});
        return total;
    }

    LogitSums logitSums(Values baseline, Values target, double shift, double maskBelow,
                        const LogitSums& earlier) const override {
        const std::size_t rest = baseline.count % hn::Lanes(hn::ScalableTag<float>());
        const Values x = baseline.part(0, baseline.count - rest);
        const Values y = target.part(0, x.count);
        // Rounding to 16 bits makes a divergence far larger than the error of floats, unless one lane sums them all.
        const bool floatsSuffice = fitsFloat(x.type) && fitsFloat(y.type) &&
                                   std::min(sizeOf(x.type), sizeOf(y.type)) <= 2 &&
                                   hn::Lanes(hn::ScalableTag<float>()) > 1;
        std::optional<LogitSums> sums = x.count == 0    ? std::nullopt
                                        : floatsSuffice ? logitsInFloats(x, y, shift, maskBelow, earlier)
                                                        : logitsInDoubles(x, y, shift, maskBelow);
        if (!sums)
            return Kernels::logitSums(baseline, target, shift, maskBelow, earlier);
        if (rest > 0)
            sums->merge(Kernels::logitSums(baseline.part(x.count, rest), target.part(x.count, rest), shift, maskBelow,
                                           earlier));
        return *sums;
    }

    void rotateRows(const Rotation& rotation, Values rows, std::byte* out) const override {
        rotation.precise ? writeRotatedRows(rotation, rows, reinterpret_cast<double*>(out))
                         : writeRotatedRows(rotation, rows, reinterpret_cast<float*>(out));
    }

    void addRotation(const Rotation& rotation, const RotationQuery& query, Values rows,
                     RotationSums& sums) const override {
        rotation.precise ? addRotatedRows<double>(rotation, query, rows, sums)
                         : addRotatedRows<float>(rotation, query, rows, sums);
    }

    void butterfly(float* data, std::size_t count, std::size_t length) const override {
        HWY_NAMESPACE::butterfly(data, count, length);
    }

    void subtract(DifferenceRule rule, const double* x, const double* y, std::size_t count,
                  double* out) const override {
        const std::size_t whole = wholeVectors(count);
        subtractVectors(rule, x, y, whole, out);
        Kernels::subtract(rule, x + whole, y + whole, count - whole, out + whole);
    }

    void fold(std::span<const double> values, double* low, double* high) const override {
        const std::size_t whole = wholeVectors(values.size());
        foldVectors(values.data(), whole, low, high);
        Kernels::fold(values.subspan(whole), low + whole, high + whole);
    }

    Interval unite(const double* low, const double* high, std::size_t count) const override {
        return wholeVectors(count) == 0 ? Kernels::unite(low, high, count) : uniteVectors(low, high, count);
    }

    Index match(const Brush& brush, const double* x, const double* y, const double* d, std::size_t count,
                double* out) const override {
        const std::size_t whole = wholeVectors(count);
        return matchVectors(brush, x, y, d, whole, out) +
               Kernels::match(brush, x + whole, y + whole, d + whole, count - whole, out + whole);
    }

    void findSlots(const Bins& bins, std::span<const double> values, std::int32_t* out) const override {
        const std::size_t whole = bins.logarithmic ? 0 : wholeVectors(values.size());
        findVectorSlots(bins, values.data(), whole, out);
        Kernels::findSlots(bins, values.subspan(whole), out + whole);
    }

    void unpack(BitStream stream, std::size_t count, std::uint8_t* out) const override {
        constexpr std::array byBits{unpackEights<1>, unpackEights<2>, unpackEights<3>, unpackNibbleVectors,
                                    unpackEights<5>, unpackEights<6>, unpackEights<7>, unpackEights<8>};
        const std::size_t done = byBits[stream.bits - 1](stream, count, out);
        stream.bytes += done * stream.bits / 8;
        Kernels::unpack(stream, count - done, out + done);
    }

    void pickNibbles(std::span<const std::uint32_t> words, unsigned shift, std::uint8_t* out) const override {
        const std::size_t done = pickNibbleVectors(words, shift, out);
        Kernels::pickNibbles(words.subspan(done), shift, out + done);
    }

    void dequantise(const CodeRun& run, float* out) const override { dequantiseVectors(run, out); }

    void dequantiseBlocks(const std::uint8_t* blocks, std::size_t count, bool areBytes, float* out) const override {
        areBytes ? dequantiseBlockVectors<true>(blocks, count, out) : dequantiseBlockVectors<false>(blocks, count, out);
    }

private:
    static std::size_t wholeVectors(std::size_t count) { return count - count % hn::Lanes(Doubles()); }
};

const Kernels* targetKernels() {
    static const VectorKernels kernels;
    return &kernels;
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ts {

const Kernels& bestKernels() {
    static const Kernels& best = *allVectorKernels().front();
    return best;
}

// Highway's own dispatch lives in its library, which spends 4 ms on calibrating a timer whenever it is loaded.
std::vector<const Kernels*> allVectorKernels() {
    std::vector<const Kernels*> result;
#if HWY_ARCH_X86
    const bool hasCiphers = __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
    const auto offer = [&](bool isSupported, const Kernels* (*kernels)()) {
        if (isSupported && kernels)
            result.push_back(kernels());
    };
    offer(hasCiphers && __builtin_cpu_supports("x86-64-v4"), HWY_CHOOSE_AVX3(targetKernels));
    offer(hasCiphers && __builtin_cpu_supports("x86-64-v3"), HWY_CHOOSE_AVX2(targetKernels));
    offer(hasCiphers && __builtin_cpu_supports("x86-64-v2"), HWY_CHOOSE_SSE4(targetKernels));
    offer(__builtin_cpu_supports("ssse3"), HWY_CHOOSE_SSSE3(targetKernels));
#endif
    result.push_back(HWY_STATIC_DISPATCH(targetKernels)());
    return result;
}

BackendPtr cpuBackend() {
    return std::make_shared<HostBackend>(bestKernels(), runOnAllCores);
}

} // namespace ts
#endif
