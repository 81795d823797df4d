// The loops have fixed lengths and pointers that do not overlap, so that the compiler vectorises them.
#include "core/dumps/GgufTypes.h"

#include "core/base/Bytes.h"
#include "core/tensor/Values.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ts::gguf {
namespace {

using Block = const std::uint8_t* __restrict;
using Codes = std::int8_t* __restrict;
using Levels = std::array<std::int8_t, 16>;

constexpr Levels nonLinear{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
constexpr Levels twiceE2m1{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

float halfAt(Block at) {
    return halfToFloat(load<std::uint16_t>(at));
}

int nibble(int byte, int high) {
    return (byte >> (4 * high)) & 15;
}

/// The low halves of `count` bytes and then their high halves, less `zero`.
template <int count> void splitHalves(Block bytes, Codes codes, int zero = 0) {
    for (int i = 0; i < count; ++i) {
        codes[i] = static_cast<std::int8_t>((bytes[i] & 15) - zero);
        codes[count + i] = static_cast<std::int8_t>((bytes[i] >> 4) - zero);
    }
}

template <int count> void lookUpHalves(Block bytes, Codes codes, const Levels& levels) {
    for (int i = 0; i < count; ++i) {
        codes[i] = levels[bytes[i] & 15];
        codes[count + i] = levels[bytes[i] >> 4];
    }
}

/// Adds `step` to each of 32 codes whose byte has that bit.
void addBit(Block bytes, int bit, int step, Codes codes) {
    const auto mask = static_cast<std::uint8_t>(1 << bit);
    for (int i = 0; i < 32; ++i)
        codes[i] = static_cast<std::int8_t>(codes[i] + ((bytes[i] & mask) != 0 ? step : 0));
}

/// 256 codes of two bits, less `zero`.
void splitQuarters(Block bytes, Codes codes, int zero) {
    for (int half = 0; half < 2; ++half, bytes += 32, codes += 128) {
        for (int i = 0; i < 32; ++i) {
            codes[i] = static_cast<std::int8_t>((bytes[i] & 3) - zero);
            codes[32 + i] = static_cast<std::int8_t>((bytes[i] >> 2 & 3) - zero);
            codes[64 + i] = static_cast<std::int8_t>((bytes[i] >> 4 & 3) - zero);
            codes[96 + i] = static_cast<std::int8_t>((bytes[i] >> 6) - zero);
        }
    }
}

void decodeQ80(Block block, Codes codes, float* scales, float*) {
    *scales = halfAt(block);
    std::memcpy(codes, block + 2, 32);
}

/// q4_0, q4_1, q5_0 and q5_1.
template <int bits, bool hasMinimum> void decodeSmall(Block block, Codes codes, float* scales, float* biases) {
    *scales = halfAt(block);
    if (hasMinimum)
        *biases = halfAt(block + 2);
    block += hasMinimum ? 4 : 2;
    splitHalves<16>(block + (bits == 5 ? 4 : 0), codes, hasMinimum ? 0 : 1 << (bits - 1));
    for (int i = 0; bits == 5 && i < 32; ++i)
        codes[i] = static_cast<std::int8_t>(codes[i] + 16 * (block[i / 8] >> i % 8 & 1));
}

void decodeQ2K(Block block, Codes codes, float* scales, float* biases) {
    const float scale = halfAt(block + 80);
    const float least = halfAt(block + 82);
    for (int group = 0; group < 16; ++group) {
        scales[group] = scale * static_cast<float>(nibble(block[group], 0));
        biases[group] = -least * static_cast<float>(nibble(block[group], 1));
    }
    splitQuarters(block + 16, codes, 0);
}

void decodeQ3K(Block block, Codes codes, float* scales, float*) {
    const float scale = halfAt(block + 108);
    for (int group = 0; group < 16; ++group)
        scales[group] = scale * static_cast<float>(nibble(block[96 + group % 8], group / 8) +
                                                   16 * (block[104 + group % 4] >> 2 * (group / 4) & 3) - 32);
    splitQuarters(block + 32, codes, 4);
    for (int bit = 0; bit < 8; ++bit)
        addBit(block, bit, 4, codes + 32 * bit);
}

/// q4_k and q5_k: eight groups of 32, each with a 6-bit scale and minimum. q5_k has 32 bytes of fifth bits.
template <bool fiveBits> void decodeK(Block block, Codes codes, float* scales, float* biases) {
    const float scale = halfAt(block);
    const float least = halfAt(block + 2);
    const std::uint8_t* packed = block + 4;
    for (int group = 0; group < 4; ++group) {
        scales[group] = scale * static_cast<float>(packed[group] & 63);
        biases[group] = -least * static_cast<float>(packed[group + 4] & 63);
        scales[group + 4] = scale * static_cast<float>(nibble(packed[group + 8], 0) + 16 * (packed[group] >> 6));
        biases[group + 4] = -least * static_cast<float>(nibble(packed[group + 8], 1) + 16 * (packed[group + 4] >> 6));
        splitHalves<32>(block + (fiveBits ? 48 : 16) + 32 * group, codes + 64 * group);
    }
    for (int bit = 0; fiveBits && bit < 8; ++bit)
        addBit(block + 16, bit, 16, codes + 32 * bit);
}

void decodeQ6K(Block block, Codes codes, float* scales, float*) {
    const float scale = halfAt(block + 208);
    for (int group = 0; group < 16; ++group)
        scales[group] = scale * static_cast<float>(static_cast<std::int8_t>(block[192 + group]));
    splitHalves<64>(block, codes, 32);
    splitHalves<64>(block + 64, codes + 128, 32);
    std::array<std::int8_t, 256> high{};
    splitQuarters(block + 128, high.data(), 0);
    for (int i = 0; i < 256; ++i)
        codes[i] = static_cast<std::int8_t>(codes[i] + 16 * high[i]);
}

void decodeIq4Nl(Block block, Codes codes, float* scales, float*) {
    *scales = halfAt(block);
    lookUpHalves<16>(block + 2, codes, nonLinear);
}

void decodeIq4Xs(Block block, Codes codes, float* scales, float*) {
    const float scale = halfAt(block);
    const int high = load<std::uint16_t>(block + 2);
    for (int group = 0; group < 8; ++group) {
        scales[group] =
            scale * static_cast<float>(nibble(block[4 + group / 2], group % 2) + 16 * (high >> 2 * group & 3) - 32);
        lookUpHalves<16>(block + 8 + 16 * group, codes + 32 * group, nonLinear);
    }
}

/// Each byte is a fraction whose digits in base 3 are codes.
template <int count> void splitTrits(Block bytes, int digits, Codes codes) {
    for (int digit = 0, power = 1; digit < digits; ++digit, power *= 3)
        for (int i = 0; i < count; ++i)
            codes[digit * count + i] = static_cast<std::int8_t>(((bytes[i] * power & 255) * 3 >> 8) - 1);
}

void decodeTq1(Block block, Codes codes, float* scales, float*) {
    *scales = halfAt(block + 52);
    splitTrits<32>(block, 5, codes);
    splitTrits<16>(block + 32, 5, codes + 160);
    splitTrits<4>(block + 48, 4, codes + 240);
}

void decodeTq2(Block block, Codes codes, float* scales, float*) {
    *scales = halfAt(block + 64);
    splitQuarters(block, codes, 1);
}

void decodeMxfp4(Block block, Codes codes, float* scales, float*) {
    *scales = std::ldexp(1.0F, block[0] - 128);
    lookUpHalves<16>(block + 1, codes, twiceE2m1);
}

void decodeNvfp4(Block block, Codes codes, float* scales, float*) {
    for (int group = 0; group < 4; ++group) { // an e4m3 without a sign, whose NaN is 0
        const int exponent = block[group] >> 3 & 15;
        const int mantissa = (block[group] & 7) + (exponent > 0 ? 8 : 0);
        scales[group] = block[group] == 0x7F ? 0 : static_cast<float>(mantissa << std::max(exponent, 1)) * 0x1p-11F;
        lookUpHalves<8>(block + 4 + 8 * group, codes + 16 * group, twiceE2m1);
    }
}

void decodeQ10(Block block, Codes codes, float* scales, float*) {
    *scales = halfAt(block);
    for (int i = 0; i < 128; ++i)
        codes[i] = static_cast<std::int8_t>(2 * (block[2 + i / 8] >> i % 8 & 1) - 1);
}

constexpr std::array<BlockType, 26> allBlockTypes{{
    {2, "q4_0", 32, 18, 32, decodeSmall<4, false>},
    {3, "q4_1", 32, 20, 32, decodeSmall<4, true>},
    {6, "q5_0", 32, 22, 32, decodeSmall<5, false>},
    {7, "q5_1", 32, 24, 32, decodeSmall<5, true>},
    {8, "q8_0", 32, 34, 32, decodeQ80},
    {10, "q2_k", 256, 84, 16, decodeQ2K},
    {11, "q3_k", 256, 110, 16, decodeQ3K},
    {12, "q4_k", 256, 144, 32, decodeK<false>},
    {13, "q5_k", 256, 176, 32, decodeK<true>},
    {14, "q6_k", 256, 210, 16, decodeQ6K},
    {20, "iq4_nl", 32, 18, 32, decodeIq4Nl},
    {23, "iq4_xs", 256, 136, 32, decodeIq4Xs},
    {34, "tq1_0", 256, 54, 256, decodeTq1},
    {35, "tq2_0", 256, 66, 256, decodeTq2},
    {39, "mxfp4", 32, 17, 32, decodeMxfp4},
    {40, "nvfp4", 64, 36, 16, decodeNvfp4},
    {41, "q1_0", 128, 18, 128, decodeQ10},
    // ggml's working types, and those that need its codebooks.
    {9, "q8_1"},
    {15, "q8_k"},
    {16, "iq2_xxs"},
    {17, "iq2_xs"},
    {18, "iq3_xxs"},
    {19, "iq1_s"},
    {21, "iq3_s"},
    {22, "iq2_s"},
    {29, "iq1_m"},
}};

} // namespace

std::span<const BlockType> blockTypes() {
    return allBlockTypes;
}

} // namespace ts::gguf
