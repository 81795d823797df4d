#pragma once

#include "core/traces/Interner.h"
#include "core/traces/Trace.h"

#include <algorithm>
#include <functional>
#include <map>

namespace ts::traces {

/// How often a fault occurs, and the byte of the first.
struct Tally {
    std::int64_t count = 0;
    std::uint64_t first = 0;

    void add(std::uint64_t byte, std::int64_t times = 1) {
        first = count == 0 ? byte : first;
        count += times;
    }
    void add(const Tally& later) { add(later.first, later.count); }
};

/// The events of a stretch of a file, in its order, before anything is known that may stand elsewhere in the file.
struct Events {
    /// What links a slice to others. An id is 0 if absent.
    struct Ids {
        std::uint64_t correlation = 0;
        /// For an async event, the key that its halves share.
        std::uint64_t external = 0;
    };
    using Traits = std::uint16_t;
    enum Trait : Traits {
        HasNoCategory = 1,
        HasCorrelationId = 2,
        HasTransferDetails = 4,
        HasStepNumber = 8,
        IsBegin = 16,
        IsEnd = 32,
        IsInstant = 64,
        IsAsync = 128,
        HasUnknownCategory = 256,
        IsDeviceTask = 512,
    };
    struct Flow {
        std::uint64_t key;
        Nanos time;
        std::uint32_t track;
        bool isFinish;
    };
    struct Allocation {
        Nanos time;
        std::int64_t deviceType = 0;
        std::int64_t deviceId = 0;
        double bytes = 0;
        std::optional<double> allocated;
        std::optional<double> reserved;
    };
    struct Count {
        Nanos time;
        double value;
        std::uint32_t track;
        std::uint32_t name;
        std::uint32_t series;
    };
    struct Naming {
        std::uint32_t track;
        std::uint32_t name;
        bool isOfProcess;
    };

    std::string_view format = chromeFormat;
    Interner names;
    Interner details;
    /// Each is a pid, `trackSeparator` and a tid. A second separator ends that of the thread's async events.
    Interner tracks;
    /// Parallel. A slice's kind is what its category alone suggests, and B and E events are not yet joined.
    std::vector<Slice> slices;
    std::vector<Ids> ids;
    std::vector<Traits> traits;
    /// The category, among `names`, of each slice with the trait HasUnknownCategory, in their order.
    std::vector<std::uint32_t> unknownCategories;
    std::vector<Flow> flows;
    std::vector<Allocation> allocations;
    std::vector<Count> counts;
    std::vector<Naming> namings;

    std::int64_t items = 0;
    std::int64_t events = 0;
    Tally repaired;
    Tally skipped;
    Tally badTimes;
    /// The events that no table counts, by words such as "of the phase P".
    std::map<std::string, std::int64_t> uncounted;

    void reserve(std::size_t sliceCount);
    void append(const Events& later);
    void eraseSlicesIf(const std::function<bool(SliceId)>& isUnwanted);
};

/// The arguments that people look at and that repeat. Those that differ for each event would cost more than the slice.
inline bool isWorthKeeping(std::string_view key) {
    using namespace std::string_view_literals;
    constexpr std::array kept{"Input type"sv,
                              "Input Dims"sv,
                              "Input dims"sv,
                              "Concrete Inputs"sv,
                              "grid"sv,
                              "block"sv,
                              "bytes"sv,
                              "registers per thread"sv,
                              "shared memory"sv,
                              "est. achieved occupancy %"sv,
                              "Collective name"sv,
                              "In msg nelems"sv,
                              "Group size"sv,
                              "dtype"sv,
                              "hlo_op"sv,
                              "hlo_module"sv,
                              "kernel_details"sv,
                              "step_num"sv};
    return std::ranges::find(kept, key) != kept.end();
}

/// A byte that valid UTF-8 never has.
inline constexpr char trackSeparator = '\xFF';

} // namespace ts::traces
