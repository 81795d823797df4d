#pragma once

#include "core/compute/Backend.h"
#include "core/compute/Kernels.h"

namespace ts {

/// Does one piece of work, perhaps beside others, and returns the step that adds its result to the total.
using PieceWork = std::function<std::function<void()>(Index piece)>;
/// Runs pieces 0 to count - 1, and their returned steps one at a time and in that order.
using Scheduler = void (*)(Index count, const PieceWork& work);

void runSerially(Index count, const PieceWork& work);

/// Streams tensors through Kernels in pieces of a fixed size that are merged in order, so that results do not depend on
/// the scheduler or its number of threads.
class HostBackend final : public Backend {
public:
    /// `kernels` must outlive the backend.
    HostBackend(const Kernels& kernels, Scheduler scheduler) : m_kernels(kernels), m_scheduler(scheduler) {}

    std::string name() const override { return "CPU, " + m_kernels.name(); }
    Stats stats(const Tensor& tensor, const Control& control) const override;
    DiffSums diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                  const Control& control) const override;
    ScanResult scan(const ScanRequest& request, const Control& control) const override;
    Forecast forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const override;
    RotationSums rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                              const Control& control) const override;
    void rotateRows(const Rotation& rotation, const Tensor& rows, Index first, Index count,
                    std::byte* out) const override;

private:
    template <class Work, class Merge> void forEachPiece(Index count, const Control&, Work work, Merge merge) const;

    /// Merges the Totals that `add(values, total)` gathers from blocks of the tensor as doubles.
    template <class Total, class Add> Total reduce(const Tensor& given, const Control& control, Add add) const;

    const Kernels& m_kernels;
    Scheduler m_scheduler;
};

/// Plain loops on one thread: the oracle for every other backend.
BackendPtr plainBackend();

} // namespace ts
