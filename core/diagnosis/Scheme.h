#pragma once

#include "core/base/Control.h"
#include "core/tensor/Tensor.h"

namespace ts {

/// A quantisation scheme, as far as the name of its dtype tells: "q4_0", "int4/g128", "f8_e4m3fn/128x128".
class Scheme {
public:
    explicit Scheme(std::string_view dtype);

    int bits() const { return m_bits; }
    /// The relative RMS error that it gives on values with light tails, which need not be read for this.
    double leastError() const;
    /// The same on these very values. `hasOwnLayout` says that their rows are those that were quantised.
    double errorOn(const Tensor& values, bool hasOwnLayout, const Control& control) const;

private:
    /// The distance of two levels, over a block's largest magnitude.
    double step() const { return m_hasWideRange ? 0 : 2 / (std::ldexp(1.0, m_bits) - 1); }

    int m_bits = 8;
    /// What a floating-point code costs each value, whatever its block.
    double m_mantissaError = 0;
    bool m_hasWideRange = false;
    /// The block that shares a scale; 0 stands for a whole axis.
    Index m_rows = 0;
    Index m_columns = 0;
};

} // namespace ts
