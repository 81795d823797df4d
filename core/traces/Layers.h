#pragma once

// vLLM's two tables of time by layer.
#include "core/base/Control.h"
#include "core/traces/Trace.h"

namespace ts::traces {

struct LayerRow {
    /// Indices into the table's names and rows.
    std::uint32_t name = 0;
    std::uint32_t parent = none;
    std::uint32_t depth = 0;
    /// The first that it stands for.
    SliceId slice = none;
    std::uint32_t invocations = 1;
    bool isKernel = false;
    Nanos cpu = 0;
    Nanos gpu = 0;
};

/// A tree in pre-order.
struct Layers {
    /// The figures of a layerwise file, which are passed on untouched.
    struct Given {
        std::optional<double> cpu;
        std::optional<double> gpu;
        std::optional<double> percent;
        std::string opStack;
    };

    std::vector<std::string> names;
    std::vector<LayerRow> rows;
    /// One for each row, if there is no trace.
    std::vector<Given> given;
    TracePtr trace;
    /// The GPU time inside modules.
    Nanos total = 0;

    const std::string& name(std::size_t row) const { return names[rows[row].name]; }
    /// The ancestors' names, joined by slashes.
    std::string parentPath(std::size_t row) const;
    std::optional<double> cpuMicros(std::size_t row) const { return trace ? micros(rows[row].cpu) : given[row].cpu; }
    std::optional<double> gpuMicros(std::size_t row) const { return trace ? micros(rows[row].gpu) : given[row].gpu; }
    std::optional<double> percent(std::size_t row) const;
    /// For a GPU row of the modules table, its op and those around it, inside the module.
    std::string opStack(std::size_t row) const;
};

/// A row for each module call and each GPU slice inside one.
Layers moduleRows(const TracePtr& trace, const Scope& scope, const Control& control = {});

/// "Linear" for "Linear_12".
std::string_view withoutNumber(std::string_view name);

/// Merges the rows of equal path, without the numbers of their modules. `merged` gets the new row of each old one.
Layers summaryOf(const Layers& modules, const Control& control = {}, std::vector<std::uint32_t>* merged = nullptr);

/// An op with its arguments, as in "mm(bfloat16[8, 512], bfloat16[512, 64])".
std::string callText(const Trace& trace, SliceId op);

} // namespace ts::traces
