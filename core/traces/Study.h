#pragma once

#include "core/traces/Profile.h"
#include "core/traces/Totals.h"

namespace ts::traces {

enum class TableKind { Ops, Kernels, Modules, Summary };
inline constexpr std::array allTables{TableKind::Ops, TableKind::Kernels, TableKind::Modules, TableKind::Summary};
inline constexpr std::array<std::string_view, allTables.size()> tableNames{"ops", "kernels", "modules", "summary"};
inline std::string_view nameOf(TableKind table) {
    return tableNames[static_cast<std::size_t>(table)];
}

/// The figures of a part of one profile. Tables that were not asked for are empty.
struct Study {
    ProfilePtr profile;
    Scope scope;
    /// Null for a trace of events.
    const Phase* phase = nullptr;
    Overview overview;
    std::vector<OpRow> ops;
    std::vector<KernelRow> kernels;
    std::shared_ptr<const Layers> modules = std::make_shared<Layers>();
    std::shared_ptr<const Layers> summary = modules;
};

using StudyPtr = std::shared_ptr<const Study>;

/// A scope that takes GPU slices by their own time does so for the overview and the kernels. Ops and modules always
/// count what they launch.
StudyPtr study(const ProfilePtr& profile, const Scope& scope, const std::optional<std::string>& phase,
               const std::vector<TableKind>& tables, const Control& control = {});

/// One row of a table in two studies.
struct Change {
    struct Amounts {
        std::int64_t invocations = 0;
        /// Nothing where the table has no such time.
        std::optional<Nanos> cpu, selfCpu, gpu, selfGpu;
    };

    std::string name;
    std::string parent;
    bool isKernel = false;
    std::optional<Amounts> baseline;
    std::optional<Amounts> target;

    std::string_view status() const { return !target ? "removed" : !baseline ? "added" : "both"; }
    Amounts delta() const;
};

/// The largest changes first. Tree rows deeper than `depth` are left out.
std::vector<Change> changesOf(const Study& baseline, const Study& target, TableKind table, std::uint32_t depth = none);

} // namespace ts::traces
