#pragma once

#include "core/traces/Trace.h"

namespace ts::traces {

/// What the `cat` of a slice says about it.
struct Category {
    enum class Sort : std::uint8_t {
        /// The kind is all there is to say.
        Plain,
        /// No profiler that we know writes it, so it is taken for an operator unless it lies on a device.
        Unknown,
        /// A device's queue, whose kernels, copies and waits are told apart by name.
        DeviceTask,
        /// It has no duration, whatever its `dur`.
        Instant,
        /// It is drawn, but is neither work nor one of the usual markers.
        Uncounted,
    };

    Kind kind = Kind::Op;
    Sort sort = Sort::Plain;
};

Category categoryNamed(std::string_view name);

/// A kernel, a transfer, or for a wait a marker.
Kind kindOfDeviceTask(std::string_view name);

/// Whether a kernel moves data between devices.
bool isCollective(std::string_view kernel);

} // namespace ts::traces
