#pragma once

// Lazy views of packed codes. The caller has checked that the shapes fit.
#include "core/tensor/Tensor.h"

#include <array>

namespace ts::quantised {

/// The number of elements of `type` that hold a bit stream.
inline Index packedLength(Index codes, Index bits, DType type) {
    return divideUp(codes * bits, 8 * static_cast<Index>(sizeOf(type)));
}

/// The u8 codes of a tensor whose every row is a bit stream of `length` of them.
TensorPtr unpackedRows(TensorPtr packed, Index bits, Index length, bool isHighFirst = false);

/// Where in a 32-bit word each of eight codes lies, counted in half-bytes from the lowest.
using NibbleOrder = std::array<unsigned, 8>;
inline constexpr NibbleOrder lowestFirst{0, 1, 2, 3, 4, 5, 6, 7};
/// The u8 codes of a tensor of words, of which each holds those of eight neighbouring rows.
TensorPtr unpackedColumns(TensorPtr words, const NibbleOrder& order);

/// A u8 tensor whose last axis is 16 bytes, as u32: that axis and the one before it become one.
TensorPtr asWords(TensorPtr bytes);

TensorPtr withLastAxesSwapped(const TensorPtr& tensor);
/// The same for 32-bit elements, and faster. It reads a large matrix in wide strips, of which all
/// such tensors together keep four, so that going down its rows does not read the file over and over.
TensorPtr transposedWords(TensorPtr words);

} // namespace ts::quantised
