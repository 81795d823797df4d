#include "core/accuracy/Flags.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts {
namespace {

struct Wording {
    Flags flag;
    const char* key;
    const char* words;
};

/// The gravest first. {0} and {1} are the runs.
constexpr std::array<Wording, 13> wordings{{
    {flag::fp32Nan, "fp32_nan", "NaN in {0}"},
    {flag::fp16Nan, "fp16_nan", "NaN in {1}"},
    {flag::fp32Inf, "fp32_inf", "Inf in {0}"},
    {flag::fp16Inf, "fp16_inf", "Inf in {1}"},
    {flag::fp32OutOfRange, "fp32_out_of_range", "{0} out of range"},
    {flag::scaledOutOfRange, "scaled_out_of_range", "scaled too far"},
    {flag::fp16OutOfRange, "fp16_out_of_range", "{1} out of range"},
    {flag::underflow, "underflow", "underflow"},
    {flag::numelMismatch, "numel_mismatch", "sizes differ"},
    {flag::numelOverInt32, "numel_over_int32", "size over int32"},
    {flag::valuesMismatch, "values_mismatch", "values differ"},
    {flag::maxMismatch, "max_mismatch", "max differs"},
    {flag::minMismatch, "min_mismatch", "min differs"},
}};

} // namespace

std::vector<std::string> keysOf(Flags flags) {
    std::vector<std::string> keys;
    for (unsigned bit = 1; bit <= flags; bit *= 2)
        if ((flags & bit) != 0)
            keys.emplace_back(std::ranges::find(wordings, bit, &Wording::flag)->key);
    return keys;
}

std::string explanationOf(Flags flags, const RunNames& names) {
    std::vector<std::string> parts;
    for (const Wording& wording : wordings)
        if ((flags & wording.flag) != 0)
            parts.push_back(fmt::format(fmt::runtime(wording.words), names[0], names[1]));
    return join(parts, ", ");
}

int gravityOf(Flags flags) {
    return static_cast<int>(wordings.end() - std::ranges::find_if(wordings, [flags](const Wording& wording) {
                                return (flags & wording.flag) != 0;
                            }));
}

} // namespace ts
