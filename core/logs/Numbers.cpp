#include "core/logs/Numbers.h"

#include "core/logs/Scanning.h"
#include "core/text/WindowsNumbers.h"

#include <chrono>
#include <limits>

namespace ts::logs {
namespace {

/// In the form, 0 stands for a digit and a space for a space or T.
bool startsLike(std::string_view text, std::string_view form) {
    for (std::size_t i = 0; i < form.size(); ++i)
        if (i >= text.size() ||
            !(form[i] == '0' ? isDigit(text[i]) : text[i] == form[i] || (form[i] == ' ' && text[i] == 'T')))
            return false;
    return true;
}

std::optional<double> dateAtStart(std::string_view text) {
    using namespace std::chrono;
    const bool isDayFirst = startsLike(text, "00.00.0000 00:00");
    if (!isDayFirst && !startsLike(text, "0000-00-00 00:00") && !startsLike(text, "0000/00/00 00:00"))
        return std::nullopt;
    const auto field = [&](std::size_t at, std::size_t length = 2) {
        return *parseNumber<int>(text.substr(at, length));
    };
    const year_month_day date =
        isDayFirst ? year(field(6, 4)) / field(3) / field(0) : year(field(0, 4)) / field(5) / field(8);
    if (!date.ok())
        return std::nullopt;
    double time = duration<double>(sys_days(date).time_since_epoch()).count() + field(11) * 3600 + field(14) * 60;
    if (!startsLike(text.substr(16), ":00"))
        return time;
    time += field(17);
    text.remove_prefix(19);
    if (startsLike(text, ".0") || startsLike(text, ",0")) {
        const std::string_view digits = text.substr(1, text.find_first_not_of("0123456789", 1) - 1);
        time += parseNumber<double>("0." + std::string(digits)).value_or(0);
        text.remove_prefix(1 + digits.size());
    }
    if (text.starts_with('+') || text.starts_with('-'))
        if (const bool colon = startsLike(text.substr(1), "00:00"); colon || startsLike(text.substr(1), "0000"))
            time -= (text[0] == '+' ? 1 : -1) * (field(1) * 3600 + field(colon ? 4 : 3) * 60);
    return time;
}

/// Past the bracket that closes one that is open at `at`, if that is near.
std::optional<std::size_t> pastClosing(std::string_view text, std::size_t at) {
    constexpr std::size_t longest = 2000;
    for (int open = 1; at < std::min(text.size(), longest); ++at) {
        open += isOneOf(text[at], "(<") ? 1 : isOneOf(text[at], ")>") ? -1 : 0;
        if (open == 0)
            return at + 1;
    }
    return std::nullopt;
}

} // namespace

std::optional<double> numberOf(std::string_view text) {
    if (text.ends_with(')') && !text.ends_with("(ind)") && !text.ends_with("(snan)")) // from_chars takes any "nan(…)"
        return std::nullopt;
    if (const std::optional<double> number = parseNumber<double>(text))
        return number;
    if (const std::optional<double> number = windowsNumberOf(text))
        return number;
    // Beyond the range of a double, it rounds to 0 or to infinity.
    const std::size_t mark = text.find_first_of("eE");
    const std::optional<double> digits =
        mark == std::string_view::npos ? std::nullopt : parseNumber<double>(text.substr(0, mark));
    const std::optional<long> exponent = digits ? parseNumber<long>(text.substr(mark + 1)) : std::nullopt;
    return exponent ? std::optional(*digits * (*exponent < 0 ? 0 : std::numeric_limits<double>::infinity()))
                    : std::nullopt;
}

std::size_t pastNumber(std::string_view text, std::size_t start) {
    const std::size_t first = start + (isOneOf(charAt(text, start), "+-") ? 1 : 0);
    if (!isDigit(charAt(text, first)) && !(charAt(text, first) == '.' && isDigit(charAt(text, first + 1)))) {
        if (!isOneOf(charAt(text, first), "nNiI"))
            return start;
        const std::size_t end = pastLetters(text, first);
        return isAnyOf(text.substr(first, end - first), {"nan", "inf", "infinity"}) && !isDigit(charAt(text, end)) &&
                       charAt(text, end) != '_' && !text.substr(0, start).ends_with("of ")
                   ? end
                   : start;
    }
    std::size_t end = pastDigits(text, first);
    if (charAt(text, end + 1) == '#')
        if (const std::size_t last = pastLetters(text, end + 2); windowsNumberOf(text.substr(start, last - start)))
            return last;
    for (const bool mayGroup = end - first <= 3 && text[first] != '0';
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

std::optional<Printed> printedAtStart(std::string_view text) {
    std::size_t start = 0;
    std::optional<std::size_t> end;
    if (text.starts_with("<tf.Tensor:")) {
        end = pastClosing(text, 1);
        start = text.substr(0, end.value_or(0)).find("numpy=");
        if (start == npos)
            return std::nullopt;
        start += 6;
    } else {
        const std::size_t name = text.starts_with("tf.") || text.starts_with("np.") ? 3 : 0;
        const std::size_t letters = pastLetters(text, name);
        start = pastDigits(text, letters) + 1;
        if (charAt(text, start - 1) != '(' ||
            !isAnyOf(text.substr(name, letters - name),
                     {"tensor", "metatensor", "array", "devicearray", "float", "int"}))
            return std::nullopt;
        end = pastClosing(text, start);
    }
    if (!end)
        return std::nullopt;
    const std::string_view inner = text.substr(start, *end - 1 - start);
    const std::size_t first = skipping("[ ", inner, 0);
    const std::string_view list = trimmed(inner.substr(first, inner.find(inner.starts_with('[') ? ']' : ',') - first));
    if (numberOf(list))
        return Printed{list, *end};
    const bool isList = inner.starts_with('[') && pastNumber(inner, first) > first;
    return isList ? std::optional(Printed{inner.substr(0, inner.rfind(']') + 1), *end}) : std::nullopt;
}

std::optional<double> printedNumberOf(std::string_view text) {
    if (const std::optional<double> number = numberOf(text))
        return number;
    const std::optional<Printed> printed = printedAtStart(text);
    return printed && printed->length == text.size() ? numberOf(printed->value) : std::nullopt;
}

bool marksABlank(std::string_view text) {
    return text.find_first_not_of('-') == npos ||
           isAnyOf(text, {"n/a", "na", "#n/a", "n.a.", "<na>", "null", "none", "nil", "–", "—"});
}

std::optional<double> firstDateIn(std::string_view text) {
    constexpr std::size_t hourEnd = 13;
    for (std::size_t colon = text.find(':', hourEnd); colon != npos; colon = text.find(':', colon + 1))
        if (isDigit(text[colon - hourEnd]))
            if (const std::optional<double> date = dateAtStart(text.substr(colon - hourEnd)))
                return date;
    return std::nullopt;
}

} // namespace ts::logs
