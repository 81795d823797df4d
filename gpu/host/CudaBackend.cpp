#include "gpu/Cuda.h"

#include "gpu/host/Passes.h"
#include "gpu/kernels/Statistics.h"

namespace ts::gpu {
namespace {

class CudaBackend final : public Backend {
public:
    explicit CudaBackend(const CudaOptions& options) : m_device(options) {}

    std::string name() const override { return "CUDA, " + m_device.name(); }

    Stats stats(const Tensor& tensor, const Control& control) const override {
        const auto total = reduce<StatsPartial>(tensor, control, launchStats);
        return total.isTame() ? total.stats() : host().stats(tensor, control);
    }

    Forecast forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const override {
        return reduce<Forecast>(tensor, control,
                                [&](const Queue& queue, const DeviceValues& values, Forecast* partials) {
                                    launchForecast(queue, values, request, partials);
                                });
    }

    DiffSums diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                  const Control& control) const override {
        Pipeline pipeline(m_device);
        std::optional<DiffSums> sums = diffOnGpu(pipeline, baseline, target, settings, control);
        return sums ? std::move(*sums) : host().diff(baseline, target, settings, control);
    }

    ScanResult scan(const ScanRequest& request, const Control& control) const override {
        Pipeline pipeline(m_device);
        std::optional<ScanResult> result = scanOnGpu(pipeline, m_residents, request, control);
        return result ? std::move(*result) : host().scan(request, control);
    }

    RotationSums rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                              const Control& control) const override {
        Pipeline pipeline(m_device);
        std::optional<RotationSums> sums = rotationSumsOnGpu(pipeline, rows, rotation, query, control);
        return sums ? std::move(*sums) : host().rotationSums(rows, rotation, query, control);
    }

    void rotateRows(const Rotation& rotation, Values rows, std::byte* out) const override {
        Pipeline pipeline(m_device);
        rotateRowsOnGpu(pipeline, rotation, rows, out);
    }

private:
    const Backend& host() const { return *m_device.options().host; }

    template <class Partial, class Launch>
    Partial reduce(const Tensor& tensor, const Control& control, Launch launch) const {
        Pipeline pipeline(m_device);
        const Partials<Partial> partials(pipeline);
        pipeline.runOver(tensor.count(), 1, control, [&](Slot& slot, Index first, Index count) {
            launch(slot.queue, pipeline.upload(slot, 0, tensor, first, count), partials.of(slot));
        });
        return partials.total();
    }

    mutable Device m_device;
    mutable Residents m_residents;
};

} // namespace

bool isCudaBuilt() {
    return true;
}

std::vector<GpuInfo> listGpus() {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        throw NoGpu("no NVIDIA driver is installed");
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0)
        throw NoGpu(status == cudaSuccess ? "there is no NVIDIA GPU" : cudaGetErrorString(status));
    std::vector<GpuInfo> gpus;
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, index), "ask about a GPU");
        gpus.push_back({static_cast<const char*>(properties.name), properties.totalGlobalMem,
                        std::to_string(properties.major) + "." + std::to_string(properties.minor)});
    }
    return gpus;
}

BackendPtr cudaBackend(const CudaOptions& options) {
    listGpus();
    auto backend = std::make_shared<CudaBackend>(options);
    checkKnownAnswers(*backend);
    return backend;
}

} // namespace ts::gpu
