#pragma once

// XLA's XSpace, written without the libraries that read it. Times are in microseconds.
#include "tests/support/EventFile.h"

#include <vector>

namespace ts::test::xplane {

using events::nested;

inline std::string number(std::uint64_t field, std::int64_t value) {
    return events::varint(field * 8) + events::varint(static_cast<std::uint64_t>(value));
}

/// The ids of the stats that every plane describes.
enum StatId { CorrelationId = 1, StepNum, MemcpyDetails, HloOp, FusionText };

inline std::string stat(StatId id, std::int64_t value) {
    return nested(4, number(1, id) + number(4, value));
}

inline std::string timed(int type, std::int64_t start, std::int64_t duration, const std::string& stats = {}) {
    return nested(4, number(1, type) + number(2, start * 1'000'000) + number(3, duration * 1'000'000) + stats);
}

inline std::string line(int id, const std::string& name, const std::string& events, std::int64_t startInNanos = 0) {
    return nested(3, number(1, id) + nested(2, name) + number(3, startInNanos) + events);
}

/// The types of events count from 1.
inline std::string plane(const std::string& name, const std::vector<std::string>& types, const std::string& lines) {
    std::string fields = nested(2, name) + lines;
    const auto describe = [&fields](int field, const std::vector<std::string>& names) {
        for (int id = 1; id <= std::ssize(names); ++id)
            fields += nested(field, number(1, id) + nested(2, number(1, id) + nested(2, names[id - 1])));
    };
    describe(4, types);
    describe(5, {"correlation_id", "step_num", "memcpy_details", "hlo_op", "fusion.\"1\""});
    return nested(1, fields);
}

/// Step 3 launches a gemm of 30 and a copy of 5 on GPU 1, whose clock is written from another start.
inline std::string gpuSpace() {
    const std::string gemm =
        timed(1, 10, 30, stat(CorrelationId, 7) + nested(4, number(1, HloOp) + number(7, FusionText)));
    const std::string copy =
        timed(2, 50, 5, stat(CorrelationId, 8) + nested(4, number(1, MemcpyDetails) + nested(5, "")));
    return plane("/device:GPU:1", {"gemm", "upload"},
                 line(1, "Stream #1", gemm + copy, 1'010'000) + line(2, "XLA Ops", timed(1, 10, 30), 1'010'000)) +
           plane("/host:CPU", {"train", "cuLaunchKernel", "MemoryAllocation"},
                 line(9, "python",
                      timed(1, 0, 100, stat(StepNum, 3)) + timed(2, 5, 2, stat(CorrelationId, 7)) +
                          timed(2, 8, 2, stat(CorrelationId, 8)) + timed(3, 12, 0),
                      1'000'000));
}

} // namespace ts::test::xplane
