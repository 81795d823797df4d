#include "core/logs/ConsoleText.h"

#include "core/logs/Numbers.h"
#include "core/logs/Scanning.h"

#include <cmath>

namespace ts::logs {
namespace {

/// "120", or "1.20k" if the bar scales its units.
std::optional<double> barCountOf(std::string_view text) {
    const double unit = text.ends_with('k') ? 1e3 : text.ends_with('M') ? 1e6 : 1;
    const std::optional<double> count =
        isDigit(charAt(text, 0)) ? parseNumber<double>(text.substr(0, text.size() - (unit > 1 ? 1 : 0))) : std::nullopt;
    return count ? std::optional(std::round(*count * unit)) : std::nullopt;
}

std::size_t startOfCount(std::string_view line, std::size_t start) {
    while (start > 0 && isDigit(line[start - 1]))
        --start;
    return start;
}

/// The part in brackets: the times, mostly the rate, and then the postfix.
void readStatus(std::string_view status, ProgressBar& bar) {
    std::size_t end = 0;
    for (int open = 1; end < status.size() && (open += status[end] == '[' ? 1 : status[end] == ']' ? -1 : 0) > 0;)
        ++end;
    bar.isClosed = end < status.size();
    bar.rest = status.substr(std::min(end + 1, status.size()));
    status = status.substr(0, end);
    for (int field = 0; field < 2 && status.substr(0, status.find(", ")).find('=') == npos; ++field) {
        const std::size_t comma = status.find(", ");
        status = comma == npos ? std::string_view() : status.substr(comma + 2);
    }
    bar.postfix = status;
}

} // namespace

std::string withoutEscapes(std::string_view line) {
    if (line.find('\x1b') == npos && line.find('\b') == npos && line.find('\xA0') == npos)
        return std::string(line);
    std::string text;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '\x1b' && charAt(line, at + 1) == '[')
            at = std::find_if(line.begin() + at + 2, line.end(), isLetter) - line.begin();
        else if (line[at] != '\b')
            text += line[at];
        if (constexpr std::string_view noBreakSpace = "\u00A0"; text.ends_with(noBreakSpace))
            text.replace(text.size() - noBreakSpace.size(), noBreakSpace.size(), " ");
    }
    return text;
}

std::string unwrapped(std::string_view line) {
    const bool mayHaveObjects = line.find('(') != npos;
    if (!mayHaveObjects && line.find('\'') == npos && line.find('"') == npos)
        return std::string(line);
    std::string text;
    text.reserve(line.size());
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        const bool isInWord = isLetter(charAt(line, at - 1)) || isDigit(charAt(line, at - 1));
        if (const auto printed = mayHaveObjects && !isInWord && isOneOf(c, "tnamADT<") ? printedAtStart(line.substr(at))
                                                                                       : std::nullopt) {
            text.append(text.empty() || isOneOf(text.back(), " :=[") ? "" : " ").append(printed->value);
            text += printed->value.ends_with('.') ? "0" : "";
            at += printed->length - 1;
        } else if (c != '"' && (c != '\'' || (isInWord && line.substr(at).starts_with("'s ")))) {
            text += c;
        }
    }
    return text;
}

bool showsNan(std::string_view line) {
    for (const std::string_view spelling : {"nan", "NaN", "NAN"}) {
        for (std::size_t at = line.find(spelling); at != npos; at = line.find(spelling, at + 1)) {
            const char before = charAt(line, at - 1);
            const char next = charAt(line, skipping(" ", line, at + spelling.size()));
            if ((!isLetter(before) || line.substr(0, at).ends_with("#Q")) && before != '_' &&
                (next == '\0' || isOneOf(next, ",;|()]}>\t")))
                return true;
        }
    }
    return false;
}

std::optional<ProgressBar> progressBarIn(std::string_view line) {
    const std::string_view head = line.substr(0, 1000);
    ProgressBar bar;
    std::size_t status = 0;
    if (const std::size_t percent = head.find("%|"); percent != npos && startOfCount(line, percent) < percent &&
                                                     !isOneOf(charAt(line, startOfCount(line, percent) - 1), ".=")) {
        const std::size_t barEnd = line.find('|', percent + 2);
        const std::string_view drawn = line.substr(percent + 2, barEnd - percent - 2);
        if (std::ranges::any_of(drawn, isLetter))
            return std::nullopt;
        bar.description = line.substr(0, startOfCount(line, percent));
        status = barEnd == npos ? npos : line.find(" [", barEnd);
        if (status == npos)
            return bar;
        const std::vector<std::string_view> counts = split(trimmed(line.substr(barEnd + 1, status - barEnd - 1)), "/");
        bar.count = barCountOf(counts.front());
        bar.total = barCountOf(counts.back()).value_or(0);
    } else if (status = head.find("it ["); status != npos && startOfCount(line, status) < status) { // it has no total
        const std::size_t start = startOfCount(line, status);
        bar.description = line.substr(0, start);
        bar.count = barCountOf(line.substr(start, status - start));
        status += 2;
    } else {
        return std::nullopt;
    }
    readStatus(line.substr(status + 2), bar);
    return bar;
}

} // namespace ts::logs
