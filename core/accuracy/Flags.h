#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ts {

/// The reasons for which a row of the accuracy table is abnormal, as bits in the order in which they are listed.
using Flags = std::uint16_t;

namespace flag {
inline constexpr Flags numelOverInt32 = 1U << 0U;
inline constexpr Flags numelMismatch = 1U << 1U;
inline constexpr Flags fp32Inf = 1U << 2U;
inline constexpr Flags fp32Nan = 1U << 3U;
inline constexpr Flags fp32OutOfRange = 1U << 4U;
inline constexpr Flags scaledOutOfRange = 1U << 5U;
inline constexpr Flags fp16Inf = 1U << 6U;
inline constexpr Flags fp16Nan = 1U << 7U;
inline constexpr Flags fp16OutOfRange = 1U << 8U;
inline constexpr Flags maxMismatch = 1U << 9U;
inline constexpr Flags minMismatch = 1U << 10U;
inline constexpr Flags underflow = 1U << 11U;
inline constexpr Flags valuesMismatch = 1U << 12U;

inline constexpr Flags numel = numelOverInt32 | numelMismatch;
inline constexpr Flags nonFinite = fp32Inf | fp32Nan | fp16Inf | fp16Nan;
inline constexpr Flags outOfRange = fp32OutOfRange | scaledOutOfRange | fp16OutOfRange;
inline constexpr Flags grave = nonFinite | outOfRange;
inline constexpr Flags mismatch = maxMismatch | minMismatch | valuesMismatch;
} // namespace flag

/// What people call the two runs, such as "fp32" and "bf16". Keys always have "fp32" and "fp16".
using RunNames = std::array<std::string, 2>;

/// As in "fp16_inf".
std::vector<std::string> keysOf(Flags flags);
/// For people, the gravest first: "Inf in fp16, max differs".
std::string explanationOf(Flags flags, const RunNames& names);
/// Rises with the gravest of the flags; 0 for none.
int gravityOf(Flags flags);

} // namespace ts
