#include "core/logs/Restarts.h"

#include "core/logs/Analysis.h"

#include <algorithm>
#include <map>
#include <utility>

namespace ts::logs {
namespace {

using Points = std::vector<std::uint32_t>;

Series partOf(const Series& series, std::span<const std::uint32_t> points) {
    Series part{.name = series.name, .stamps = series.stamps, .axis = series.axis};
    part.values.reserve(points.size());
    part.rows.reserve(points.size());
    for (const std::uint32_t point : points) {
        part.values.push_back(series.values[point]);
        part.rows.push_back(series.rows[point]);
    }
    return part;
}

class RestartFinder {
public:
    RestartFinder(const Series& series, const Origins& origins, Writers writers)
        : m_series(series), m_origins(origins), m_areFiles(writers == Writers::Files) {
        for (std::size_t point = 0; point < series.size() && m_areFiles; ++point)
            m_writers[origins[series.rows[point]].writer].lastTime = series.stamp(point).time;
    }

    void add(std::uint32_t point, bool mayRestart) {
        Writer& writer = writerAt(m_origins[m_series.rows[point]].writer, m_series.stamp(point).time);
        if (mayRestart && !writer.kept.empty() && m_series.x(point) < m_series.x(writer.kept.back()))
            dropFrom(writer, m_series.x(point));
        writer.kept.push_back(point);
    }

    void purge(const Purge& purge) { dropFrom(writerAt(purge.writer, purge.stamp.time), purge.stamp.step); }

    Series result() && {
        Points kept;
        Index writers = 0;
        for (const auto& [id, writer] : m_writers) {
            kept.insert(kept.end(), writer.kept.begin(), writer.kept.end());
            writers += writer.kept.empty() ? 0 : 1;
        }
        if (writers > 1)
            sortByX(kept);
        Series series = partOf(m_series, kept);
        series.dropped = static_cast<Index>(m_series.size() - kept.size());
        series.events = std::move(m_events);
        for (Event& event : series.events) {
            const auto next =
                std::ranges::partition_point(kept, [&](std::uint32_t point) { return m_series.x(point) < event.x; });
            event.point = std::min<std::size_t>(next - kept.begin(), kept.size() - 1);
        }
        return series;
    }

private:
    using EventKey = std::pair<Event::Kind, double>;

    struct Writer {
        Points kept;
        double lastTime = absent;
        bool hasBegun = false;
        std::map<EventKey, std::size_t> eventCounts;
    };

    void sortByX(Points& points) const {
        std::ranges::stable_sort(points, {}, [this](std::uint32_t point) { return m_series.x(point); });
    }

    /// A file that begins takes over the points of those that have ended.
    Writer& writerAt(std::uint32_t id, double time) {
        Writer& writer = m_writers[id];
        if (!m_areFiles || std::exchange(writer.hasBegun, true))
            return writer;
        for (auto& [otherId, other] : m_writers) {
            if (otherId == id || !other.hasBegun || other.lastTime > time)
                continue;
            if (writer.kept.empty()) {
                writer.kept.swap(other.kept);
            } else if (!other.kept.empty()) {
                std::ranges::copy(std::exchange(other.kept, {}), std::back_inserter(writer.kept));
                sortByX(writer.kept);
            }
            for (const auto& [key, count] : std::exchange(other.eventCounts, {}))
                writer.eventCounts[key] = std::max(writer.eventCounts[key], count);
        }
        return writer;
    }

    void dropFrom(Writer& writer, double x) {
        constexpr std::size_t context = 100; // what a spike is judged by, with room for values that are not finite
        std::size_t kept = writer.kept.size();
        while (kept > 0 && m_series.x(writer.kept[kept - 1]) >= x)
            --kept;
        if (kept == writer.kept.size())
            return;
        note(writer, {.x = x, .count = static_cast<Index>(writer.kept.size() - kept)});
        const std::size_t first = std::min(kept, context);
        const Series ending = partOf(m_series, std::span(writer.kept).subspan(kept - first));
        for (Event& event : eventsOf(ending, first)) {
            event.dropped = ending.stamp(event.point);
            note(writer, event);
        }
        writer.kept.resize(kept);
    }

    /// What happens to several ranks alike is one event.
    void note(Writer& writer, const Event& event) {
        const EventKey key(event.kind, event.x);
        std::vector<std::size_t>& known = m_eventsAt[key];
        if (const std::size_t nth = writer.eventCounts[key]++; nth >= known.size()) {
            known.push_back(m_events.size());
            m_events.push_back(event);
        } else if (event.kind == Event::Kind::Restart) {
            m_events[known[nth]].count += event.count;
        }
    }

    const Series& m_series;
    const Origins& m_origins;
    bool m_areFiles;
    std::map<std::uint32_t, Writer> m_writers;
    std::vector<Event> m_events;
    std::map<EventKey, std::vector<std::size_t>> m_eventsAt;
};

} // namespace

void applyRestarts(Series& series, const Origins& origins, Writers writers, std::span<const Purge> purges) {
    // From here on all points share one x: a test of the best checkpoint, which supersedes nothing.
    std::size_t finalTest = series.size() - 1;
    while (finalTest > 0 && series.x(finalTest - 1) == series.x(finalTest))
        --finalTest;
    std::size_t inOrder = 1;
    while (inOrder < series.size() && series.x(inOrder - 1) <= series.x(inOrder))
        ++inOrder;
    if (inOrder == series.size() && purges.empty())
        return;

    RestartFinder finder(series, origins, writers);
    for (std::uint32_t point = 0; point < series.size(); ++point) {
        for (; !purges.empty() && purges.front().rows <= series.rows[point]; purges = purges.subspan(1))
            finder.purge(purges.front());
        finder.add(point, point < finalTest);
    }
    for (const Purge& purge : purges)
        finder.purge(purge);
    // An empty series is not shown, and would take its NaN with it.
    if (Series result = std::move(finder).result(); result.size() > 0 || !result.hasNonFinite())
        series = std::move(result);
}

} // namespace ts::logs
