// Console text, by the built-in grammar or by the user's patterns.
#include "core/base/Text.h"
#include "core/logs/ConsoleGrammar.h"
#include "core/logs/ConsoleRows.h"
#include "core/logs/ConsoleTable.h"
#include "core/logs/ConsoleText.h"
#include "core/logs/Numbers.h"
#include "core/logs/Readers.h"
#include "core/logs/UnreadLines.h"
#include "core/text/Unicode.h"

#include <re2/re2.h>

#include <algorithm>

namespace ts::logs {
namespace {

std::optional<ConsoleLine> matchOf(const Pattern& pattern, const std::string& line, Index lineNumber, RawRun& run) {
    const re2::RE2& expression = pattern.compiled();
    std::vector<re2::StringPiece> groups(expression.NumberOfCapturingGroups() + 1);
    if (!expression.Match(line, 0, line.size(), re2::RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size())))
        return std::nullopt;
    ConsoleLine found;
    for (const auto& [group, name] : expression.CapturingGroupNames()) {
        const std::string_view text(groups[group].data(), groups[group].size());
        const CellNumber cell(trimmed(text));
        const std::optional<double> number = cell.withPoint ? cell.withPoint : cell.withComma;
        if (!number && !marksABlank(trimmed(text)))
            run.warnAtLine(lineNumber, "a value of '" + name + "' was skipped, as it is not a plain number");
        else if (number && name != "step" && name != "epoch")
            found.metrics.push_back({.name = name,
                                     .value = *number,
                                     .length = text.size(),
                                     .endsLine = text.data() + text.size() == line.data() + line.size()});
        else if (number && std::isfinite(*number) && name == "step")
            found.count(*number, Counter::Step, 0);
        else if (number && std::isfinite(*number))
            found.epoch = number;
    }
    if (!found.metrics.empty())
        found.rank = parseConsoleLine(line.substr(0, groups[0].data() - line.data())).rank;
    return found;
}

class ConsoleReader final : public LineReader {
public:
    explicit ConsoleReader(std::vector<Pattern> patterns) : m_patterns(std::move(patterns)) {}

    void read(const Lines& lines, RawRun& run) override {
        lines.forEach([&](std::string_view raw, Index number) {
            const std::string line = withoutEscapes(raw);
            const ConsoleRows::Source source{.number = number,
                                             .time = firstDateIn(line).value_or(absent),
                                             .isUnfinished = lines.isUnfinished(),
                                             .isTrusted = !m_patterns.empty()};
            for (const Pattern& pattern : m_patterns)
                if (std::optional<ConsoleLine> found = matchOf(pattern, line, number, run))
                    m_rows.add(std::move(*found), source, run);
            if (m_patterns.empty())
                addByGrammar(line, source, run);
        });
    }

    void finish(RawRun& run) const override { m_unread.warn(run); }

private:
    void addByGrammar(std::string_view text, const ConsoleRows::Source& source, RawRun& run) {
        for (std::optional<ProgressBar> bar; (bar = progressBarIn(text)); text = bar->rest)
            addBar(*bar, source, run);
        if (trimmed(text).empty() || add(lineOf(text), text, source, run))
            return;
        if (const std::size_t error = text.find("Error:");
            error != std::string_view::npos &&
            lowerCase(text.substr(error)).append(" ").find(" nan ") != std::string::npos)
            run.warnAtLine(source.number,
                           "an error speaks of NaN: " + std::string(firstCharacters(trimmed(text), 120)));
        m_table.tryHeader(text);
        m_unread.add(text, source.number, run.file());
    }

    bool add(ConsoleLine line, std::string_view text, const ConsoleRows::Source& source, RawRun& run) {
        const auto isNan = [](double value) { return std::isnan(value); };
        const bool hasNan = std::ranges::any_of(line.metrics, [&](const ConsoleLine::Metric& metric) {
            return isNan(metric.value) || std::ranges::any_of(metric.others, isNan);
        });
        const bool gaveValue = m_rows.add(std::move(line), source, run);
        if (gaveValue && !hasNan && showsNan(text))
            run.warnAtLine(source.number, "a NaN belongs to no metric that could be named; --pattern can read it");
        return gaveValue;
    }

    ConsoleLine lineOf(std::string_view text) const {
        std::optional<ConsoleLine> row = m_table.rowOf(text);
        return row ? std::move(*row) : parseConsoleLine(text);
    }

    void addBar(const ProgressBar& bar, ConsoleRows::Source source, RawRun& run) {
        const std::string text =
            std::string(bar.description).append(bar.postfix.empty() ? "" : ", ").append(bar.postfix);
        ConsoleLine line = lineOf(text);
        const auto isMetric = [&bar](const ConsoleLine::Metric& metric) {
            return isScoreName(metric.name) || (metric.isReal && !bar.postfix.empty());
        };
        if (std::ranges::none_of(line.metrics, isMetric)) // a bar of downloads, say
            line.metrics.clear();
        else if (bar.count)
            line.count(*bar.count, Counter::Bar, bar.total);
        source.isBar = true;
        source.isUnfinished = source.isUnfinished && !bar.isClosed;
        if (!add(std::move(line), text, source, run))
            m_table.tryHeader(bar.description);
    }

    std::vector<Pattern> m_patterns;
    ConsoleTable m_table;
    ConsoleRows m_rows;
    UnreadLines m_unread;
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
