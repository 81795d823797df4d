#include "core/accuracy/RecordSyntax.h"

#include "core/base/Text.h"
#include "core/compute/Stats.h"
#include "core/text/WindowsNumbers.h"

#include <algorithm>
#include <array>

namespace ts {
namespace {

/// Removes and returns the text before the earlier of two endings, and removes that ending too.
std::optional<std::string_view> takeUntil(std::string_view& text, std::string_view ending,
                                          std::string_view otherEnding) {
    const std::size_t first = text.find(ending);
    const std::size_t other = text.substr(0, first).find(otherEnding);
    const std::size_t end = std::min(first, other);
    if (end == std::string_view::npos)
        return std::nullopt;
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(end + (end == first ? ending : otherEnding).size());
    return taken;
}

std::string_view dtypeOf(std::string_view logged) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings{
        {{"fp64", "f64"}, {"fp32", "f32"}, {"fp16", "f16"}, {"double", "f64"}, {"float", "f32"}, {"float16", "f16"}}};
    const auto* found = std::ranges::find(spellings, logged, &std::pair<std::string_view, std::string_view>::first);
    return found == spellings.end() ? logged : found->second;
}

/// The mean comes last, so other output may follow it with nothing between.
std::optional<double> parseMean(std::string_view text, bool endsItsLine) {
    if (const std::optional<double> nonFinite = windowsNumberOf(text))
        return nonFinite;
    double mean = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mean);
    if (error != std::errc())
        return std::nullopt;
    const std::string_view number = text.substr(0, end - text.data());
    const std::string_view rest = text.substr(number.size());
    const std::size_t exponent = number.find_last_of("eE");
    const bool isWhole = !std::isfinite(mean) || (exponent != std::string_view::npos && number.size() - exponent >= 4);
    const bool isSetApart = rest.empty() || rest.starts_with("===") ||
                            std::string_view(" \t\r,\x1b").find(rest[0]) != std::string_view::npos;
    return isWhole || (endsItsLine && isSetApart) ? std::optional(mean) : std::nullopt;
}

/// Reads ", numel=8, …, mean=0.5".
bool parseFields(std::string_view text, bool endsItsLine, Record& record) {
    std::optional<Index> numel;
    std::optional<double> max;
    std::optional<double> min;
    record.hasZeroCount = false;
    while (text.starts_with(", ")) {
        text.remove_prefix(2);
        const std::size_t equals = text.find('=');
        if (equals == std::string_view::npos)
            return false;
        const std::string_view key = text.substr(0, equals);
        text.remove_prefix(equals + 1);
        if (key == "mean") {
            const std::optional<double> mean = parseMean(text, endsItsLine);
            if (!numel || !max || !min || !mean)
                return false;
            std::tie(record.numel, record.max, record.min, record.mean) = std::tie(*numel, *max, *min, *mean);
            return true;
        }
        const std::string_view value = text.substr(0, text.find(','));
        text.remove_prefix(value.size());
        if (key == "max" || key == "min") {
            const std::optional<double> number = parseNumber<double>(value);
            (key == "max" ? max : min) = number ? number : windowsNumberOf(value);
            continue;
        }
        Index* count = key == "numel"                          ? &numel.emplace()
                       : key == "num_nan" || key == "find_nan" ? &record.nans
                       : key == "num_inf" || key == "find_inf" ? &record.infs
                       : key == "num_zero"                     ? &record.zeros
                                                               : nullptr;
        if (count)
            *count = parseNumber<Index>(value).value_or(-1);
        if (count && *count < 0)
            return false;
        record.hasZeroCount = record.hasZeroCount || count == &record.zeros;
    }
    return false;
}

} // namespace

std::optional<Record> parseRecord(std::string_view text, bool endsItsLine, NamePool& names) {
    // The head is "in [device=D, op=X, tensor=Y, dtype=Z]", or in the earliest logs "in [op=X] [tensor=Y] [dtype=Z]".
    if (!takeUntil(text, ", op=", "in [op="))
        return std::nullopt;
    const auto op = takeUntil(text, ", tensor=", "] [tensor=");
    const auto tensor = takeUntil(text, ", dtype=", "] [dtype=");
    const auto dtype = takeUntil(text, "]", "]");
    Record record;
    if (!op || !tensor || !dtype || !parseFields(text, endsItsLine, record))
        return std::nullopt;
    record.op = names.intern(*op);
    record.tensor = names.intern(*tensor);
    record.dtype = dtype->empty() ? nullptr : names.intern(dtypeOf(*dtype));
    record.leastMagnitude = infinity;
    for (const double value : {record.max, record.min, record.mean})
        if (value != 0)
            record.leastMagnitude = std::fmin(record.leastMagnitude, std::abs(value));
    return record;
}

} // namespace ts
