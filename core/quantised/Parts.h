#pragma once

#include "core/base/Error.h"
#include "core/json/Json.h"
#include "core/tensor/Tensor.h"

namespace ts::quantised {

/// What a file says of a tensor subclass of torchao, whose inner tensors are listed one by one.
struct Subclass {
    std::string type;
    Shape blockSize;
    /// How the name of the whole ends, and what its parts have in the place of that ending, before their own names.
    std::string ending;
    std::string prefix;
    std::vector<std::string> parts;
    /// Its target_dtype, such as "int4", if it has one.
    std::string codeType;
};

/// The stored tensors whose names start with one stem, such as "layers.0.up_proj.", as a scheme sees them.
class Parts {
public:
    virtual ~Parts() = default;

    /// The tensor with that ending, or null. Throws the Error of one that is there but cannot be read.
    virtual TensorPtr find(std::string_view ending) const = 0;
    /// The stem as it stands in its file.
    virtual std::string_view stem() const = 0;
    /// The model's settings for quantisation, from the files beside it; null if there are none.
    virtual const Json& settings() const = 0;
    virtual const Subclass* subclass() const = 0;
    /// The dump, for errors.
    virtual const std::string& file() const = 0;
    virtual void warn(Problem warning) const = 0;

    /// Like find(), but throws an Error if it is missing, complex or empty.
    TensorPtr need(std::string_view ending) const;
    /// The same for one that must be of that rank, and of that type if one is given.
    TensorPtr need(std::string_view ending, std::size_t rank, std::optional<DType> type = {}) const;
    /// The values of one that must have so many.
    std::vector<float> numbers(std::string_view ending, Index count) const;
    bool has(std::string_view ending, DType type) const;

    /// Throws the Error of parts that do not fit one another.
    [[noreturn]] void misfit(const std::string& why) const;
    /// "qzeros is i32 [2, 4]".
    std::string described(std::string_view ending) const;
    /// Throws unless that part has the shape. `reason` says what asks for it.
    void requireShape(std::string_view ending, const Shape& shape, const std::string& reason) const;
};

} // namespace ts::quantised
