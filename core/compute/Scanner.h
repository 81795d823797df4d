#pragma once

#include "core/base/Control.h"
#include "core/compute/Pooler.h"

namespace ts {

/// Carries out one ScanRequest on the host. Pieces may be scanned side by side; merge() takes them in order.
class Scanner {
public:
    Scanner(const Kernels& kernels, const ScanRequest& request);

    /// The part of the result that comes from one piece of the box. Its histograms still hold the slots for values
    /// outside the bins, and its pooled cells go straight to the shared grid.
    ScanResult scanPiece(const Box& piece, const Control& control);
    void merge(const ScanResult& part);
    ScanResult finish();

private:
    BlockValues prepare(const Box& block, Values x, Values y, ScanResult& part) const;
    void blankOut(const Box& block, const std::array<double*, 4>& values, ScanResult& part) const;
    void addSamples(const Box& block, const BlockValues& values, ScanResult& part) const;
    void addWorst(const Box& block, const double* values, const Stats& stats, ScanResult& part) const;
    void addBins(std::size_t count, const BlockValues& values, ScanResult& part) const;

    const Kernels& m_kernels;
    const ScanRequest& m_request;
    std::optional<Pooler> m_pooler;
    /// The order of a block's axes in memory.
    std::vector<std::size_t> m_order;
    Index m_sampleStride;
    ScanResult m_total;
};

} // namespace ts
