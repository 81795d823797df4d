#include "core/logs/ConsoleTokens.h"

#include "core/logs/Numbers.h"
#include "core/logs/Run.h"
#include "core/logs/Scanning.h"

namespace ts::logs {
namespace {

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

/// Less what belongs to the number or the logger before it: a unit, an average in brackets, a level.
std::string_view ownWordsOf(std::string_view name, bool followsNumber) {
    if (name.starts_with('(') && name.find(')') != npos)
        name = trimmed(name.substr(name.find(')') + 1));
    if (name.starts_with("/") || name.starts_with("* "))
        name = trimmed(name.substr(1));
    if (const std::size_t level = name.rfind("INFO "); level != npos)
        name = trimmed(name.substr(level + 5));
    if (const std::size_t space = name.find(' ');
        followsNumber && space != npos && isAnyOf(name.substr(0, space), {"s", "ms", "sec", "mb", "gb", "mib", "gib"}))
        name = trimmed(name.substr(space));
    return name;
}

} // namespace

std::string_view lessFinalSpaces(std::string_view text) {
    while (!text.empty() && isOneOf(text.back(), " \t"))
        text.remove_suffix(1);
    return text;
}

double valueOfDigits(std::string_view text) {
    if (text.find(',') == npos)
        return numberOf(text).value_or(absent);
    std::string plain(text);
    std::erase(plain, ',');
    return numberOf(plain).value_or(absent);
}

Token::Token(std::string_view text, std::size_t first, std::size_t last) : start(first), end(last), tailEnd(last) {
    const std::string_view digits = text.substr(start, end - start);
    value = valueOfDigits(digits);
    isReal = !std::isfinite(value) || std::ranges::any_of(digits, [](char c) { return isOneOf(c, ".eE"); });
    isInBracket = lessFinalSpaces(text.substr(0, start)).ends_with('[');
    if (const std::size_t slash = skipping(" ", text, end); charAt(text, slash) == '/') {
        if (const std::size_t next = skipping(" ", text, slash + 1); isDigit(charAt(text, next))) {
            tailEnd = pastNumber(text, next);
            total = valueOfDigits(text.substr(next, tailEnd - next));
            total = std::isfinite(total) ? total : 0;
        }
    }
    unit = text.substr(tailEnd, pastLetters(text, tailEnd) - tailEnd);
    constexpr std::size_t longestTail = 200;
    const std::size_t tail = tailEnd;
    while (tailEnd < std::min(text.size(), tail + longestTail) && !isOneOf(text[tailEnd], " \t|,;]}="))
        ++tailEnd;
    if (unit == "epoch")
        tailEnd = tail + unit.size();
    else if (charAt(text, tailEnd) == '=' && charAt(text, tail) == '/') // "epoch=0/step=10"
        tailEnd = tail;
}

Name nameOf(std::string_view before, std::string_view after, bool isReal) {
    const auto chop = [&before](std::string_view characters) {
        before = lessFinalSpaces(before);
        const bool chops = !before.empty() && isOneOf(before.back(), characters);
        before = lessFinalSpaces(before.substr(0, before.size() - (chops ? 1 : 0)));
        return chops;
    };
    Name name;
    if (const bool isAfterBar = chop("|"); isAfterBar || (isReal && chop(","))) {
        name = {trimmed(after.substr(0, after.find(isAfterBar ? '|' : ','))), true};
        if (!std::ranges::all_of(name.text, [](char c) { return isLetter(c) || isDigit(c) || isOneOf(c, " _/-"); }))
            return {};
    } else {
        chop("[");
        name.isExplicit = chop(":=");
        const std::size_t start = lastItem(before);
        name.text = ownWordsOf(trimmed(before.substr(start)), start == 0 && before.starts_with(' '));
        if (start > 0 && before[start - 1] == '=' && charAt(before, start) != ' ')
            return {};
    }
    return !name.text.empty() && (isLetter(name.text[0]) || name.text[0] == '_') ? name : Name();
}

} // namespace ts::logs
