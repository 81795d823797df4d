#include "core/dumps/NpyHeader.h"

#include <fmt/format.h>

namespace ts {

std::string npyHeader(DType type, const Shape& shape) {
    std::string literal = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                      infoOf(type).numpy, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    literal.append(63 - (literal.size() + 10) % 64, ' ').push_back('\n');
    std::string header("\x93NUMPY\1\0", 8);
    appendNumber(header, static_cast<std::uint16_t>(literal.size()));
    return header + literal;
}

} // namespace ts
