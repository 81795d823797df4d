#pragma once

#include "core/json/Json.h"
#include "core/tensor/Tensor.h"

#include <variant>

namespace ts {

/// What a pickle holds beside its tensors: a number, a boolean, a short text, or a list of them.
struct PlainValue {
    /// A float is a NumPy scalar of at most single precision. An integer beyond 64 bits is the text of its digits.
    using Item = std::variant<bool, std::int64_t, float, double, std::string>;

    std::vector<Item> items;
    bool isList = false;

    /// Numbers are equal by value, in the narrower of their two precisions, and NaN equals NaN.
    bool agreesWith(const PlainValue& other) const;
    Json json() const;
};

/// The first value of a tensor, as a NumPy scalar is.
PlainValue::Item plainItemOf(const Tensor& scalar);

/// The JSON of a plain value as people would type it, with only the start of a long list.
std::string plainText(const Json& value);

} // namespace ts
