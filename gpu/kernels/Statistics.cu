#include "gpu/kernels/Loads.cuh"
#include "gpu/kernels/StatsGatherer.cuh"

namespace ts::gpu {
namespace {

__global__ void __launch_bounds__(blockThreads, 2) statsKernel(DeviceValues values, StatsPartial* partials) {
    StatsGatherer gatherer;
    forEachValue(values, [&](double value) { gatherer.add(value); });
    mergeBlock(gatherer.partial(), partials);
}

__global__ void __launch_bounds__(blockThreads, 2)
    forecastKernel(DeviceValues values, ForecastRequest request, Forecast* partials) {
    Forecast counts;
    forEachValue(values, [&](double value) { request.count(value, counts); });
    mergeBlock(counts, partials);
}

} // namespace

void launchStats(const Queue& queue, const DeviceValues& values, StatsPartial* partials) {
    launch(statsKernel, queue, blocksFor(queue, values.count / packSize), 0, values, partials);
}

void launchForecast(const Queue& queue, const DeviceValues& values, const ForecastRequest& request,
                    Forecast* partials) {
    launch(forecastKernel, queue, blocksFor(queue, values.count / packSize), 0, values, request, partials);
}

} // namespace ts::gpu
