#include "app/gui/tensorview/StatsCard.h"

namespace ts::gui {
namespace {

struct Statistic {
    const char* name;
    std::optional<double> (*value)(const Stats&);
    bool isCount = false;
    bool isAlarm = false;
};

using Value = std::optional<double>;

constexpr std::array<Statistic, 7> statistics{{
    {"min", [](const Stats& s) { return s.min(); }},
    {"max", [](const Stats& s) { return s.max(); }},
    {"mean", [](const Stats& s) { return s.mean(); }},
    {"std", [](const Stats& s) { return s.deviation(); }},
    {"zeros", [](const Stats& s) { return Value(s.zeros); }, true},
    {"NaN", [](const Stats& s) { return Value(s.nan); }, true, true},
    {"Inf", [](const Stats& s) { return Value(s.inf()); }, true, true},
}};

} // namespace

void StatsCard::setEntries(std::vector<Entry> entries) {
    m_entries = std::move(entries);
    std::vector<Line> lines(1);
    for (const Entry& entry : m_entries)
        lines[0].figures.push_back({entry.name, entry.name, entry.pen});
    for (const Statistic& statistic : statistics) {
        lines.push_back({statistic.name});
        for (const Entry& entry : m_entries) {
            const Value value = statistic.value(entry.stats);
            const bool inFull = statistic.isCount && *value < 1e7;
            lines.back().figures.push_back({!value   ? "–"
                                            : inFull ? groupedNumber(static_cast<Index>(*value))
                                                     : shortNumber(*value),
                                            !value              ? ""
                                            : statistic.isCount ? QString::number(static_cast<Index>(*value))
                                                                : exactNumber(*value),
                                            statistic.isAlarm && value > 0 ? &Ink::bad : &Ink::text});
        }
    }
    setLines(std::move(lines));
}

} // namespace ts::gui
