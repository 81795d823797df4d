#pragma once

#include "core/sources/Source.h"

#include <list>

namespace ts {

/// Sources that have been read, and which of them are the baseline and the target. Copies share what was read.
class SourceList {
public:
    SourceList() = default;
    explicit SourceList(std::list<OpenSource> sources) : m_sources(std::move(sources)) {}

    /// Reads them side by side. If `givesRoles`, each takes the next free role of its kind.
    static SourceList read(const std::vector<Source>& sources, bool givesRoles, const logs::ReadOptions& logOptions,
                           const Control& control = {});

    const std::list<OpenSource>& all() const { return m_sources; }
    /// The baselines, then the targets, then the rest.
    std::vector<const OpenSource*> byRole() const;
    /// Those that have training logs, in the order in which they were given, which is that of their labels.
    std::vector<const OpenSource*> withRuns() const;
    /// The watched runs, by role.
    std::vector<const OpenSource*> watches() const;
    /// The one whose short name is shown so, or else the first; null if there is none.
    const OpenSource* watchNamed(std::string_view name) const;
    const OpenSource* holderOf(Role role, SourceKind kind) const;
    /// The holder of a role, if it has been read.
    const OpenSource* openHolderOf(Role role, SourceKind kind = SourceKind::Dump) const;
    /// The source in a role that has a trace, if any.
    const OpenSource* traceHolder(Role role) const;

    /// Has a guard spare every file that is read, and those that a saved result was made from.
    void spareIn(OutputGuard& guard) const;
    /// The end of its path, as much as it takes to tell it from the others.
    std::string shortName(const OpenSource& source) const;
    /// That kind if it has a holder; or else that of the run folders which bring it along, or else any that has one.
    SourceKind leadingKind(SourceKind preferred) const;
    /// The holders of a kind, as in "fp32 vs fp16".
    std::string titleOf(SourceKind kind) const;

protected:
    std::list<OpenSource>& sources() { return m_sources; }
    /// The role's holder gets the role that `source` had, if any.
    void give(OpenSource& source, Role role);
    /// Gives it the first role of its kind that has no holder, or one that `yields`.
    void giveFreeRole(OpenSource& source, const std::function<bool(const OpenSource& holder)>& yields = {});
    /// Replaces a source by what reading it gave. It keeps its role unless its kind has changed.
    static void renew(OpenSource& source, OpenSource read);

private:
    std::list<OpenSource> m_sources;
};

} // namespace ts
