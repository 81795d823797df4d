#include "core/sources/SourceList.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/sources/Opening.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

std::string lastParts(const std::string& path, std::size_t count) {
    std::size_t start = path.size();
    while (count-- > 0 && start != 0 && start != std::string::npos)
        start = path.rfind('/', start - 1);
    return start == std::string::npos || start == 0 ? path : path.substr(start + 1);
}

} // namespace

SourceList SourceList::read(const std::vector<Source>& sources, bool givesRoles, const logs::ReadOptions& logOptions,
                            const Control& control) {
    std::vector<OpenSource> opened(sources.size());
    parallelFor(sources.size(), [&](std::size_t at) {
        opened[at] = readSource(sources[at], logOptions, at == 0 ? control : control.quiet());
    });
    SourceList list;
    for (std::size_t at = 0; at < sources.size(); ++at) {
        OpenSource& source = list.m_sources.emplace_back(OpenSource{sources[at]});
        renew(source, std::move(opened[at]));
        if (const std::optional<Role> role = std::exchange(source.role, std::nullopt))
            list.give(source, *role);
        else if (givesRoles || sources[at].role)
            list.giveFreeRole(source);
    }
    return list;
}

std::vector<const OpenSource*> SourceList::byRole() const {
    std::vector<const OpenSource*> ordered;
    for (const OpenSource& source : m_sources)
        ordered.push_back(&source);
    std::ranges::stable_sort(
        ordered, {}, [](const OpenSource* source) { return source->role ? static_cast<int>(*source->role) : 2; });
    return ordered;
}

std::vector<const OpenSource*> SourceList::withRuns() const {
    std::vector<const OpenSource*> found;
    for (const OpenSource& source : m_sources)
        if (source.runs)
            found.push_back(&source);
    return found;
}

std::vector<const OpenSource*> SourceList::watches() const {
    std::vector<const OpenSource*> found = byRole();
    std::erase_if(found, [](const OpenSource* source) { return !source->watched; });
    return found;
}

const OpenSource* SourceList::watchNamed(std::string_view name) const {
    const std::vector<const OpenSource*> all = watches();
    const auto found =
        std::ranges::find(all, name, [this](const OpenSource* each) { return printable(shortName(*each)); });
    return found != all.end() ? *found : all.empty() ? nullptr : all.front();
}

const OpenSource* SourceList::holderOf(Role role, SourceKind kind) const {
    const auto found =
        std::ranges::find_if(m_sources, [&](const OpenSource& each) { return each.role == role && each.kind == kind; });
    return found == m_sources.end() ? nullptr : &*found;
}

const OpenSource* SourceList::openHolderOf(Role role, SourceKind kind) const {
    const OpenSource* holder = holderOf(role, kind);
    return holder && holder->isOpen() ? holder : nullptr;
}

const OpenSource* SourceList::traceHolder(Role role) const {
    for (const SourceKind kind : {SourceKind::Trace, SourceKind::Dump, SourceKind::TrainingLog})
        if (const OpenSource* holder = holderOf(role, kind); holder && holder->profile)
            return holder;
    return nullptr;
}

void SourceList::spareIn(OutputGuard& guard) const {
    for (const OpenSource& source : m_sources) {
        guard.addInputs({source.path});
        guard.addInputs(source.files());
        if (source.watched && source.watched->finding && source.watched->finding->dump)
            guard.addInputs({*source.watched->finding->dump});
        if (source.result)
            guard.addInputs(
                [result = source.result] { return results::filesNamedBy(result->request, result->folder); });
    }
}

std::string SourceList::shortName(const OpenSource& source) const {
    for (std::size_t parts = 1;; ++parts) {
        std::string name = lastParts(source.path, parts);
        const auto clashes = [&](const OpenSource& other) {
            return other.path != source.path && lastParts(other.path, parts) == name;
        };
        if (name == source.path || std::ranges::none_of(m_sources, clashes))
            return name;
    }
}

SourceKind SourceList::leadingKind(SourceKind preferred) const {
    using enum SourceKind;
    for (const SourceKind kind : {preferred, Dump, TrainingLog, Result, PrecisionLogs, Trace, Watch})
        if (holderOf(Role::Baseline, kind) || holderOf(Role::Target, kind))
            return kind;
    return preferred;
}

std::string SourceList::titleOf(SourceKind kind) const {
    std::vector<std::string> names;
    for (const Role role : bothRoles)
        if (const OpenSource* holder = holderOf(role, kind))
            names.push_back(shortName(*holder));
    return join(names, " vs ");
}

void SourceList::give(OpenSource& source, Role role) {
    for (OpenSource& other : m_sources)
        if (&other != &source && other.kind == source.kind && other.role == role)
            other.role = source.role;
    source.role = role;
}

void SourceList::giveFreeRole(OpenSource& source, const std::function<bool(const OpenSource&)>& yields) {
    for (const Role role : bothRoles)
        if (const OpenSource* holder = holderOf(role, source.kind);
            !source.role && (!holder || (yields && yields(*holder))))
            give(source, role);
}

void SourceList::renew(OpenSource& source, OpenSource read) {
    read.role = read.kind == source.kind ? source.role : std::nullopt;
    source = std::move(read);
}

} // namespace ts
