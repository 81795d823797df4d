#pragma once

#include "gpu/kernels/Common.cuh"

namespace ts::gpu {

template <class T> using Pack = std::array<T, packSize>;

__device__ inline float halfAsFloat(unsigned bits) {
    return __half2float(__ushort_as_half(static_cast<unsigned short>(bits)));
}

/// A pack of f64, f32, f16 or bf16 as it is stored.
template <DType type> using StoredPack = std::array<uint4, type == DType::F64 ? 4 : type == DType::F32 ? 2 : 1>;

/// Elements `packSize · index` onward, in 16-byte loads.
template <DType type> __device__ StoredPack<type> loadStored(const void* __restrict__ data, Index index) {
    StoredPack<type> parts;
#pragma unroll
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const uint4 part = static_cast<const uint4*>(data)[index * parts.size() + i];
        parts[i] = part;
    }
    return parts;
}

template <DType type> __device__ auto unpack(const StoredPack<type>& parts) {
    if constexpr (type == DType::F64 || type == DType::F32) {
        return bitsAs<Pack<std::conditional_t<type == DType::F64, double, float>>>(parts);
    } else {
        const auto words = bitsAs<std::array<unsigned, 4>>(parts);
        Pack<float> pack;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            pack[2 * i] = type == DType::F16 ? halfAsFloat(words[i]) : bitsAs<float>(words[i] << 16U);
            pack[2 * i + 1] = type == DType::F16 ? halfAsFloat(words[i] >> 16U) : bitsAs<float>(words[i] & 0xFFFF0000U);
        }
        return pack;
    }
}

template <DType type> __device__ auto loadPack(const void* __restrict__ data, Index index) {
    return unpack<type>(loadStored<type>(data, index));
}

/// Of f32, f16 or bf16.
__device__ inline Pack<float> loadPack(const DeviceValues& values, Index index) {
    return values.type == DType::F32   ? loadPack<DType::F32>(values.data, index)
           : values.type == DType::F16 ? loadPack<DType::F16>(values.data, index)
                                       : loadPack<DType::BF16>(values.data, index);
}

template <class T> __device__ void storePack(const Pack<T>& v, T* to) {
    const auto parts = bitsAs<std::array<uint4, sizeof(Pack<T>) / 16>>(v);
#pragma unroll
    for (std::size_t i = 0; i < parts.size(); ++i)
        reinterpret_cast<uint4*>(to)[i] = parts[i];
}

/// Put in the top bits of a float, an 8-bit value is off by just the difference of the two biases.
__device__ inline float float8(unsigned byte, unsigned mantissaBits, float rebias) {
    return bitsAs<float>((byte & 0x80U) << 24U | (byte & 0x7FU) << (23 - mantissaBits)) * rebias;
}

__device__ inline float loadByteFloat(DType type, unsigned byte) {
    const auto notANumber = bitsAs<float>(0x7FC00000U);
    switch (type) {
    case DType::F8E4M3Fn: return (byte & 0x7FU) == 0x7F ? notANumber : float8(byte, 3, 0x1p120F);
    case DType::F8E4M3Fnuz: return byte == 0x80 ? notANumber : float8(byte, 3, 0x1p119F);
    case DType::F8E5M2: return halfAsFloat(byte << 8U);
    case DType::F8E5M2Fnuz: return byte == 0x80 ? notANumber : float8(byte, 2, 0x1p111F);
    default: return byte == 0xFF ? notANumber : byte == 0 ? 0x1p-127F : bitsAs<float>(byte << 23U);
    }
}

template <class T> __device__ T storedAt(const DeviceValues& values, Index index) {
    return static_cast<const T*>(values.data)[index];
}

/// One element of a dtype that fits a float.
__device__ inline float loadFloat(const DeviceValues& values, Index index) {
    if (values.type == DType::F32)
        return storedAt<float>(values, index);
    if (values.type > DType::BF16)
        return loadByteFloat(values.type, storedAt<std::uint8_t>(values, index));
    const unsigned bits = storedAt<std::uint16_t>(values, index);
    return values.type == DType::F16 ? halfAsFloat(bits) : bitsAs<float>(bits << 16U);
}

/// One element of any dtype, as decode() gives it.
__device__ inline double loadDouble(const DeviceValues& values, Index index) {
    switch (values.type) {
    case DType::F64: return storedAt<double>(values, index);
    case DType::I64: return static_cast<double>(storedAt<std::int64_t>(values, index));
    case DType::I32: return storedAt<std::int32_t>(values, index);
    case DType::I16: return storedAt<std::int16_t>(values, index);
    case DType::I8: return storedAt<std::int8_t>(values, index);
    case DType::U64: return static_cast<double>(storedAt<std::uint64_t>(values, index));
    case DType::U32: return storedAt<std::uint32_t>(values, index);
    case DType::U16: return storedAt<std::uint16_t>(values, index);
    case DType::U8: return storedAt<std::uint8_t>(values, index);
    case DType::Bool: return storedAt<std::uint8_t>(values, index) != 0 ? 1 : 0;
    case DType::C64:
        return hypot(double{storedAt<float>(values, 2 * index)}, double{storedAt<float>(values, 2 * index + 1)});
    case DType::C128: return hypot(storedAt<double>(values, 2 * index), storedAt<double>(values, 2 * index + 1));
    default: return loadFloat(values, index);
    }
}

template <class Real> __device__ Real loadAs(const DeviceValues& values, Index index) {
    if constexpr (std::is_same_v<Real, float>)
        return loadFloat(values, index);
    else
        return loadDouble(values, index);
}

/// f32, f16 and bf16 have kernels of their own.
constexpr bool isCommon(DType type) {
    return type == DType::F32 || type == DType::F16 || type == DType::BF16;
}

/// Calls `visit` with a common dtype as a compile-time constant.
template <class Visit> void withCommonType(DType type, Visit visit) {
    if (type == DType::F32)
        visit(std::integral_constant<DType, DType::F32>());
    else if (type == DType::F16)
        visit(std::integral_constant<DType, DType::F16>());
    else
        visit(std::integral_constant<DType, DType::BF16>());
}

/// Calls `visit` with this thread's share of the elements.
template <class Real, class Visit> __device__ void forEachValue(const DeviceValues& values, Visit visit) {
    const auto count = static_cast<unsigned>(values.count);
    unsigned packs = 0;
    if constexpr (std::is_same_v<Real, float>) {
        packs = isCommon(values.type) ? count / packSize : 0;
        for (unsigned index = threadInGrid(); index < packs; index += threadsInGrid()) {
            const Pack<float> pack = loadPack(values, index);
#pragma unroll
            for (const float value : pack)
                visit(value);
        }
    }
    for (unsigned index = packs * packSize + threadInGrid(); index < count; index += threadsInGrid())
        visit(loadAs<Real>(values, index));
}

} // namespace ts::gpu
