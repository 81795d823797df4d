#include "core/traces/Totals.h"

#include "core/base/LargePages.h"

#include <algorithm>
#include <map>

namespace ts::traces {
namespace {

/// Adds up the host slices of one track after another.
class OpCounter {
public:
    OpCounter(const Trace& trace, const Scope& scope)
        : m_trace(trace), m_scope(scope), m_rowOfName(trace.names.size(), none) {
        reserveInLargePages(m_ownGpu, trace.work.empty() ? 0 : trace.slices.size());
        m_ownGpu.resize(m_ownGpu.capacity());
        for (const Work& work : trace.work) {
            if (const SliceId op = trace.opAt(work.launch); scope.keeps(trace, work) && op != none) {
                addTo(m_ownGpu[op], trace.slices[work.slice].duration);
            }
        }
    }

    void add(const Track& track) {
        const std::span<const SliceId> ids = m_scope.among(m_trace, track[Group::Host]);
        const std::vector<SliceId> regrouped = track.isAsync ? byOutermost(ids) : std::vector<SliceId>();
        for (const SliceId id : track.isAsync ? regrouped : ids) {
            while (!m_open.empty() && m_open.back().slice != m_trace.parents[id])
                close();
            m_open.push_back({id});
        }
        while (!m_open.empty())
            close();
    }

    std::vector<OpRow> rows() && { return std::move(m_rows); }

private:
    struct Frame {
        SliceId slice;
        /// Of its children.
        Nanos covered = 0;
        Nanos coveredUntil = -never;
        Nanos gpuBelow = 0;
        std::int64_t children = 0;
        SliceId lastChild = none;
    };

    /// Async slices interleave. This puts each right after those around it, as a thread's calls are.
    std::vector<SliceId> byOutermost(std::span<const SliceId> sorted) const {
        std::map<SliceId, SliceId> outermost;
        for (const SliceId id : sorted) {
            const auto around = outermost.find(m_trace.parents[id]);
            outermost[id] = around == outermost.end() ? id : around->second;
        }
        std::vector<SliceId> ids(sorted.begin(), sorted.end());
        std::ranges::stable_sort(ids, {}, [&outermost](SliceId id) { return outermost.at(id); });
        return ids;
    }

    OpRow& rowOf(SliceId id) {
        const Slice& slice = m_trace.slices[id];
        std::uint32_t& row = m_rowOfName[slice.name];
        if (row == none) {
            const auto [found, isNew] = m_rowByName.try_emplace(opRowName(m_trace.names[slice.name]), m_rows.size());
            row = found->second;
            if (isNew) {
                m_rows.push_back({std::string(found->first)});
                m_firstSlices.push_back(none);
            }
        }
        if (id < m_firstSlices[row]) {
            m_firstSlices[row] = id;
            m_rows[row].kind = slice.kind;
        }
        return m_rows[row];
    }

    void close() {
        const Frame frame = m_open.back();
        m_open.pop_back();
        const Slice& slice = m_trace.slices[frame.slice];
        const Nanos own = m_ownGpu.empty() ? 0 : m_ownGpu[frame.slice];
        Nanos gpu = frame.gpuBelow;
        addTo(gpu, own);
        OpRow& row = rowOf(frame.slice);
        if (frame.children == 1 && m_trace.slices[frame.lastChild].name == slice.name) { // it was counted too soon
            --row.invocations;
            row.cpu -= frame.covered;
            row.gpu -= m_trace.slices[frame.lastChild].kind == Kind::Runtime ? 0 : frame.gpuBelow;
        }
        ++row.invocations;
        addTo(row.cpu, slice.duration);
        addTo(row.selfCpu, slice.duration - frame.covered);
        addTo(row.gpu, slice.kind == Kind::Runtime ? 0 : gpu);
        addTo(row.selfGpu, own);
        if (m_open.empty())
            return;
        Frame& parent = m_open.back();
        parent.covered += std::max<Nanos>(slice.end() - std::max(slice.start, parent.coveredUntil), 0);
        parent.coveredUntil = std::max(parent.coveredUntil, slice.end());
        addTo(parent.gpuBelow, gpu);
        ++parent.children;
        parent.lastChild = frame.slice;
    }

    const Trace& m_trace;
    const Scope& m_scope;
    std::vector<Nanos> m_ownGpu;
    std::vector<std::uint32_t> m_rowOfName;
    std::map<std::string_view, std::uint32_t> m_rowByName;
    std::vector<OpRow> m_rows;
    std::vector<SliceId> m_firstSlices;
    std::vector<Frame> m_open;
};

std::optional<std::string> mainOwner(const std::map<std::uint32_t, Nanos>& byOp, const Trace& trace) {
    std::map<std::string_view, Nanos> byRow;
    for (const auto& [name, time] : byOp)
        addTo(byRow[opRowName(trace.names[name])], time);
    const auto most = std::ranges::max_element(byRow, {}, &decltype(byRow)::value_type::second);
    return most == byRow.end() ? std::nullopt : std::optional(std::string(most->first));
}

} // namespace

std::string_view opRowName(std::string_view name) {
    return isStepName(name) ? "ProfilerStep*" : name;
}

std::vector<OpRow> opRows(const Trace& trace, const Scope& scope, const Control& control) {
    OpCounter counter(trace, scope);
    for (const Track& track : trace.tracks) {
        control.check();
        counter.add(track);
    }
    std::vector<OpRow> rows = std::move(counter).rows();
    std::ranges::sort(
        rows, {}, [](const OpRow& row) { return std::tuple(-row.selfGpu, -row.selfCpu, std::string_view(row.name)); });
    return rows;
}

std::vector<KernelRow> kernelRows(const Trace& trace, const Scope& scope, const Control& control) {
    std::vector<KernelRow> rows;
    std::vector<std::map<std::uint32_t, Nanos>> owners;
    std::vector<std::uint32_t> rowOfName(trace.names.size(), none);
    Nanos total = 0;
    for (const Work& work : trace.work) {
        if (!scope.keeps(trace, work))
            continue;
        control.check();
        const Slice& slice = trace.slices[work.slice];
        std::uint32_t& at = rowOfName[slice.name];
        if (at == none) {
            at = static_cast<std::uint32_t>(rows.size());
            rows.push_back({trace.names[slice.name], typeOf(slice.kind, trace.names[slice.name])});
            owners.emplace_back();
        }
        KernelRow& row = rows[at];
        ++row.invocations;
        addTo(row.gpu, slice.duration);
        addTo(total, slice.duration);
        row.shortest = std::min(row.shortest, slice.duration);
        row.longest = std::max(row.longest, slice.duration);
        if (const SliceId op = trace.opAt(work.launch); scope.takesGpuByOwnTime ? op != none : scope.keeps(trace, op))
            addTo(owners[at][trace.slices[op].name], slice.duration);
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
        rows[at].percent = percentOf(rows[at].gpu, total);
        rows[at].op = mainOwner(owners[at], trace);
    }
    std::ranges::sort(rows, {}, [](const KernelRow& row) { return std::pair(-row.gpu, std::string_view(row.name)); });
    return rows;
}

} // namespace ts::traces
