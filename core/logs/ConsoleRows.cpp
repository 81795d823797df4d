#include "core/logs/ConsoleRows.h"

#include "core/base/Text.h"

#include <algorithm>

namespace ts::logs {
namespace {

using Metric = ConsoleLine::Metric;
using Trust = RawRun::Trust;

bool isScore(const Metric& metric) {
    return metric.isReal && isScoreName(metric.name);
}

bool isHistory(const ConsoleLine& line) {
    return line.isDict && !line.step && !line.epoch && std::ranges::any_of(line.metrics, [](const Metric& metric) {
               return !metric.others.empty() && isLossName(metric.name);
           });
}

/// The count of an evaluation's batches says nothing of the training's step.
bool hasTrainingStep(const ConsoleLine& line) {
    return line.step && (!isEvaluation(line.phase) || line.counter >= Counter::Step);
}

void addPrefix(Metric& metric, Phase otherwise) {
    const Phase phase = metric.phase == Phase::Unsaid ? otherwise : metric.phase;
    if (isEvaluation(phase) && phaseOfName(metric.name) == Phase::Unsaid)
        metric.name.insert(0, phase == Phase::Test ? "test/" : "val/");
}

} // namespace

bool ConsoleRows::add(ConsoleLine line, const Source& source, RawRun& run) {
    settleCounts(line);
    const std::uint32_t writer = writerOf(line.rank);
    if (isHistory(line)) {
        addHistory(line, run);
        return true;
    }
    std::vector<Trust> trust;
    keepCredible(line, source, trust);
    const bool hasOwnPlace = line.step || line.epoch;
    const Place& place = placeAfter(line, writer, !line.metrics.empty());
    if (line.metrics.empty())
        return false;

    std::vector<RawRun::SeriesId> ids;
    for (Metric& metric : line.metrics) {
        addPrefix(metric, place.phase);
        ids.push_back(run.seriesOf(metric.name));
    }
    Stamp stamp{absent, place.epoch, source.time};
    Origin origin{writer, Counter::Borrowed};
    if (hasTrainingStep(line))
        std::tie(stamp.step, origin) = std::pair(*line.step, Origin{writer, line.counter, line.total});
    else if (!hasOwnPlace && place.heading)
        std::tie(stamp.step, origin) = *place.heading;
    else if (!line.step && line.epoch && std::ranges::none_of(ids, [this](auto id) { return knownOf(id).hasSteps; }))
        origin = {writer};
    if (origin.counter == Counter::Bar && !line.epoch) {
        // A bar that is made anew for each pass over the data has nearly reached its end when it starts over.
        Passes& passes = m_passes[{writer, line.total}];
        passes.offset +=
            stamp.step < passes.count && passes.count >= 0.9 * line.total ? std::max(line.total, passes.count) : 0;
        passes.count = stamp.step;
        stamp.step += passes.offset;
    }
    run.startRow(stamp, origin);
    for (std::size_t at = 0; at < ids.size(); ++at) {
        const Metric& metric = line.metrics[at];
        const auto addTo = [&](RawRun::SeriesId series, const Metric& value) {
            Known& known = knownOf(series);
            run.setTrust(series, known.trust = std::max(known.trust, trust[at]));
            known.hasSteps = known.hasSteps || !std::isnan(stamp.step);
            addValue(series, value, stamp, source, run);
        };
        addTo(ids[at], metric);
        for (std::size_t other = 0; other < metric.others.size(); ++other)
            if (metric.others[other] != metric.value) // mostly the same rate for each group of parameters
                addTo(run.seriesOf(metric.name + "/" + std::to_string(other + 1)), {.value = metric.others[other]});
    }
    if (line.hasDecimalComma)
        run.warnAtLine(
            source.number,
            "a comma was read as a decimal mark, though in a number such as 1,234 it is read as grouping thousands");
    const bool gaveValue = std::ranges::any_of(trust, [](Trust each) { return each != Trust::None; });
    m_sawValue = m_sawValue || gaveValue;
    return gaveValue;
}

/// A count with no name is the step only where the log has no better one.
void ConsoleRows::settleCounts(ConsoleLine& line) {
    if (line.counter == Counter::Unnamed && !isEvaluation(line.phase) &&
        (m_sawNamedStep || std::ranges::none_of(line.metrics, isScore)))
        std::tie(line.step, line.counter) = std::pair(std::nullopt, Counter::Borrowed);
    const bool isNamed = line.epoch || line.counter > Counter::Bar;
    if (line.label && (isNamed || line.step || m_sawNamedPlace))
        line.rank =
            !line.rank && (isNamed || line.step || m_places.contains(writerOf(line.label))) ? line.label : line.rank;
    else if (line.label && std::ranges::any_of(line.metrics, &Metric::isReal))
        line.count(*line.label, Counter::Unnamed, 0);
    if (!line.metrics.empty() || line.epoch) {
        m_sawNamedPlace = m_sawNamedPlace || isNamed;
        m_sawNamedStep = m_sawNamedStep || (line.counter > Counter::Bar && hasTrainingStep(line));
    }
}

/// Drops the numbers that are no metrics, and says how sure each of the others is.
void ConsoleRows::keepCredible(ConsoleLine& line, const Source& source, std::vector<Trust>& trust) const {
    const auto endsInLoss = [](const Metric& metric) { return lowerCase(metric.name).ends_with("loss"); };
    const auto isLoss = [&](const Metric& metric) {
        return (metric.isReal || metric.isExplicit) && endsInLoss(metric);
    };
    const bool isPlaced = line.step || line.epoch || source.isTrusted || std::ranges::any_of(line.metrics, isLoss);
    const bool hasReal = std::ranges::any_of(line.metrics, &Metric::isReal);
    const auto place = m_places.find(0);
    const bool isUnderHeading = place != m_places.end() && place->second.heading;
    const bool hasBegun = m_sawValue || m_sawPlace;
    const bool hasScore = !isPlaced && std::ranges::any_of(line.metrics, isScore);
    const auto trustOf = [&](const Metric& metric) -> std::optional<Trust> {
        if (isPlaced && (metric.isExplicit || metric.isReal))
            return Trust::Full;
        if (isPlaced) // "lr 0" counts if there is an "lr 0.001" somewhere
            return line.step && endsInLoss(metric) ? Trust::Full : Trust::None;
        if (hasScore && isScore(metric) &&
            (hasBegun || isEvaluation(line.phase) || isEvaluation(phaseOfName(metric.name))))
            return Trust::Full;
        // Before the training begins, such lines are settings.
        if (hasBegun && (metric.isExplicit ? hasReal || isUnderHeading : metric.isReal && hasScore))
            return m_sawValue || isUnderHeading ? std::optional(Trust::IfItRecurs) : std::nullopt;
        return std::nullopt;
    };
    std::size_t kept = 0;
    for (std::size_t at = 0; at < line.metrics.size(); ++at) {
        if (const std::optional<Trust> found = trustOf(line.metrics[at])) {
            trust.push_back(*found);
            std::swap(line.metrics[kept++], line.metrics[at]);
        }
    }
    line.metrics.resize(std::ranges::count(trust, Trust::None) == std::ssize(trust) && !line.step ? 0 : kept);
}

ConsoleRows::Place& ConsoleRows::placeAfter(const ConsoleLine& line, std::uint32_t writer, bool hasValues) {
    Place& place = m_places[writer];
    ++m_lines;
    if (m_shared.epochAge > place.epochAge)
        std::tie(place.epoch, place.epochAge) = std::pair(m_shared.epoch, m_shared.epochAge);
    if (!line.step && !line.epoch) {
        if (m_sawPlace && place.hasValues && !hasValues && line.phase != Phase::Unsaid) // "Validating..."
            place.phase = line.phase;
        place.hasValues = place.hasValues || hasValues;
        return place;
    }
    m_sawPlace = true;
    place.phase = line.phase;
    place.hasValues = hasValues;
    if (line.epoch) {
        if (*line.epoch != place.epoch)
            place.heading.reset();
        std::tie(place.epoch, place.epochAge) = std::pair(*line.epoch, m_lines);
        if (writer == 0)
            m_shared = place;
    }
    if (hasTrainingStep(line) && !(isEvaluation(line.phase) && line.total > 0))
        place.heading =
            hasValues ? std::nullopt : std::optional(std::pair(*line.step, Origin{writer, line.counter, line.total}));
    m_places[0] = place;
    return place;
}

/// Keras' lists have a value for each epoch. A second history goes on from the first.
void ConsoleRows::addHistory(const ConsoleLine& line, RawRun& run) {
    for (const Metric& metric : line.metrics) {
        RawRun::SeriesId series = run.seriesOf(metric.name);
        if (knownOf(series).trust != Trust::None) // the lines of the epochs were logged too
            series = run.seriesOf("history/" + metric.name);
        for (std::size_t at = 0; at <= metric.others.size(); ++at) {
            run.startRow({.epoch = ++knownOf(series).historyEpochs});
            run.add(series, at == 0 ? metric.value : metric.others[at - 1]);
        }
    }
}

void ConsoleRows::addValue(RawRun::SeriesId series, const Metric& metric, const Stamp& stamp, const Source& source,
                           RawRun& run) {
    Known& known = knownOf(series);
    if (const std::size_t before = std::exchange(known.length, metric.length);
        source.isUnfinished && metric.endsLine && metric.length < before && std::isfinite(metric.value))
        return run.warnAtLine(source.number,
                              "dropped the last value of '" + metric.name + "', which looks half-written");
    if (!source.isBar || isMissing(metric.value)) {
        known.barPoint.reset();
        return run.add(series, metric.value);
    }
    // A bar shows the old value until it is given a new one, even when it has been set back to 0.
    const auto isSame = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    const auto& last = known.barPoint;
    const bool isRepeat = last && isSame(last->second, metric.value);
    const bool isRedrawn = last && last->first.step == stamp.step && isSame(last->first.epoch, stamp.epoch);
    if (isRepeat && (isRedrawn || stamp.step == 0 || isEvaluation(phaseOfName(metric.name))))
        return;
    isRedrawn&& known.isBarRepeat ? run.replaceLast(series, metric.value) : run.add(series, metric.value);
    known.barPoint = {stamp, metric.value};
    known.isBarRepeat = isRepeat;
}

ConsoleRows::Known& ConsoleRows::knownOf(RawRun::SeriesId series) {
    m_known.resize(std::max<std::size_t>(m_known.size(), series + 1));
    return m_known[series];
}

} // namespace ts::logs
