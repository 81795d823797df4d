#include "gpu/kernels/Loads.cuh"
#include "gpu/kernels/StatsGatherer.cuh"

#include <bit>

namespace ts::gpu {
namespace {

template <class Real>
__global__ void __launch_bounds__(blockThreads, 2) statsKernel(DeviceValues values, StatsPartial* partials) {
    StatsGatherer<Real> gatherer;
    forEachValue<Real>(values, [&](Real value) { gatherer.add({value}); });
    mergeBlock(gatherer.partial(), partials);
}

/// The least magnitudes that a forecast does not flush, finds normal or beyond, and finds to overflow.
template <class Real> struct Thresholds {
    explicit Thresholds(const ForecastRequest& request)
        : kept(leastWith(request, [](const Forecast& fate) { return fate.flush == 0; })),
          normal(leastWith(request, [](const Forecast& fate) { return fate.flush + fate.subnormal == 0; })),
          overflowing(leastWith(request, [](const Forecast& fate) { return fate.overflow > 0; })) {}

    /// By bisection, as the bits of magnitudes are in their order. It is infinite if there is none.
    static Real leastWith(const ForecastRequest& request, bool (*holds)(const Forecast&)) {
        BitsOf<Real> low = 1;
        for (auto high = std::bit_cast<BitsOf<Real>>(infinityOf<Real>); low < high;) {
            const BitsOf<Real> middle = low + (high - low) / 2;
            Forecast fate;
            request.count(std::bit_cast<Real>(middle), fate);
            if (holds(fate))
                high = middle;
            else
                low = middle + 1;
        }
        return std::bit_cast<Real>(low);
    }

    Real kept;
    Real normal;
    Real overflowing;
};

template <class Real>
__global__ void __launch_bounds__(blockThreads, 2)
    forecastKernel(DeviceValues values, Thresholds<Real> from, Forecast* partials) {
    unsigned overflow = 0, flush = 0, subnormal = 0;
    forEachValue<Real>(values, [&](Real value) {
        const Real magnitude = std::abs(value);
        overflow += magnitude >= from.overflowing && magnitude < infinityOf<Real> ? 1 : 0;
        flush += magnitude > 0 && magnitude < from.kept ? 1 : 0;
        subnormal += magnitude >= from.kept && magnitude < from.normal ? 1 : 0;
    });
    mergeBlock(Forecast{overflow, flush, subnormal}, partials);
}

} // namespace

void launchStats(const Queue& queue, const DeviceValues& values, Precision precision, StatsPartial* partials) {
    withReal(precision, [&](auto real) {
        launch<statsKernel<decltype(real)>>(queue, blocksFor(queue, values.count / packSize), 0, values, partials);
    });
}

void launchForecast(const Queue& queue, const DeviceValues& values, const ForecastRequest& request,
                    Forecast* partials) {
    withReal(precisionFor(values.type), [&](auto real) {
        launch<forecastKernel<decltype(real)>>(queue, blocksFor(queue, values.count / packSize), 0, values,
                                               Thresholds<decltype(real)>(request), partials);
    });
}

} // namespace ts::gpu
