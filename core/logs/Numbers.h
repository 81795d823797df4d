#pragma once

#include <optional>
#include <string_view>

namespace ts::logs {

/// The whole of `text` as a decimal number, or as any spelling of NaN or infinity.
std::optional<double> numberOf(std::string_view text);
/// The end of the number that starts at `start` in running text, which is `start` if there is none. Commas may group
/// its digits.
std::size_t pastNumber(std::string_view text, std::size_t start);

/// An object as Python prints it: `tensor(2.5, device='cuda:0')`, `Array([2.5])`, `tf.Tensor(2.5, shape=())`.
struct Printed {
    /// One number, or a list of several in brackets.
    std::string_view value;
    std::size_t length = 0;
};
std::optional<Printed> printedAtStart(std::string_view text);
/// Like numberOf, but the number may also be printed as an object.
std::optional<double> printedNumberOf(std::string_view text);

/// Empty, or a mark such as "n/a" or "null".
bool marksABlank(std::string_view text);

/// The first date with a time of day in the text, in seconds since 1970; UTC unless it has a zone. The date starts with
/// its year, or is DD.MM.YYYY.
std::optional<double> firstDateIn(std::string_view text);

} // namespace ts::logs
