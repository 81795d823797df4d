// Packed codes to bytes, and bytes to floats.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_CODES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_CODES_INL_H
#undef TS_CODES_INL_H
#else
#define TS_CODES_INL_H
#endif

#include "core/compute/Codes.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// Each of these two does whole vectors, and returns how many codes that was.
inline std::size_t unpackNibbleVectors(BitStream stream, std::size_t count, std::uint8_t* HWY_RESTRICT out) {
    const hn::ScalableTag<std::uint16_t> d;
    const hn::Rebind<std::uint8_t, decltype(d)> packed;
    std::size_t i = 0;
    for (; i + 2 * hn::Lanes(d) <= count; i += 2 * hn::Lanes(d)) {
        const auto bytes = hn::PromoteTo(d, hn::LoadU(packed, stream.bytes + i / 2));
        const auto spread = stream.isHighFirst ? hn::Or(hn::ShiftRight<4>(bytes), hn::ShiftLeft<8>(bytes))
                                               : hn::Or(bytes, hn::ShiftLeft<4>(bytes));
        hn::StoreU(hn::And(spread, hn::Set(d, 0x0F0F)), d, reinterpret_cast<std::uint16_t*>(out + i));
    }
    return i;
}

inline std::size_t pickNibbleVectors(std::span<const std::uint32_t> words, unsigned shift,
                                     std::uint8_t* HWY_RESTRICT out) {
    const hn::ScalableTag<std::uint32_t> d;
    const hn::Rebind<std::uint8_t, decltype(d)> bytes;
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= words.size(); i += hn::Lanes(d)) {
        const auto moved = hn::ShiftRightSame(hn::LoadU(d, words.data() + i), static_cast<int>(shift));
        hn::StoreU(hn::U8FromU32(hn::And(moved, hn::Set(d, 15))), bytes, out + i);
    }
    return i;
}

/// Eight codes of any width take a whole number of bytes, and fit one word.
template <unsigned bits> std::size_t unpackEights(BitStream stream, std::size_t count, std::uint8_t* HWY_RESTRICT out) {
    constexpr std::uint64_t one = (1U << bits) - 1;
    std::size_t i = 0;
    for (; (count - i) * bits >= 64; i += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, stream.bytes + i / 8 * bits, sizeof word);
        constexpr std::uint64_t four = (std::uint64_t{1} << 4 * bits) - 1;
        word = (word & four) | (word >> 4 * bits & four) << 32U;
        constexpr std::uint64_t twos = (one | one << bits) * 0x0000'0001'0000'0001;
        word = (word & twos) | (word >> 2 * bits & twos) << 16U;
        constexpr std::uint64_t ones = one * 0x0001'0001'0001'0001;
        word = (word & ones) | (word >> bits & ones) << 8U;
        std::memcpy(out + i, &word, sizeof word);
    }
    return i;
}

enum class Levels { Unsigned, Signed, E4M3, Sixteen, Table };

template <Levels kind, class D> HWY_INLINE auto loadLevels(D d, const std::uint8_t* codes, const float* levels) {
    const hn::RebindToSigned<D> di;
    const auto code = hn::PromoteTo(di, hn::LoadU(hn::Rebind<std::uint8_t, D>(), codes));
    if constexpr (kind == Levels::Unsigned) {
        return hn::ConvertTo(d, code);
    } else if constexpr (kind == Levels::Signed) {
        return hn::ConvertTo(d, hn::ShiftRight<24>(hn::ShiftLeft<24>(code)));
    } else if constexpr (kind == Levels::E4M3) {
        const auto magnitude = hn::And(code, hn::Set(di, 0x7F));
        const auto normal = hn::Add(hn::ShiftLeft<20>(magnitude), hn::Set(di, 120 << 23));
        const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-9F)));
        const auto finite = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 8)), subnormal, normal);
        const auto value = hn::Or(finite, hn::VecFromMask(di, hn::Eq(magnitude, hn::Set(di, 0x7F))));
        return hn::CopySignToAbs(hn::BitCast(d, value), hn::BitCast(d, hn::ShiftLeft<24>(code)));
    } else {
        if (kind == Levels::Table || hn::Lanes(d) != 8)
            return hn::GatherIndex(d, levels, code);
        const auto lanes = hn::IndicesFromVec(d, hn::And(code, hn::Set(di, static_cast<int>(hn::Lanes(d)) - 1)));
        return hn::IfThenElse(hn::RebindMask(d, hn::Lt(code, hn::Set(di, 8))),
                              hn::TableLookupLanes(hn::LoadU(d, levels), lanes),
                              hn::TableLookupLanes(hn::LoadU(d, levels + 8), lanes));
    }
}

/// Does the codes from `i` to `end`, in whole vectors and then one by one. `figure(d, figures, i)` gives their scales,
/// zeros or biases.
template <Levels kind, class Figure>
HWY_INLINE void dequantiseStretch(const CodeRun& run, std::size_t i, std::size_t end, const Figure& figure,
                                  float* HWY_RESTRICT out) {
    const auto loop = [&](auto d) HWY_ATTR {
        for (; i + hn::Lanes(d) <= end; i += hn::Lanes(d)) {
            auto value = loadLevels<kind>(d, run.codes + i, run.levels.data());
            if (run.zeros)
                value = hn::Sub(value, figure(d, run.zeros, i));
            value = hn::Mul(value, figure(d, run.scales, i));
            hn::StoreU(run.biases ? hn::Add(value, figure(d, run.biases, i)) : value, d, out + i);
        }
    };
    if constexpr (kind != Levels::Sixteen) // its table fills two vectors of 8
        loop(hn::CappedTag<float, 16>());
    loop(hn::CappedTag<float, 8>());
    loop(hn::CappedTag<float, 1>());
}

/// `run` is a copy, so that the stores cannot be taken to change it.
template <Levels kind> void dequantiseAs(const CodeRun run, float* HWY_RESTRICT out) {
    if (run.groups) {
        const auto gather = [&](auto d, const float* figures, std::size_t i) HWY_ATTR {
            return hn::GatherIndex(d, figures, hn::LoadU(hn::RebindToSigned<decltype(d)>(), run.groups + i));
        };
        return dequantiseStretch<kind>(run, 0, run.count, gather, out);
    }
    if (run.groupSize == 1) {
        const auto own = [](auto d, const float* figures, std::size_t i) HWY_ATTR { return hn::LoadU(d, figures + i); };
        return dequantiseStretch<kind>(run, 0, run.count, own, out);
    }
    for (std::size_t group = 0, first = 0; first < run.count; ++group) {
        const std::size_t end = std::min(run.count, (group + 1) * run.groupSize - run.skipped);
        const auto shared = [group](auto d, const float* figures, std::size_t)
                                HWY_ATTR { return hn::Set(d, figures[group]); };
        dequantiseStretch<kind>(run, first, end, shared, out);
        first = end;
    }
}

inline void dequantiseVectors(const CodeRun& run, float* out) {
    if (!run.levels.empty())
        run.levels.size() == 16 ? dequantiseAs<Levels::Sixteen>(run, out) : dequantiseAs<Levels::Table>(run, out);
    else if (run.type == DType::F8E4M3Fn)
        dequantiseAs<Levels::E4M3>(run, out);
    else
        run.type == DType::I8 ? dequantiseAs<Levels::Signed>(run, out) : dequantiseAs<Levels::Unsigned>(run, out);
}

template <bool areBytes>
void dequantiseBlockVectors(const std::uint8_t* blocks, std::size_t count, float* HWY_RESTRICT out) {
    const hn::CappedTag<float, 16> d;
    const hn::RebindToSigned<decltype(d)> di;
    for (; count > 0; --count, blocks += areBytes ? 34 : 18, out += 32) {
        std::uint16_t half = 0;
        std::memcpy(&half, blocks, sizeof half);
        const auto scale = fromHalves(d, hn::Set(hn::Rebind<std::uint16_t, decltype(d)>(), half));
        const auto store = [&](auto codes, std::size_t at)
                               HWY_ATTR { hn::StoreU(hn::Mul(hn::ConvertTo(d, codes), scale), d, out + at); };
        for (std::size_t i = 0; i < 16; i += hn::Lanes(d)) {
            if constexpr (areBytes) {
                const hn::Rebind<std::int8_t, decltype(d)> bytes;
                store(hn::PromoteTo(di, hn::LoadU(bytes, reinterpret_cast<const std::int8_t*>(blocks) + 2 + i)), i);
                store(hn::PromoteTo(di, hn::LoadU(bytes, reinterpret_cast<const std::int8_t*>(blocks) + 18 + i)),
                      16 + i);
            } else {
                const auto pairs =
                    hn::PromoteTo(di, hn::LoadU(hn::Rebind<std::uint8_t, decltype(d)>(), blocks + 2 + i));
                store(hn::Sub(hn::And(pairs, hn::Set(di, 15)), hn::Set(di, 8)), i);
                store(hn::Sub(hn::ShiftRight<4>(pairs), hn::Set(di, 8)), 16 + i);
            }
        }
    }
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
