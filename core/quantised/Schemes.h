#pragma once

#include "core/quantised/Parts.h"

namespace ts::quantised {

/// One way to store a weight as several tensors. Its names are endings, which follow one stem.
struct Scheme {
    /// Its parts. A tensor whose name ends in the first sets off the search for the others, of which any may be absent.
    std::vector<std::string_view> parts;
    /// What the weight is called.
    std::string_view weight;
    /// Whether the tensors are of this scheme, sound or not.
    bool (*recognises)(const Parts&);
    /// Throws an Error if they do not fit together.
    TensorPtr (*read)(const Parts&);
    /// Its library turns a Conv1D of transformers, whose weight is [inputs, outputs], into a Linear.
    bool turnsConv1D = false;
};

/// In the order in which they are tried.
const std::vector<Scheme>& allSchemes();

// Each family has a file in schemes/.
bool isScaledBytes(const Parts& parts);
TensorPtr readScaledBytes(const Parts& parts);
bool isCompressedIntegers(const Parts& parts);
TensorPtr readCompressedIntegers(const Parts& parts);
bool isCompressedFp4(const Parts& parts);
TensorPtr readCompressedFp4(const Parts& parts);
bool isModelOptFp4(const Parts& parts);
TensorPtr readModelOptFp4(const Parts& parts);
bool isGptOss(const Parts& parts);
TensorPtr readGptOss(const Parts& parts);
bool isAwq(const Parts& parts);
TensorPtr readAwq(const Parts& parts);
bool isGptq(const Parts& parts);
TensorPtr readGptq(const Parts& parts);
bool isBitsAndBytes4(const Parts& parts);
TensorPtr readBitsAndBytes4(const Parts& parts);
bool isBitsAndBytes8(const Parts& parts);
TensorPtr readBitsAndBytes8(const Parts& parts);
bool isMlx(const Parts& parts);
TensorPtr readMlx(const Parts& parts);

/// torchao has no row, as its files name the parts themselves: see Subclass.
TensorPtr readTorchao(const Parts& parts);
bool isTorchaoPart(const Subclass& subclass, std::string_view part);

} // namespace ts::quantised
