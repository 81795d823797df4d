#include "gpu/Cuda.h"
#include "gpu/host/Passes.h"
#include "gpu/host/Residents.h"
#include "gpu/kernels/Statistics.h"

namespace ts::gpu {
namespace {

class CudaBackend final : public Backend {
public:
    explicit CudaBackend(const CudaOptions& options) : m_device(options) {
        checkKnownAnswers(*this);
        m_isTrusted = true;
    }

    std::string name() const override { return "CUDA, " + m_device.name(); }

    Stats stats(const Tensor& tensor, const Control& control) const override {
        const auto attempt = [&](Precision precision) {
            const auto total = reduce<StatsPartial>(
                tensor, control, [precision](const Queue& queue, const DeviceValues& values, StatsPartial* partials) {
                    launchStats(queue, values, precision, partials);
                });
            return total.isTame(precision) ? std::optional(total.stats()) : std::nullopt;
        };
        const std::optional<Stats> stats = inLeastPrecision(precisionFor(tensor.type()), attempt);
        return stats ? *stats : host().stats(tensor, control);
    }

    Forecast forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const override {
        return reduce<Forecast>(tensor, control,
                                [&](const Queue& queue, const DeviceValues& values, Forecast* partials) {
                                    launchForecast(queue, values, request, partials);
                                });
    }

    DiffSums diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                  const Control& control) const override {
        const std::array inputs{m_residents.find(baseline, control), m_residents.find(target, control)};
        Pipeline pipeline(m_device);
        std::optional<DiffSums> sums = diffOnGpu(pipeline, inputs[0], inputs[1], settings, control);
        return sums ? std::move(*sums) : host().diff(baseline, target, settings, control);
    }

    ScanResult scan(const ScanRequest& request, const Control& control) const override {
        if (!fitsScanKernel(request))
            return host().scan(request, control);
        const Tensor& target = request.target ? *request.target : *request.baseline;
        const std::array inputs{m_residents.find(*request.baseline, control), m_residents.find(target, control)};
        const bool isRelative = request.target && request.difference.kind == DifferenceKind::Relative;
        std::optional<ScanResult> result =
            inLeastPrecision(isRelative ? Precision::Double : precisionFor(request.baseline->type(), target.type()),
                             [&](Precision precision) {
                                 Pipeline pipeline(m_device);
                                 return scanOnGpu(pipeline, inputs, request, precision, control);
                             });
        return result ? std::move(*result) : host().scan(request, control);
    }

    RotationSums rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                              const Control& control) const override {
        const Input input = m_residents.find(rows, control);
        Pipeline pipeline(m_device);
        std::optional<RotationSums> sums = rotationSumsOnGpu(pipeline, input, rotation, query, control);
        return sums ? std::move(*sums) : host().rotationSums(rows, rotation, query, control);
    }

    void rotateRows(const Rotation& rotation, const Tensor& rows, Index first, Index count,
                    std::byte* out) const override {
        const Input input = m_residents.find(rows, {});
        Pipeline pipeline(m_device);
        rotateOnGpu(pipeline, rotation, input, first, count, out, cudaMemcpyDeviceToHost, {});
    }

    Lease keep(const TensorPtr& tensor, const Demand& /*demand*/, const Control& control) const override {
        return m_residents.keep(tensor, control);
    }
    bool keeps(const Tensor& tensor) const override { return m_residents.has(tensor); }
    Index rotatesAtOnce(const Tensor& /*rows*/) const override { return m_device.options().loneChunkElements(); }

private:
    /// The known answers need neither the host nor a second try, and with either a broken GPU could pass.
    void requireTrust() const {
        if (!m_isTrusted)
            throw CudaError(wrongAnswer);
    }

    const Backend& host() const {
        requireTrust();
        return *m_device.options().host;
    }

    template <class Attempt>
    std::invoke_result_t<Attempt, Precision> inLeastPrecision(Precision least, Attempt attempt) const {
        if (auto result = attempt(least); result || least == Precision::Double)
            return result;
        requireTrust();
        return attempt(Precision::Double);
    }

    template <class Partial, class Launch>
    Partial reduce(const Tensor& tensor, const Control& control, Launch launch) const {
        const Input input = m_residents.find(tensor, control);
        Pipeline pipeline(m_device);
        Partials<Partial> partials(pipeline);
        pipeline.runOver(tensor.count(), pipeline.chunkElements(input.isInPlace()), 1, control,
                         [&](Slot& slot, Index first, Index count) {
                             launch(slot.queue, pipeline.valuesOf(slot, 0, input, first, count), partials.of(slot));
                         });
        partials.fetch(pipeline);
        pipeline.wait();
        return partials.total();
    }

    mutable Device m_device;
    mutable Residents m_residents{m_device};
    bool m_isTrusted = false;
};

/// Versions are 1000 · major + 10 · minor. A runtime works with any driver of its own major version or a later one.
void checkDriver(int version) {
    constexpr int needed = CUDART_VERSION / 1000;
    if (version == 0)
        throw NoGpu("no NVIDIA driver is installed");
    if (version / 1000 < needed)
        throw NoGpu("the NVIDIA driver is for CUDA " + std::to_string(version / 1000) + "." +
                    std::to_string(version % 1000 / 10) + ", and this build with CUDA " + std::to_string(needed) +
                    " needs " +
                    (needed == 12   ? "driver 525 or later"
                     : needed == 13 ? "driver 580 or later"
                                    : "a newer one"));
}

} // namespace

bool isCudaBuilt() {
    return true;
}

int countGpus() {
    int driver = 0;
    checkDriver(cudaDriverGetVersion(&driver) == cudaSuccess ? driver : 0);
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0)
        throw NoGpu(status == cudaSuccess ? "there is no NVIDIA GPU" : cudaGetErrorString(status));
    return count;
}

std::vector<GpuInfo> listGpus() {
    std::vector<GpuInfo> gpus;
    for (int index = 0, count = countGpus(); index < count; ++index) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, index), "ask about a GPU");
        gpus.push_back({static_cast<const char*>(properties.name), properties.totalGlobalMem,
                        std::to_string(properties.major) + "." + std::to_string(properties.minor)});
    }
    return gpus;
}

BackendPtr cudaBackend(const CudaOptions& options) {
    countGpus();
    return std::make_shared<CudaBackend>(options);
}

} // namespace ts::gpu
