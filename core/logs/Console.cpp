// Console text, by the built-in grammar or by the user's patterns.
#include "core/base/Text.h"
#include "core/logs/ConsoleGrammar.h"
#include "core/logs/Numbers.h"
#include "core/logs/Readers.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace ts::logs {
namespace {

std::optional<ConsoleLine> matchOf(const Pattern& pattern, const std::string& line) {
    const re2::RE2& expression = pattern.compiled();
    std::vector<re2::StringPiece> groups(expression.NumberOfCapturingGroups() + 1);
    if (!expression.Match(line, 0, line.size(), re2::RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size())))
        return std::nullopt;
    ConsoleLine found;
    for (const auto& [group, name] : expression.CapturingGroupNames()) {
        const std::string_view text(groups[group].data(), groups[group].size());
        const std::optional<double> number = numberOf(trimmed(text));
        if (number && name != "step" && name != "epoch")
            found.metrics.push_back(
                {name, *number, text.size(), text.data() + text.size() == line.data() + line.size()});
        else if (number && std::isfinite(*number))
            (name == "step" ? found.step : found.epoch) = number;
    }
    return found;
}

class ConsoleReader final : public LineReader {
public:
    explicit ConsoleReader(std::vector<Pattern> patterns) : m_patterns(std::move(patterns)) {}

    void read(const Lines& lines, RawRun& run) override {
        lines.forEach([&](std::string_view raw, Index number) {
            const std::string line = withoutEscapes(raw);
            const Source source{line, number, lines.isUnfinished()};
            for (const Pattern& pattern : m_patterns)
                if (const std::optional<ConsoleLine> found = matchOf(pattern, line))
                    add(*found, {found->step.value_or(absent), found->epoch.value_or(absent)}, source, run);
            if (m_patterns.empty())
                addByGrammar(source, run);
        });
    }

private:
    struct Source {
        std::string_view text;
        Index number;
        bool isUnfinished;
    };

    void addByGrammar(const Source& source, RawRun& run) {
        const ConsoleLine line = parseConsoleLine(source.text);
        const auto isLoss = [](const ConsoleLine::Metric& metric) { return lowerCase(metric.name).ends_with("loss"); };
        if (line.step || line.epoch) {
            m_last = {line.step.value_or(m_last.step), line.epoch.value_or(m_last.epoch)};
            add(line, {line.step.value_or(absent), m_last.epoch}, source, run);
        } else if (std::ranges::any_of(line.metrics, isLoss)) {
            add(line, line.isValLoss && std::isnan(m_last.step) && std::isnan(m_last.epoch) ? Stamp{0} : m_last, source,
                run);
        }
    }

    void add(const ConsoleLine& line, Stamp stamp, const Source& source, RawRun& run) {
        stamp.time = firstDateIn(source.text).value_or(absent);
        run.startRow(stamp);
        for (const ConsoleLine::Metric& metric : line.metrics) {
            const RawRun::SeriesId series = run.seriesOf(metric.name);
            if (const std::size_t before = std::exchange(m_lengths[series], metric.length);
                source.isUnfinished && metric.endsLine && metric.length < before)
                run.warnAtLine(source.number,
                               "dropped the last value of '" + metric.name + "', which looks half-written");
            else
                run.add(series, metric.value);
        }
    }

    std::vector<Pattern> m_patterns;
    Stamp m_last;
    /// The characters of each series' last number.
    std::map<RawRun::SeriesId, std::size_t> m_lengths;
};

} // namespace

Pattern linePattern(std::string expression) {
    for (std::size_t at = 0; at < expression.size(); at += expression[at] == '\\' ? 2 : 1)
        if (expression.compare(at, 3, "(?<") == 0) // this RE2 knows only Python's spelling
            expression.insert(at + 2, "P");
    Pattern pattern(expression, "--pattern");
    if (std::ranges::all_of(pattern.compiled().NamedCapturingGroups(),
                            [](const auto& group) { return group.first == "step" || group.first == "epoch"; }))
        throw Error(
            {.place = "--pattern", .cause = "it has no group for a metric", .remedy = "name one, as in (?<loss>\\S+)"});
    return pattern;
}

std::unique_ptr<LineReader> consoleReader(const std::vector<Pattern>& patterns) {
    return std::make_unique<ConsoleReader>(patterns);
}

} // namespace ts::logs
