#include "core/logs/ConsoleGrammar.h"

#include "core/base/Text.h"
#include "core/logs/Numbers.h"

#include <algorithm>
#include <cmath>

namespace ts::logs {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool isOneOf(char c, std::string_view characters) {
    return characters.find(c) != npos;
}
char charAt(std::string_view text, std::size_t at) {
    return at < text.size() ? text[at] : '\0';
}
std::size_t skipping(std::string_view characters, std::string_view text, std::size_t at) {
    return std::min(text.find_first_not_of(characters, at), text.size());
}
std::size_t pastDigits(std::string_view text, std::size_t at) {
    return skipping("0123456789", text, at);
}
std::string_view lessFinalSpaces(std::string_view text) {
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Less a progress bar before a Python dict, quotes, and the wrappers that PyTorch and NumPy print.
std::string unwrapped(std::string_view line) {
    if (const std::size_t dict = line.find("{'"); dict != npos)
        line.remove_prefix(dict);
    std::string text;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const std::string_view rest = line.substr(at);
        if (rest.starts_with("tensor("))
            at += 6;
        else if (rest.starts_with("np.float") && charAt(rest, pastDigits(rest, 8)) == '(')
            at += pastDigits(rest, 8);
        else if (line[at] != '\'' && line[at] != '"')
            text += line[at];
    }
    return text;
}

/// The end of the number that starts at `start`, which is `start` if there is none.
std::size_t pastNumber(std::string_view text, std::size_t start) {
    const std::size_t first = start + (isOneOf(text[start], "+-") ? 1 : 0);
    if (!isDigit(charAt(text, first))) {
        std::size_t end = first;
        while (end < first + 9 &&
               (isLetter(charAt(text, end)) || isDigit(charAt(text, end)) || charAt(text, end) == '_'))
            ++end;
        const std::string word = end - first == 3 || end - first == 8 ? lowerCase(text.substr(first, end - first)) : "";
        return (word == "nan" || word == "inf" || word == "infinity") && !text.substr(0, start).ends_with("of ")
                   ? end
                   : start;
    }
    std::size_t end = pastDigits(text, first);
    for (const bool mayGroup = end - first <= 3;
         mayGroup && charAt(text, end) == ',' && pastDigits(text, end + 1) == end + 4;)
        end += 4;
    const auto pastExponent = [text](std::size_t at) {
        const std::size_t digits = at + (isOneOf(charAt(text, at + 1), "+-") ? 2 : 1);
        return isOneOf(charAt(text, at), "eE") && isDigit(charAt(text, digits)) ? pastDigits(text, digits) : at;
    };
    if (charAt(text, end) == '.' && (isDigit(charAt(text, end + 1)) || pastExponent(end + 1) > end + 1))
        end = pastDigits(text, end + 1);
    return pastExponent(end);
}

/// An optional "/ N", and then a unit or whatever else touches the number.
std::size_t pastTail(std::string_view text, std::size_t at) {
    if (const std::size_t slash = skipping(" ", text, at);
        charAt(text, slash) == '/' && isDigit(charAt(text, skipping(" ", text, slash + 1))))
        at = skipping(" ", text, slash + 1);
    return std::min(text.find_first_of(" \t|,;]}", at), text.size());
}

struct Name {
    /// Empty if the value is void.
    std::string_view text;
    /// By a colon or an equals sign, or by words after the value.
    bool isExplicit = false;
    bool isInBracket = false;
};

/// Where the last item of a stretch of text starts.
std::size_t lastItem(std::string_view text) {
    int open = 0;
    for (std::size_t end = text.size(); end > 0; --end) {
        const std::string_view before = text.substr(0, end);
        open += before.back() == '(' ? 1 : before.back() == ')' ? -1 : 0;
        if (open > 0 || isOneOf(before.back(), "|,;:=[]{}\t") || before.ends_with("  ") || before.ends_with(" - "))
            return end;
    }
    return 0;
}

Name nameOf(std::string_view before, std::string_view after) {
    const auto chop = [&before](std::string_view characters) {
        before = lessFinalSpaces(before);
        const bool chops = !before.empty() && isOneOf(before.back(), characters);
        before = lessFinalSpaces(before.substr(0, before.size() - (chops ? 1 : 0)));
        return chops;
    };
    Name name;
    if (chop("|")) {
        name = {trimmed(after.substr(0, after.find('|'))), true};
        if (!std::ranges::all_of(name.text, [](char c) { return isLetter(c) || isDigit(c) || isOneOf(c, " _/-"); }))
            return {};
    } else {
        name.isInBracket = chop("[");
        name.isExplicit = chop(":=");
        const std::size_t start = lastItem(before);
        name.text = trimmed(before.substr(start));
        if (start > 0 && before[start - 1] == '=' && charAt(before, start) != ' ')
            return {};
    }
    return !name.text.empty() && (isLetter(name.text[0]) || name.text[0] == '_') && !name.text.ends_with(".py")
               ? name
               : Name();
}

class LineParser {
public:
    explicit LineParser(std::string_view line) : m_text(unwrapped(line)) {}

    ConsoleLine parse() {
        const std::string_view text = m_text;
        for (std::size_t at = 0, nameStart = 0; at < text.size(); ++at) {
            const std::size_t end = at == 0 || isOneOf(text[at - 1], " \t:=[|") ? pastNumber(text, at) : at;
            if (end == at)
                continue;
            const std::size_t tailEnd = pastTail(text, end);
            const bool isDateOrVersion = isOneOf(charAt(text, end), "-:.") && isDigit(charAt(text, end + 1));
            const bool isRankPrefix = // torchrun's "[host:3]:"
                text.starts_with('[') && nameStart == 0 && at > 0 && text[at - 1] == ':' &&
                text.find("]:") == pastDigits(text, at);
            if (const Name name = nameOf(text.substr(nameStart, at - nameStart), text.substr(tailEnd));
                !name.text.empty() && !isDateOrVersion && !isRankPrefix)
                addValue(name, at, end);
            at = nameStart = tailEnd;
        }
        if (text.find(" on test set") != npos)
            m_prefix = "test/";
        for (ConsoleLine::Metric& metric : m_line.metrics)
            metric.name.insert(0, m_prefix);
        if (m_line.metrics.empty() && text.find(" = ") != npos) // a setting
            return {};
        m_line.isValLoss = text.starts_with("val loss ");
        return std::move(m_line);
    }

private:
    void addValue(const Name& name, std::size_t start, std::size_t end) {
        std::string number = m_text.substr(start, end - start);
        std::erase(number, ',');
        const double value = numberOf(number).value_or(std::nan(""));
        const std::string lower = lowerCase(name.text);
        const std::vector<std::string_view> words = split(lower, " ");
        const std::string_view last = words.back();
        const bool isStep = last == "step" || last == "global_step" || last == "iter" || last == "iteration" ||
                            (start == 2 && m_text.starts_with("s:"));
        if ((isStep || last == "epoch") && std::ranges::count(words, "per") == 0) {
            std::optional<double>& counter = isStep ? m_line.step : m_line.epoch;
            const char next = charAt(m_text, end);
            if (counter || !std::isfinite(value) || (isStep && value != std::floor(value)) || isLetter(next) ||
                next == '%')
                return;
            counter = value;
            if (std::ranges::count(words, "test") > 0)
                m_prefix = "test/";
            else if (std::ranges::any_of(words, [](std::string_view word) {
                         return word.starts_with("val") || word.starts_with("eval");
                     }))
                m_prefix = "val/";
        } else if (const bool isReal = !std::isfinite(value) || number.find_first_of(".eE") != npos;
                   !name.isInBracket && (name.isExplicit || (words.size() <= 3 && isReal))) {
            m_line.metrics.push_back({std::string(name.text), value, end - start, end == m_text.size()});
        }
    }

    std::string m_text;
    std::string m_prefix;
    ConsoleLine m_line;
};

} // namespace

std::string withoutEscapes(std::string_view line) {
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

ConsoleLine parseConsoleLine(std::string_view line) {
    return LineParser(line).parse();
}

} // namespace ts::logs
