#include "tests/fuzz/targets/Mutation.h"

#include <array>
#include <random>
#include <vector>

namespace ts::fuzz {

std::string withExtremeNumber(std::string text, unsigned seed) {
    constexpr std::array extremes{"0",
                                  "1",
                                  "-1",
                                  "2",
                                  "3",
                                  "63",
                                  "0.5",
                                  "65536",
                                  "2147483647",
                                  "-2147483648",
                                  "4294967296",
                                  "9007199254740",
                                  "9007199254740993",
                                  "4611686018427387904",
                                  "9223372036854775807",
                                  "-9223372036854775808",
                                  "18446744073709551615",
                                  "9e15",
                                  "-9e15",
                                  "1e308",
                                  "-1e308",
                                  "5e-324",
                                  "1e999",
                                  "NaN",
                                  "null"};
    std::vector<std::pair<std::size_t, std::size_t>> numbers;
    for (std::size_t at = 0; (at = text.find_first_of("-0123456789", at)) != std::string::npos;) {
        const std::size_t end = text.find_first_not_of("0123456789.e+-", at);
        numbers.emplace_back(at, end - at);
        at = end;
    }
    if (numbers.empty())
        return text;
    std::mt19937 chance(seed);
    const auto [start, length] = numbers[chance() % numbers.size()];
    return text.replace(start, length, extremes[chance() % extremes.size()]);
}

} // namespace ts::fuzz
