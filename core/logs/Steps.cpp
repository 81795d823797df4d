#include "core/logs/Steps.h"

#include "core/logs/Names.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace ts::logs {
namespace {

enum class RowKind : std::uint8_t { Empty, Evaluation, Training };

/// One counter of one writer, which may start over in each epoch.
class Clock {
public:
    double offsetOf(double epoch) const {
        const auto after = m_offsets.upper_bound(epoch);
        return std::isnan(epoch) || after == m_offsets.begin() ? 0 : std::prev(after)->second;
    }

    /// Returns what to add to the step.
    double advance(const Stamp& stamp, const Origin& origin) {
        if (std::isnan(stamp.epoch)) { // some scripts name an epoch only when it is over
            if (m_offsets.empty())
                std::tie(m_written, m_total) = std::pair(stamp.step, origin.total);
            return 0;
        }
        const bool isBatch = origin.counter == Counter::Batch || origin.counter == Counter::AfterEpoch;
        const bool wasComplete = m_total > 0 && m_written >= m_total;
        const bool goesBack = isBatch || wasComplete ? stamp.step <= m_written : stamp.step < m_written;
        if (m_offsets.empty() && origin.counter == Counter::AfterEpoch) {
            // A log that starts late does not show how its epochs count; they mostly start where its batches do.
            const double firstEpoch = stamp.epoch == 0 || (stamp.epoch > 1 && stamp.step == 0) ? 0 : 1;
            m_before = origin.total * std::max(stamp.epoch - firstEpoch, 0.0);
        }
        if (m_offsets.empty() || stamp.epoch > m_offsets.rbegin()->first) {
            const double epochs = m_offsets.empty() ? 1 : std::max(std::floor(stamp.epoch - m_epoch), 1.0);
            if (goesBack)
                m_offset += std::max(m_total * epochs, m_written);
            else if (m_offsets.size() == 1)
                m_before = 0; // the count runs on by itself
        }
        m_offset = m_offsets.try_emplace(m_offsets.end(), stamp.epoch, m_offset)->second;
        std::tie(m_written, m_total, m_epoch) = std::tuple(stamp.step, origin.total, stamp.epoch);
        return m_offset;
    }

    /// The steps of the epochs before the log's first, once every row has been seen.
    double before() const { return m_before; }

private:
    std::map<double, double> m_offsets;
    double m_offset = 0;
    double m_written = absent;
    double m_total = 0;
    double m_epoch = 0;
    double m_before = 0;
};

class StepFinder {
public:
    StepFinder(std::vector<Stamp>& stamps, const Origins& origins, const std::vector<Series>& all)
        : m_stamps(stamps), m_origins(origins), m_kinds(stamps.size()) {
        for (const Series& series : all) {
            const RowKind kind = isEvaluation(phaseOfName(series.name)) ? RowKind::Evaluation : RowKind::Training;
            for (const std::uint32_t row : series.rows)
                m_kinds[row] = std::max(m_kinds[row], kind);
        }
        for (std::size_t row = 0; row < stamps.size(); ++row)
            m_hasTraining = m_hasTraining || (hasOwnStep(row) && m_kinds[row] == RowKind::Training);
        m_evaluationCountsItself = m_hasTraining && evaluationCountsItself();
    }

    void addEpochOffsets() {
        std::map<std::pair<std::uint32_t, Counter>, Clock> clocks;
        const auto forEachRow = [&](const auto& offsetOf) {
            for (std::size_t row = 0; row < m_stamps.size(); ++row)
                if (const Origin origin = m_origins[row]; hasOwnStep(row) && origin.counter != Counter::Global)
                    m_stamps[row].step += offsetOf(clocks[{origin.writer, origin.counter}], row);
        };
        forEachRow([this](Clock& clock, std::size_t row) {
            return m_kinds[row] == RowKind::Training || !m_hasTraining ? clock.advance(m_stamps[row], m_origins[row])
                                                                       : clock.offsetOf(m_stamps[row].epoch);
        });
        if (!m_origins.arePlain())
            forEachRow([](const Clock& clock, std::size_t) { return clock.before(); });
    }

    void lendSteps() {
        std::map<std::uint32_t, double> lastOfWriter;
        double last = absent;
        for (std::size_t row = 0; row < m_stamps.size(); ++row) {
            const Origin origin = m_origins[row];
            double& step = m_stamps[row].step;
            if (hasOwnStep(row)) {
                lastOfWriter[origin.writer] = last = step;
            } else if (origin.counter == Counter::Borrowed || !std::isnan(step)) {
                const auto own = origin.writer == 0 ? lastOfWriter.end() : lastOfWriter.find(origin.writer);
                step = own == lastOfWriter.end() ? last : own->second;
                if (std::isnan(step) && m_hasTraining && m_kinds[row] == RowKind::Evaluation)
                    step = 0;
            }
        }
    }

private:
    bool hasOwnStep(std::size_t row) const {
        return m_kinds[row] != RowKind::Empty && !std::isnan(m_stamps[row].step) &&
               !(m_evaluationCountsItself && m_kinds[row] == RowKind::Evaluation);
    }

    /// Whether every evaluation starts at the same step, which cannot be the training's.
    bool evaluationCountsItself() const {
        struct Writer {
            double trainingStep = absent;
            bool evaluates = false;
        };
        std::map<std::uint32_t, Writer> writers;
        std::optional<double> start;
        Index evaluations = 0;
        bool areBehind = true;
        bool countOn = false;
        for (std::size_t row = 0; row < m_stamps.size(); ++row) {
            if (!hasOwnStep(row))
                continue;
            Writer& writer = writers[m_origins[row].writer];
            const double step = m_stamps[row].step;
            if (m_kinds[row] == RowKind::Training) {
                writer = {step};
            } else if (std::isnan(writer.trainingStep)) {
                continue;
            } else if (std::exchange(writer.evaluates, true)) {
                countOn = countOn || step > start;
            } else if (std::exchange(start, step).value_or(step) != step) {
                return false;
            } else {
                ++evaluations;
                areBehind = areBehind && step < writer.trainingStep;
            }
        }
        return evaluations > 1 ? areBehind || countOn : areBehind && countOn && start <= 1;
    }

    std::vector<Stamp>& m_stamps;
    const Origins& m_origins;
    std::vector<RowKind> m_kinds;
    bool m_hasTraining = false;
    bool m_evaluationCountsItself = false;
};

} // namespace

void findTrueSteps(std::vector<Stamp>& stamps, const Origins& origins, const std::vector<Series>& series) {
    if (origins.arePlain() && std::ranges::all_of(stamps, [](const Stamp& stamp) { return std::isnan(stamp.epoch); }) &&
        std::ranges::none_of(series, [](const Series& each) { return isEvaluation(phaseOfName(each.name)); }))
        return;
    StepFinder finder(stamps, origins, series);
    finder.addEpochOffsets();
    finder.lendSteps();
}

} // namespace ts::logs
