#include "core/logs/Numbers.h"

#include "core/base/Text.h"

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
    if (!startsLike(text, "0000-00-00 00:00:00"))
        return std::nullopt;
    const auto field = [&](std::size_t at, std::size_t length = 2) {
        return *parseNumber<int>(text.substr(at, length));
    };
    const year_month_day date = year(field(0, 4)) / field(5) / field(8);
    if (!date.ok())
        return std::nullopt;
    double time =
        duration<double>(sys_days(date).time_since_epoch()).count() + field(11) * 3600 + field(14) * 60 + field(17);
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

} // namespace

std::optional<double> numberOf(std::string_view text) {
    if (text.ends_with(')')) // from_chars would take "nan(anything)"
        return std::nullopt;
    if (const std::optional<double> number = parseNumber<double>(text))
        return number;
    // Beyond the range of a double, it rounds to 0 or to infinity.
    const std::size_t mark = text.find_first_of("eE");
    const std::optional<double> digits =
        mark == std::string_view::npos ? std::nullopt : parseNumber<double>(text.substr(0, mark));
    const std::optional<long> exponent = digits ? parseNumber<long>(text.substr(mark + 1)) : std::nullopt;
    return exponent ? std::optional(*digits * (*exponent < 0 ? 0 : std::numeric_limits<double>::infinity()))
                    : std::nullopt;
}

std::optional<double> firstDateIn(std::string_view text) {
    for (std::size_t dash = text.find('-', 4); dash != std::string_view::npos; dash = text.find('-', dash + 1))
        if (const std::optional<double> date = dateAtStart(text.substr(dash - 4)))
            return date;
    return std::nullopt;
}

} // namespace ts::logs
