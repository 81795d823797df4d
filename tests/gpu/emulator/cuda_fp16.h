#pragma once

#include "core/tensor/Values.h"

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
struct __half {
    unsigned short bits;
};
inline __half __ushort_as_half(unsigned short bits) {
    return {bits};
}
inline float __half2float(__half value) {
    return ts::halfToFloat(value.bits);
}
// NOLINTEND(readability-identifier-naming)
