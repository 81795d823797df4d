#include "gpu/host/SurveyPass.h"

#include <bit>
#include <utility>

namespace ts::gpu {

SurveyPass::SurveyPass(Pipeline& pipeline, const Tensor& baseline, const Tensor& target, const DiffSettings& settings)
    : m_pipeline(pipeline), m_settings(settings),
      m_elementSizes{static_cast<unsigned>(sizeOf(baseline.type())), static_cast<unsigned>(sizeOf(target.type()))},
      m_survey(target.count(), settings.rowLength, settings.suspectLimit) {
    if (!m_survey.isDetailed())
        return;
    m_survey.forEachSampled(0, target.count(), [this](Index position) { m_sampled.push_back({position}); });
    m_sample = pipeline.table(m_sampled);
    m_columns = pipeline.zeros<double>(divideUp(2048, settings.rowLength) * settings.rowLength);
    for (std::size_t side = 0; side < m_stripes.size() && m_survey.hasStripe(); ++side)
        m_stripes[side] =
            pipeline.room<std::byte>(target.count() / settings.rowLength * Survey::stripeWidth * m_elementSizes[side]);
    // The largest table is first full somewhere with about 4,000 suspects in it, and the smallest with about 900.
    const std::size_t places =
        WorstTable::ways * std::bit_ceil(std::clamp<std::size_t>(target.count() / 256, 256, 2048));
    for (SlotTable& table : m_tables)
        table = {pipeline.room<Counter>(places + 1), pipeline.room<Survey::Point>(places),
                 pipeline.pinned<Survey::Point>(places)};
}

void SurveyPass::add(Slot& slot, const PairChunk& chunk, DiffTotals* totals) {
    const Index length = m_settings.rowLength;
    auto* const rowSizes = reinterpret_cast<float*>(slot.work[1].reserve(chunk.count / length * sizeof(float)));
    if (!m_survey.isDetailed())
        return launchRowSurvey(slot.queue, chunk, m_settings, rowSizes, {}, totals);

    SlotTable& table = m_tables[m_lastSlot = slot.number];
    mergeWorst(table);
    queueClearing(table.keysAndFloor.data(), table.keysAndFloor.size_bytes(), slot.queue.stream);
    const WorstTable worst{reinterpret_cast<WorstTable::Bucket*>(table.keysAndFloor.data()),
                           static_cast<unsigned>(table.onDevice.size() / WorstTable::ways),
                           from(table.keysAndFloor, table.onDevice.size())};
    launchRowSurvey(slot.queue, chunk, m_settings, rowSizes, worst, totals);

    const auto sampledBefore = [this](Index position) -> std::size_t {
        return std::ranges::lower_bound(m_sampled, position, {}, &Survey::Point::position) - m_sampled.begin();
    };
    const Index inStripe = chunk.first / length * Survey::stripeWidth;
    launchPicks(slot.queue, chunk,
                {static_cast<unsigned>(length),
                 rowSizes,
                 worst,
                 table.onDevice.data(),
                 from(m_sample, sampledBefore(chunk.first)),
                 static_cast<unsigned>(sampledBefore(chunk.first + chunk.count) - sampledBefore(chunk.first)),
                 {from(m_stripes[0], inStripe * m_elementSizes[0]), from(m_stripes[1], inStripe * m_elementSizes[1])},
                 m_elementSizes,
                 static_cast<unsigned>(m_survey.stripeStart())});
    queueCopy(table.fetched.data(), table.onDevice.data(), table.onDevice.size_bytes(), cudaMemcpyDeviceToHost,
              slot.queue.stream);
    table.isFilled = slot.usesHostMemory = true;
}

void SurveyPass::mergeWorst(SlotTable& table) {
    if (!std::exchange(table.isFilled, false))
        return;
    Survey part;
    for (std::size_t place = WorstTable::ways - 1; place < table.fetched.size(); place += WorstTable::ways)
        if (table.fetched[place].size > 0)
            part.floor = std::max(part.floor, table.fetched[place].error());
    std::ranges::copy_if(table.fetched, std::back_inserter(part.worst),
                         [&part](const Survey::Point& point) { return point.size > 0 && point.error() > part.floor; });
    std::ranges::sort(part.worst, {}, &Survey::Point::position);
    part.suspects = std::ssize(part.worst);
    // What earlier chunks kept must be above the floor too.
    std::erase_if(m_survey.worst, [&part](const Survey::Point& point) { return point.error() <= part.floor; });
    m_survey.merge(part);
}

void SurveyPass::fetch() {
    m_fetchedSample = m_pipeline.fetch(m_sample);
    m_fetchedColumns = m_pipeline.fetch(m_columns);
    m_fetchedStripes = {m_pipeline.fetch(m_stripes[0]), m_pipeline.fetch(m_stripes[1])};
}

std::optional<Survey> SurveyPass::finish(Index suspects) {
    if (!m_survey.isDetailed())
        return std::nullopt;
    mergeWorst(m_tables[1 - m_lastSlot]);
    mergeWorst(m_tables[m_lastSlot]);
    m_survey.suspects = std::max(m_survey.suspects, suspects);
    std::ranges::copy_if(m_fetchedSample, std::back_inserter(m_survey.sample),
                         [](const Survey::Point& point) { return point.size > 0; });
    for (std::size_t place = 0; place < m_fetchedColumns.size(); ++place)
        m_survey.columnSquares[place % m_survey.columnSquares.size()] += static_cast<float>(m_fetchedColumns[place]);
    for (std::size_t side = 0; side < m_stripes.size(); ++side) {
        const std::size_t bytes = Survey::stripeWidth * m_elementSizes[side];
        for (std::size_t row = 0; row * bytes < m_fetchedStripes[side].size(); ++row)
            if (m_settings.omission.gapAt(static_cast<Index>(row) * m_settings.rowLength) == Gap::None)
                m_survey.stripes[side].append(reinterpret_cast<const char*>(&m_fetchedStripes[side][row * bytes]),
                                              bytes);
    }
    return std::move(m_survey);
}

} // namespace ts::gpu
