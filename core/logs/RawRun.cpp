#include "core/logs/RawRun.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/logs/Analysis.h"
#include "core/logs/Names.h"
#include "core/logs/Steps.h"
#include "core/tables/Table.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace ts::logs {
namespace {

/// Returns the values that it has dropped.
template <class Drops> std::vector<double> dropPoints(Series& series, const std::vector<Stamp>& stamps, Drops drops) {
    std::vector<double> dropped;
    std::size_t kept = 0;
    for (std::size_t point = 0; point < series.size(); ++point) {
        if (drops(stamps[series.rows[point]])) {
            dropped.push_back(series.values[point]);
        } else {
            series.values[kept] = series.values[point];
            series.rows[kept++] = series.rows[point];
        }
    }
    series.values.resize(kept);
    series.rows.resize(kept);
    return dropped;
}

bool areFinite(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

bool differ(const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

/// Whether values come back as the training goes on, which a setting that is printed at each start hardly does.
bool recurs(const Series& series, const std::vector<Stamp>& stamps) {
    Index places = 0;
    double last = absent;
    for (const std::uint32_t row : series.rows) {
        const double place = std::isnan(stamps[row].step) ? stamps[row].epoch : stamps[row].step;
        places += !std::isnan(place) && std::exchange(last, place) != place ? 1 : 0;
    }
    return places >= (differ(series.values) ? 2 : 4);
}

Axis axisOf(const Series& series) {
    const auto allHave = [&](double Stamp::* part) {
        return std::ranges::none_of(series.rows,
                                    [&](std::uint32_t row) { return std::isnan((*series.stamps)[row].*part); });
    };
    return allHave(&Stamp::step) ? Axis::Step : allHave(&Stamp::epoch) ? Axis::Epoch : Axis::Index;
}

} // namespace

RawRun::SeriesId RawRun::seriesOf(std::string_view name) {
    if (const auto found = m_ids.find(name); found != m_ids.end())
        return found->second;
    m_series.push_back({std::string(name)});
    m_blanks.emplace_back();
    m_trust.push_back(Trust::Full);
    return m_ids.emplace(name, m_series.size() - 1).first->second;
}

void RawRun::addInnerRun(const std::string& label) {
    if (std::ranges::count(m_innerRuns, label) == 0)
        m_innerRuns.push_back(label);
}

void RawRun::expect(double factor) {
    const auto enlarge = [factor](auto& items) {
        items.reserve(static_cast<std::size_t>(factor * static_cast<double>(items.size())));
    };
    enlarge(m_stamps);
    for (Series& series : m_series) {
        enlarge(series.values);
        enlarge(series.rows);
    }
}

void RawRun::keepRow() {
    m_origins.set(m_stamps.size(), m_nextRow->second);
    m_stamps.push_back(m_nextRow->first);
    m_nextRow.reset();
}

std::size_t RawRun::innerRunOf(const Series& series) const {
    const std::size_t split = series.name.rfind(" - ");
    return split == std::string::npos
               ? m_innerRuns.size()
               : std::ranges::find(m_innerRuns, series.name.substr(0, split)) - m_innerRuns.begin();
}

void RawRun::warn(const Problem& problem, Index times) {
    const auto known = std::ranges::find_if(m_warnings, [&](const auto& warning) {
        return warning.first.file == problem.file && warning.first.cause == problem.cause;
    });
    if (known == m_warnings.end())
        m_warnings.emplace_back(problem, times);
    else
        known->second += times;
}

void RawRun::settleBlanks() {
    std::vector<std::size_t> innerRuns;
    for (std::size_t id = 0; id < m_series.size(); ++id) {
        const Series& series = m_series[id];
        if (m_innerRuns.size() > 1) {
            innerRuns.push_back(innerRunOf(series));
            continue;
        }
        const auto& blanks = m_blanks[id].stretches();
        const bool isNorm = !blanks.empty() && isGradientNormName(series.name);
        if (series.size() == 0 && m_blanks[id].count() > 1 &&
            (isNorm || (isLossName(series.name) && !isEvaluation(phaseOfName(series.name)))))
            warn(m_file, {}, "every value of '" + series.name + "' is missing, which is how some writers save NaN");
        // Under a loss scale the first gradients overflow.
        else if (isNorm && std::cmp_greater(series.size(), m_blanks[id].count()) &&
                 blanks.front().second == series.rows.front())
            warn(m_file, {},
                 "'" + series.name + "' is missing in the first " +
                     counted(blanks.front().second - blanks.front().first, "row") +
                     ", which is how some writers save NaN");
    }
    fillMissingValues(m_series, m_blanks, m_stamps, innerRuns);
}

void RawRun::dropUntrusted(Trust trust) {
    const auto isNan = [](double value) { return std::isnan(value); };
    for (std::size_t id = 0; id < m_series.size(); ++id)
        if (Series& series = m_series[id];
            m_trust[id] == trust &&
            (trust == Trust::None || (!recurs(series, m_stamps) && std::ranges::none_of(series.values, isNan))))
            series = {series.name};
}

void RawRun::dropUnwanted(const ReadOptions& options) {
    const bool someLackPlaces =
        !std::ranges::all_of(m_stamps, &Stamp::hasPlace) && std::ranges::any_of(m_stamps, &Stamp::hasPlace);
    for (Series& series : m_series) {
        if (options.firstEpoch && !areFinite(dropPoints(series, m_stamps, [&](const Stamp& stamp) {
                return stamp.epoch < *options.firstEpoch;
            })))
            warn(m_file, {}, "--first-epoch leaves out a value of '" + series.name + "' that is not finite");
        if (!someLackPlaces)
            continue;
        // A number that never changes is a setting.
        if (const std::vector<double> dropped = dropPoints(series, m_stamps, std::not_fn(&Stamp::hasPlace));
            differ(dropped) || !areFinite(dropped) ||
            (!dropped.empty() && series.size() > 0 && isLossName(series.name)))
            warn(m_file, {},
                 "skipped " + counted(std::ssize(dropped), "value") + " of '" + series.name +
                     "' with no step or epoch" + (areFinite(dropped) ? "" : ", and not all are finite"));
    }
}

Runs RawRun::finish(const std::string& format, const ReadOptions& options) && {
    settleBlanks();
    dropUntrusted(Trust::None);
    findTrueSteps(m_stamps, m_origins, m_series);
    dropUntrusted(Trust::IfItRecurs);
    dropUnwanted(options);
    const auto stamps = std::make_shared<const std::vector<Stamp>>(std::move(m_stamps));
    std::vector<std::uint32_t> firstRows(m_series.size());
    parallelFor(m_series.size(), [&](std::size_t id) {
        Series& series = m_series[id];
        series.stamps = stamps;
        if (series.size() == 0)
            return;
        firstRows[id] = series.rows.front();
        series.axis = axisOf(series);
        if (!options.keepAll && series.axis != Axis::Index)
            applyRestarts(series, m_origins,
                          format == "tensorboard" || format == "visualdl" ? Writers::Files : Writers::Ranks, m_purges);
    });

    std::vector<std::size_t> order = allRows(m_series.size());
    std::erase_if(order, [this](std::size_t id) { return m_series[id].size() == 0; });
    std::ranges::stable_sort(order, {}, [&](std::size_t id) { return firstRows[id]; });
    Runs result;
    for (const std::string& label : m_innerRuns)
        result.runs.push_back({label, format});
    result.runs.push_back({"", format});
    std::vector<std::shared_ptr<Series>> finished;
    for (const std::size_t id : order) {
        Series& series = *finished.emplace_back(std::make_shared<Series>(std::move(m_series[id])));
        const std::size_t inner = innerRunOf(series);
        if (inner < m_innerRuns.size())
            series.name.erase(0, m_innerRuns[inner].size() + 3);
        result.runs[inner].series.push_back(finished.back());
        result.runs[inner].isInDoubt = !m_warnings.empty();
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
