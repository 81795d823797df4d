#pragma once

#include "gpu/Cuda.h"

#include <atomic>

namespace ts::gpu {

/// Holds the GPU against the plain loops, and keeps the first disagreement.
class Trial {
public:
    explicit Trial(CudaOptions options);

    Index chunk() const { return m_chunk; }
    const BackendPtr& gpu() const { return m_gpu; }
    std::string verdict() const { return m_first; }
    /// Whether the calls that follow have values that must go to the host.
    void expectHost(bool expected) { m_expectsHost = expected; }
    /// The calls that follow find it on the device.
    void keep(const TensorPtr& tensor);

    /// Rows are the last axis of a matrix, and else some divisor of the count.
    void diff(const Tensor& x, const Tensor& y, Index tokenLength = 0, const Omission& omission = {},
              double suspectLimit = 1e-3);
    void statistics(const Tensor& x);
    void scan(const ScanRequest& request);
    void rotate(const Tensor& rows, const RotationPlan& plan, const RotationQuery& query);
    void note(const std::string& what, std::string finding);

private:
    /// Notices a call that the GPU hands to the host, which would otherwise pass every check unnoticed.
    class WatchedKernels final : public Kernels {
    public:
        void widen(Values values, double* out) const override;
        void addDiff(Values x, Values y, Index first, const DiffSettings& settings, DiffSums& sums) const override;
        void addRotation(const Rotation& rotation, const RotationQuery& query, Values rows,
                         RotationSums& sums) const override;

        mutable std::atomic<bool> used = false;
    };

    Index m_chunk;
    WatchedKernels m_host;
    BackendPtr m_gpu;
    BackendPtr m_plain = plainBackend();
    std::vector<Lease> m_leases;
    bool m_expectsHost = false;
    std::string m_first;
};

} // namespace ts::gpu
