#include "core/traces/Columns.h"

#include <algorithm>

namespace ts::traces {
namespace {

/// Describes the columns of a list that `owner` keeps alive.
template <class Row> class Builder {
public:
    Builder(std::string_view name, std::shared_ptr<const void> owner, const std::vector<Row>& rows,
            std::size_t top = Limits().top)
        : m_rows(std::move(owner), &rows), m_table{std::string(name), {}, allRows(std::min(rows.size(), top)), 1} {}

    template <class Get>
    Builder& add(std::string key, std::string title, Look look, bool brief, Get get, std::string help = {}) {
        const auto cell = [rows = m_rows, get, look](std::size_t row) {
            Cell value(std::invoke(get, (*rows)[row]));
            if (const auto* nanos = std::get_if<Whole>(&value.value); nanos && look == Look::Micros)
                value = micros(static_cast<Nanos>(nanos->value));
            return value;
        };
        m_table.columns.push_back({std::move(key), std::move(title), std::move(help), look, cell, brief});
        return *this;
    }
    Table table() { return std::move(m_table); }

private:
    std::shared_ptr<const std::vector<Row>> m_rows;
    Table m_table;
};

Table opTable(const StudyPtr& study, std::size_t top) {
    return Builder("ops", study, study->ops, top)
        .add("name", "Operator", Look::Text, true, &OpRow::name)
        .add("kind", "Kind", Look::Text, false, [](const OpRow& row) { return nameOf(row.kind); })
        .add("invocations", "Calls", Look::Count, true, &OpRow::invocations)
        .add("cpu_time_us", "CPU", Look::Micros, true, &OpRow::cpu, "Its duration on the host")
        .add("self_cpu_time_us", "Self CPU", Look::Micros, true, &OpRow::selfCpu, "Less the calls inside it")
        .add("cuda_time_us", "GPU", Look::Micros, true, &OpRow::gpu,
             "The GPU work that it and the calls inside it launch")
        .add("self_cuda_time_us", "Self GPU", Look::Micros, true, &OpRow::selfGpu,
             "The GPU work that it launches itself")
        .table();
}

Table kernelTable(const StudyPtr& study, std::size_t top) {
    return Builder("kernels", study, study->kernels, top)
        .add("name", "Kernel", Look::Text, true, &KernelRow::name)
        .add("type", "Type", Look::Text, false,
             [](const KernelRow& row) { return workTypeNames[static_cast<std::size_t>(row.type)]; })
        .add("invocations", "Calls", Look::Count, true, &KernelRow::invocations)
        .add("cuda_time_us", "GPU", Look::Micros, true, &KernelRow::gpu)
        .add("pct_cuda_time", "%", Look::Level, true, &KernelRow::percent, "Of all GPU work")
        .add("min_us", "Min", Look::Micros, true, &KernelRow::shortest)
        .add("max_us", "Max", Look::Micros, true, &KernelRow::longest)
        .add("op", "Operator", Look::Text, true, &KernelRow::op, "The operator that launches most of it")
        .table();
}

Table layerTable(const std::shared_ptr<const Layers>& layers, TableKind kind, std::uint32_t depth) {
    Table table{std::string(nameOf(kind))};
    table.rows.reserve(layers->rows.size());
    for (std::size_t row = 0; row < layers->rows.size(); ++row)
        if (layers->rows[row].depth <= depth)
            table.rows.push_back(row);
    const auto add = [&](const char* key, const char* title, Look look, bool brief, auto get, const char* help = "") {
        const auto cell = [layers, get](std::size_t row) { return Cell(std::invoke(get, *layers, row)); };
        table.columns.push_back({key, title, help, look, cell, brief});
    };
    add("depth", "Depth", Look::Count, false,
        [](const Layers& all, std::size_t row) -> std::int64_t { return all.rows[row].depth; });
    add("parent", "Inside", Look::Text, false, &Layers::parentPath);
    add("name", "Module", Look::Text, true, &Layers::name);
    add("kind", "Kind", Look::Text, false, [](const Layers& all, std::size_t row) {
        return nameOf(all.rows[row].isKernel ? Kind::Kernel : Kind::Module);
    });
    add("cpu_time_us", "CPU", Look::Micros, true, &Layers::cpuMicros, "Its duration on the host");
    add("cuda_time_us", "GPU", Look::Micros, true, &Layers::gpuMicros, "The GPU work that is launched inside it");
    add("pct_cuda_time", "%", Look::Level, true, &Layers::percent, "Of the GPU work inside modules");
    if (kind == TableKind::Modules)
        add("trace", "Launched by", Look::Text, true, &Layers::opStack,
            "The operators around the launch, innermost first");
    else
        add("invocations", "Calls", Look::Count, true,
            [](const Layers& all, std::size_t row) -> std::int64_t { return all.rows[row].invocations; });
    return table;
}

template <class Row, class Get> void addGpuColumns(Builder<Row>& builder, Get gpu) {
    const auto time = [&](const char* key, const char* title, auto get, const char* help) {
        builder.add(
            key, title, Look::Micros, true, [gpu, get](const Row& row) { return std::invoke(get, gpu(row)); }, help);
    };
    const auto ofType = [](WorkType type) { return [type](const GpuUse& use) { return use[type]; }; };
    builder.add("pid", "GPU", Look::Text, true, [gpu](const Row& row) { return gpu(row).pid; });
    time("span_us", "Span", &GpuUse::span, "From its first start to its last end");
    time("busy_us", "Busy", &GpuUse::busy, "While anything runs");
    time("idle_us", "Idle", [](const GpuUse& use) { return use.span - use.busy; }, "While nothing runs");
    time("compute_us", "Compute", ofType(WorkType::Compute), "");
    time(
        "non_compute_us", "Non-compute", [](const GpuUse& use) { return use.busy - use[WorkType::Compute]; },
        "Communication and transfers that no computation hides");
    time("communication_us", "Communication", ofType(WorkType::Communication), "");
    time("memory_us", "Transfers", ofType(WorkType::Memory), "");
    time("overlap_us", "Overlap", &GpuUse::overlap, "While computation and communication both run");
    builder.add(
        "overlap_pct", "Overlap %", Look::Level, true,
        [gpu](const Row& row) { return percentOf(gpu(row).overlap, gpu(row)[WorkType::Communication]); },
        "Of the communication");
}

const Trace& traceOf(const Study& study) {
    static const Trace empty;
    return study.profile->trace ? *study.profile->trace : empty;
}

} // namespace

Table tableOf(const StudyPtr& study, TableKind table, const Limits& limits) {
    switch (table) {
    case TableKind::Ops: return opTable(study, limits.top);
    case TableKind::Kernels: return kernelTable(study, limits.top);
    default: return layerTable(table == TableKind::Modules ? study->modules : study->summary, table, limits.depth);
    }
}

Table changeTable(const ChangesPtr& changes, TableKind table, const Limits& limits) {
    Builder builder(nameOf(table), changes, *changes, limits.top);
    builder.add("name",
                table == TableKind::Ops       ? "Operator"
                : table == TableKind::Kernels ? "Kernel"
                                              : "Module",
                Look::Text, true, &Change::name);
    if (table == TableKind::Summary)
        builder.add("parent", "Inside", Look::Text, true, &Change::parent);
    builder.add("status", "Status", Look::Text, true, &Change::status);
    const auto addSide = [&](const std::string& key, const std::string& prefix, bool isDelta, auto side) {
        builder.add(key + ".invocations", prefix + "calls", Look::Count, isDelta, [side](const Change& change) {
            const std::optional<Change::Amounts> amounts = std::invoke(side, change);
            return amounts ? Cell(amounts->invocations) : Cell();
        });
        const auto time = [&](const char* name, const char* title, std::optional<Nanos> Change::Amounts::* member,
                              bool brief) {
            builder.add(key + name, prefix + title, isDelta ? Look::SignedMicros : Look::Micros, brief,
                        [side, member](const Change& change) {
                            const std::optional<Nanos> value =
                                std::optional<Change::Amounts>(std::invoke(side, change)).value_or(Change::Amounts()).*
                                member;
                            return value ? Cell(micros(*value)) : Cell();
                        });
        };
        const bool hasSelf = table == TableKind::Ops;
        if (table != TableKind::Kernels)
            time(".cpu_time_us", "CPU", &Change::Amounts::cpu, !hasSelf);
        if (hasSelf)
            time(".self_cpu_time_us", "self CPU", &Change::Amounts::selfCpu, true);
        time(".cuda_time_us", "GPU", &Change::Amounts::gpu, !hasSelf);
        if (hasSelf)
            time(".self_cuda_time_us", "self GPU", &Change::Amounts::selfGpu, true);
    };
    addSide("baseline", "B ", false, &Change::baseline);
    addSide("target", "T ", false, &Change::target);
    addSide("delta", "Δ ", true, &Change::delta);
    return builder.table();
}

Table gpuTable(std::vector<GpuUse> gpus) {
    const auto rows = std::make_shared<const std::vector<GpuUse>>(std::move(gpus));
    Builder builder("gpus", rows, *rows);
    addGpuColumns(builder, std::identity());
    return builder.table();
}

Table rankTable(const ProfilePtr& profile) {
    using Row = std::pair<std::int64_t, GpuUse>;
    const auto rows = std::make_shared<std::vector<Row>>();
    for (const Rank& rank : profile->ranks)
        for (const GpuUse& use : rank.gpus)
            rows->emplace_back(rank.rank, use);
    Builder<Row> builder("ranks", rows, *rows);
    builder.add("rank", "Rank", Look::Count, true, &Row::first);
    addGpuColumns(builder, [](const Row& row) -> const GpuUse& { return row.second; });
    return builder.table();
}

Table stepTable(const StudyPtr& study) {
    return Builder("steps", study, study->overview.steps)
        .add("step", "Step", Look::Count, true, [](const StepTimes& row) { return row.step.number; })
        .add("start_us", "Start", Look::Micros, true, &StepTimes::start)
        .add("cpu_time_us", "CPU", Look::Micros, true, &StepTimes::cpu)
        .add("cuda_time_us", "GPU", Look::Micros, true, &StepTimes::gpu, "The GPU work that is launched in it")
        .table();
}

Table memoryTable(const StudyPtr& study) {
    const auto peakAt = [origin = traceOf(*study).origin](const MemoryCurve& row) {
        const std::vector<double>& values = row.allocated.values;
        return row.allocated.times[std::ranges::max_element(values) - values.begin()] - origin;
    };
    return Builder("memory", study, traceOf(*study).memory)
        .add("device", "Memory", Look::Text, true, &MemoryCurve::device)
        .add("samples", "Samples", Look::Count, true,
             [](const MemoryCurve& row) { return std::ssize(row.allocated.times); })
        .add("peak_bytes", "Peak", Look::Bytes, true,
             [](const MemoryCurve& row) { return std::ranges::max(row.allocated.values); })
        .add("peak_at_us", "At", Look::Micros, true, peakAt)
        .add("last_bytes", "Last", Look::Bytes, true,
             [](const MemoryCurve& row) { return row.allocated.values.back(); })
        .add("peak_reserved_bytes", "Peak reserved", Look::Bytes, true, &MemoryCurve::peakReserved)
        .table();
}

Table counterTable(const StudyPtr& study) {
    return Builder("counters", study, traceOf(*study).counters)
        .add("pid", "Process", Look::Text, true, &Counter::pid)
        .add("name", "Counter", Look::Text, true, &Counter::name)
        .add("series", "Series", Look::Text, true, &Counter::series)
        .add("samples", "Samples", Look::Count, true, [](const Counter& row) { return std::ssize(row.samples.times); })
        .add("min", "Min", Look::Value, true, [](const Counter& row) { return std::ranges::min(row.samples.values); })
        .add("max", "Max", Look::Value, true, [](const Counter& row) { return std::ranges::max(row.samples.values); })
        .add("last", "Last", Look::Value, true, [](const Counter& row) { return row.samples.values.back(); })
        .table();
}

} // namespace ts::traces
