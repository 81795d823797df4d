#pragma once

#include "gpu/host/Pipeline.h"
#include "gpu/kernels/Survey.h"

namespace ts::gpu {

/// The Survey that goes with a diff on the GPU. Its chunks must be whole rows.
class SurveyPass {
public:
    SurveyPass(Pipeline& pipeline, const Tensor& baseline, const Tensor& target, const DiffSettings& settings);

    /// For DiffOutputs; empty unless the survey is a detailed one.
    std::span<double> columnSquares() const { return m_columns; }
    /// Follows the chunk's diff.
    void add(Slot& slot, const PairChunk& chunk, DiffTotals* totals);
    void fetch();
    /// Once it has been fetched and waited for. Nothing unless it is detailed.
    std::optional<Survey> finish(Index suspects);

private:
    /// The worst points of the chunk that a slot has.
    struct SlotTable {
        std::span<Counter> keysAndFloor;
        std::span<Survey::Point> onDevice;
        std::span<Survey::Point> fetched;
        bool isFilled = false;
    };

    void mergeWorst(SlotTable& table);

    Pipeline& m_pipeline;
    const DiffSettings& m_settings;
    std::array<unsigned, 2> m_elementSizes;
    Survey m_survey;
    std::vector<Survey::Point> m_sampled;
    std::span<Survey::Point> m_sample;
    std::span<double> m_columns;
    std::array<std::span<std::byte>, 2> m_stripes;
    std::array<SlotTable, 2> m_tables;
    std::size_t m_lastSlot = 0;
    std::span<const Survey::Point> m_fetchedSample;
    std::span<const double> m_fetchedColumns;
    std::array<std::span<const std::byte>, 2> m_fetchedStripes;
};

} // namespace ts::gpu
