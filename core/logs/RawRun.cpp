#include "core/logs/RawRun.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/logs/Analysis.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace ts::logs {
namespace {

/// Makes steps that are counted within each epoch run on.
void addEpochOffsets(std::vector<Stamp>& stamps) {
    std::map<double, double> offsets;
    double previousWritten = 0;
    double previousOffset = 0;
    for (Stamp& stamp : stamps) {
        if (std::isnan(stamp.step) || std::isnan(stamp.epoch))
            continue;
        const bool startsOver =
            !offsets.empty() && stamp.epoch > offsets.rbegin()->first && stamp.step < previousWritten;
        previousOffset =
            offsets.try_emplace(offsets.end(), stamp.epoch, previousOffset + (startsOver ? previousWritten : 0))
                ->second;
        previousWritten = stamp.step;
        stamp.step += previousOffset;
    }
}

bool hasPlace(const Stamp& stamp) {
    return !std::isnan(stamp.step) || !std::isnan(stamp.epoch);
}

template <class Keeps> void keepPoints(Series& series, Keeps keeps) {
    std::size_t kept = 0;
    for (std::size_t point = 0; point < series.size(); ++point) {
        if (keeps(series.stamp(point))) {
            series.values[kept] = series.values[point];
            series.rows[kept++] = series.rows[point];
        }
    }
    series.values.resize(kept);
    series.rows.resize(kept);
}

Axis axisOf(const Series& series) {
    const auto allHave = [&](double Stamp::* part) {
        return std::ranges::none_of(series.rows,
                                    [&](std::uint32_t row) { return std::isnan((*series.stamps)[row].*part); });
    };
    return allHave(&Stamp::step) ? Axis::Step : allHave(&Stamp::epoch) ? Axis::Epoch : Axis::Index;
}

void applyRestarts(Series& series, std::span<const RawRun::Purge> purges) {
    // From here on all points share one x: a test of the best checkpoint, which supersedes nothing.
    std::size_t finalTest = series.size() - 1;
    while (finalTest > 0 && series.x(finalTest - 1) == series.x(finalTest))
        --finalTest;
    std::size_t kept = 0;
    const auto dropFrom = [&](double x) {
        const std::size_t before = kept;
        while (kept > 0 && series.x(kept - 1) >= x)
            --kept;
        if (kept < before)
            series.events.push_back({.x = x, .point = kept, .count = static_cast<Index>(before - kept)});
        series.dropped += static_cast<Index>(before - kept);
    };
    for (std::size_t point = 0; point <= series.size(); ++point) {
        for (; !purges.empty() && (point == series.size() || purges.front().rows <= series.rows[point]);
             purges = purges.subspan(1))
            dropFrom(purges.front().step);
        if (point == series.size())
            break;
        if (kept > 0 && point < finalTest && series.x(point) < series.x(kept - 1))
            dropFrom(series.x(point));
        series.values[kept] = series.values[point];
        series.rows[kept++] = series.rows[point];
    }
    series.values.resize(kept);
    series.rows.resize(kept);
}

} // namespace

RawRun::SeriesId RawRun::seriesOf(std::string_view name) {
    if (const auto found = m_ids.find(name); found != m_ids.end())
        return found->second;
    m_series.push_back({std::string(name)});
    return m_ids.emplace(name, m_series.size() - 1).first->second;
}

void RawRun::addInnerRun(const std::string& label) {
    if (std::ranges::count(m_innerRuns, label) == 0)
        m_innerRuns.push_back(label);
}

void RawRun::warn(const std::string& file, const std::string& place, const std::string& cause) {
    const auto known = std::ranges::find_if(
        m_warnings, [&](const auto& warning) { return warning.first.file == file && warning.first.cause == cause; });
    if (known == m_warnings.end())
        m_warnings.emplace_back(Problem{file, place, cause}, 1);
    else
        ++known->second;
}

Runs RawRun::finish(const std::string& format, const ReadOptions& options) && {
    addEpochOffsets(m_stamps);
    const bool hasPlaces = std::ranges::any_of(m_stamps, hasPlace);
    const auto isKept = [&](const Stamp& stamp) {
        return (!hasPlaces || hasPlace(stamp)) && !(options.firstEpoch && stamp.epoch < *options.firstEpoch);
    };
    const bool keepsEveryRow = std::ranges::all_of(m_stamps, isKept);
    const auto stamps = std::make_shared<const std::vector<Stamp>>(std::move(m_stamps));
    std::vector<std::uint32_t> firstRows(m_series.size());
    parallelFor(m_series.size(), [&](std::size_t id) {
        Series& series = m_series[id];
        series.stamps = stamps;
        if (!keepsEveryRow)
            keepPoints(series, isKept);
        if (series.size() == 0)
            return;
        firstRows[id] = series.rows.front();
        series.axis = axisOf(series);
        if (!options.keepAll && series.axis != Axis::Index)
            applyRestarts(series, m_purges);
    });

    std::vector<std::size_t> order(m_series.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [this](std::size_t id) { return m_series[id].size() == 0; });
    std::ranges::stable_sort(order, {}, [&](std::size_t id) { return firstRows[id]; });
    Runs result;
    for (const std::string& label : m_innerRuns)
        result.runs.push_back({label, format});
    result.runs.push_back({"", format});
    std::vector<std::shared_ptr<Series>> finished;
    for (const std::size_t id : order) {
        Series& series = *finished.emplace_back(std::make_shared<Series>(std::move(m_series[id])));
        const std::size_t split = series.name.rfind(" - ");
        const auto inner = split == std::string::npos ? m_innerRuns.end()
                                                      : std::ranges::find(m_innerRuns, series.name.substr(0, split));
        if (inner != m_innerRuns.end())
            series.name.erase(0, split + 3);
        result.runs[inner - m_innerRuns.begin()].series.push_back(finished.back());
    }
    parallelFor(finished.size(), [&](std::size_t i) { analyse(*finished[i]); });
    std::erase_if(result.runs, [](const Run& run) { return run.series.empty(); });
    for (auto& [warning, count] : m_warnings) {
        warning.cause += count > 1 ? " (" + grouped(count) + " times, the first here)" : "";
        result.warnings.push_back(std::move(warning));
    }
    return result;
}

} // namespace ts::logs
