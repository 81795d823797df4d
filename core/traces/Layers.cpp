#include "core/traces/Layers.h"

#include "core/base/LargePages.h"
#include "core/base/Text.h"
#include "core/traces/Interner.h"
#include "core/traces/Totals.h"

#include <algorithm>

namespace ts::traces {
namespace {

class ModuleLister {
public:
    ModuleLister(const TracePtr& trace, const Scope& scope)
        : m_trace(*trace), m_layers{.trace = trace}, m_nameOf(trace->names.size() * 2, none),
          m_tracks(trace->tracks.size()) {
        std::size_t rows = 0;
        for (std::uint32_t at = 0; at < m_trace.work.size(); ++at)
            if (const Work& work = m_trace.work[at]; scope.keeps(m_trace, work) && scope.keeps(m_trace, work.module))
                m_tracks[m_trace.slices[work.module].track].work.push_back(at);
        const auto timesOf = [this](std::uint32_t at) {
            return std::pair(m_trace.work[at].launchTime, m_trace.slices[m_trace.work[at].slice].start);
        };
        for (std::uint32_t at = 0; at < m_tracks.size(); ++at) {
            Pending& track = m_tracks[at];
            if (!std::ranges::is_sorted(track.work, {}, timesOf))
                std::ranges::stable_sort(track.work, {}, timesOf);
            track.modules = scope.among(m_trace, m_trace.tracks[at][Group::Modules]);
            for (const SliceId id : track.modules)
                if (!scope.keeps(m_trace, m_trace.parents[id]))
                    m_roots.push_back(id);
            rows += track.modules.size() + track.work.size();
        }
        const auto startOf = [this](SliceId id) { return m_trace.slices[id].start; };
        if (!std::ranges::is_sorted(m_roots, {}, startOf))
            std::ranges::stable_sort(m_roots, {}, startOf);
        reserveInLargePages(m_layers.rows, rows);
    }

    Layers list(const Control& control) && {
        for (const SliceId root : m_roots) {
            control.check();
            listTree(m_tracks[m_trace.slices[root].track]);
        }
        for (std::size_t row = m_layers.rows.size(); row-- > 0;) {
            const LayerRow& child = m_layers.rows[row];
            addTo(child.parent == none ? m_layers.total : m_layers.rows[child.parent].gpu, child.gpu);
        }
        m_layers.names = std::move(m_names).texts();
        return std::move(m_layers);
    }

private:
    struct Pending {
        std::span<const SliceId> modules;
        std::vector<std::uint32_t> work;
        std::size_t nextWork = 0;
    };

    /// The track's next module is a root. Work is listed when all modules that start no later than its launch are.
    void listTree(Pending& track) {
        std::uint32_t parent = none;
        do {
            std::uint32_t open = add(track.modules.front(), parent);
            track.modules = track.modules.subspan(1);
            const Nanos next = track.modules.empty() ? never : m_trace.slices[track.modules.front()].start;
            for (; track.nextWork < track.work.size(); ++track.nextWork) {
                const Work& work = m_trace.work[track.work[track.nextWork]];
                if (work.launchTime >= next)
                    break;
                add(work.slice, open = rowOf(work.module, open));
            }
            parent = track.modules.empty() ? none : rowOf(m_trace.parents[track.modules.front()], open);
        } while (parent != none);
    }

    /// Looks at `row` and its ancestors.
    std::uint32_t rowOf(SliceId module, std::uint32_t row) const {
        while (row != none && m_layers.rows[row].slice != module)
            row = m_layers.rows[row].parent;
        return row;
    }

    std::uint32_t add(SliceId id, std::uint32_t parent) {
        const Slice& slice = m_trace.slices[id];
        const bool isKernel = slice.kind != Kind::Module;
        std::uint32_t& name = m_nameOf[2 * std::size_t{slice.name} + (isKernel ? 1 : 0)];
        if (name == none)
            name = m_names(std::string_view(m_trace.names[slice.name]).substr(isKernel ? 0 : modulePrefix.size()));
        m_layers.rows.push_back({name, parent, parent == none ? 0 : m_layers.rows[parent].depth + 1, id, 1, isKernel,
                                 isKernel ? 0 : slice.duration, isKernel ? slice.duration : 0});
        return static_cast<std::uint32_t>(m_layers.rows.size() - 1);
    }

    const Trace& m_trace;
    Layers m_layers;
    Interner m_names;
    std::vector<std::uint32_t> m_nameOf;
    std::vector<Pending> m_tracks;
    std::vector<SliceId> m_roots;
};

/// Reorders rows whose parents precede them, and returns the new place of each.
std::vector<std::uint32_t> putInPreOrder(std::vector<LayerRow>& rows) {
    std::vector<std::uint32_t> sizes(rows.size(), 1);
    for (std::size_t row = rows.size(); row-- > 0;)
        if (rows[row].parent != none)
            sizes[rows[row].parent] += sizes[row];
    std::vector<std::uint32_t> places(rows.size());
    std::vector<std::uint32_t> nextChild(rows.size());
    std::vector<LayerRow> ordered(rows.size());
    std::uint32_t nextRoot = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::uint32_t parent = rows[row].parent;
        std::uint32_t& next = parent == none ? nextRoot : nextChild[parent];
        places[row] = std::exchange(next, next + sizes[row]);
        nextChild[row] = places[row] + 1;
        ordered[places[row]] = rows[row];
        ordered[places[row]].parent = parent == none ? none : places[parent];
    }
    rows = std::move(ordered);
    return places;
}

} // namespace

std::string Layers::parentPath(std::size_t row) const {
    std::vector<std::string> path;
    for (std::uint32_t at = rows[row].parent; at != none; at = rows[at].parent)
        path.push_back(name(at));
    std::ranges::reverse(path);
    return join(path, "/");
}

std::optional<double> Layers::percent(std::size_t row) const {
    return trace ? percentOf(rows[row].gpu, total) : given[row].percent;
}

std::string Layers::opStack(std::size_t row) const {
    if (!trace)
        return given[row].opStack;
    std::vector<std::string> calls;
    if (const Work* work = rows[row].isKernel ? trace->workOf(rows[row].slice) : nullptr)
        for (SliceId op = trace->opAt(work->launch);
             op != none && trace->slices[op].start >= trace->slices[work->module].start;
             op = trace->opAt(trace->parents[op]))
            calls.push_back(callText(*trace, op));
    return join(calls, " <- ");
}

Layers moduleRows(const TracePtr& trace, const Scope& scope, const Control& control) {
    return ModuleLister(trace, scope).list(control);
}

std::string_view withoutNumber(std::string_view name) {
    const std::size_t last = name.find_last_not_of("0123456789");
    return last != std::string_view::npos && last + 1 < name.size() && name[last] == '_' ? name.substr(0, last) : name;
}

Layers summaryOf(const Layers& modules, const Control& control, std::vector<std::uint32_t>* merged) {
    Layers summary{.trace = modules.trace, .total = modules.total};
    Interner names;
    std::vector<std::array<std::uint32_t, 2>> nameOf;
    nameOf.reserve(modules.names.size());
    for (const std::string& name : modules.names)
        nameOf.push_back({names(withoutNumber(name)), names(name)});
    std::unordered_map<std::uint64_t, std::uint32_t> known;
    std::vector<std::uint32_t> path;
    for (LayerRow row : modules.rows) {
        control.check();
        path.resize(row.depth);
        row.parent = path.empty() ? none : path.back();
        row.name = nameOf[row.name][row.isKernel ? 1 : 0];
        const auto [found, isNew] = known.try_emplace(std::uint64_t{row.parent} << 32U | row.name, summary.rows.size());
        path.push_back(found->second);
        if (merged)
            merged->push_back(found->second);
        if (isNew) {
            summary.rows.push_back(row);
            continue;
        }
        LayerRow& total = summary.rows[found->second];
        ++total.invocations;
        addTo(total.cpu, row.cpu);
        addTo(total.gpu, row.gpu);
    }
    const std::vector<std::uint32_t> places = putInPreOrder(summary.rows);
    if (merged)
        std::ranges::transform(*merged, merged->begin(), [&](std::uint32_t row) { return places[row]; });
    summary.names = std::move(names).texts();
    return summary;
}

} // namespace ts::traces
