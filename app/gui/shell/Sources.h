#pragma once

#include "app/gui/shell/Jobs.h"
#include "app/gui/shell/ProblemLog.h"
#include "app/gui/shell/SourceContent.h"

#include <algorithm>
#include <array>

namespace ts::gui {

enum class Role { Baseline, Target };

/// A file or folder that the user has opened.
struct Source : SourceContent {
    /// Absolute.
    std::string path;
    RawOptions raw;

    /// The one step to use; nothing for all.
    std::optional<Index> step;
    bool opensAtLastStep = false;
    bool loading = false;
    std::unique_ptr<LatestJob> job;

    /// Why it could not be read; null if it could, or while it is being read.
    const Problem* failure() const { return loading || isOpen() ? nullptr : &problems.front(); }
};

/// The open sources, and which of them are the baseline and the target.
class Sources : public QObject {
    Q_OBJECT

public:
    Sources(JobBoard& jobs, ProblemLog& problems) : m_jobs(jobs), m_problems(problems) {}

    /// Once all are read, each takes the next free role of its kind; with `role`, the first takes that one. A path that
    /// is open is read again.
    void open(const std::vector<std::string>& paths, std::optional<Role> role = {}, const RawOptions& raw = {});
    /// Opens the built-in example, in place of the present baseline and target.
    void openExample();
    struct Saved {
        std::string path;
        RawOptions raw;
        SourceKind kind;
        std::optional<Role> role;
        std::optional<Index> step;
    };
    /// Closes all, and opens those of a workspace. One that cannot be read keeps its role until it is found.
    void replaceAll(const std::vector<Saved>& saved);
    void relocate(const Source* source, const std::string& path);
    void reload(const Source* source);
    void reloadAll();
    void close(const Source* source);
    void assign(const Source* source, Role role);
    /// Swaps the roles of the kind in use.
    void swap();
    /// The kind that the present page works with.
    void setKindInUse(SourceKind kind);
    /// Or else that of the run folders which bring it along.
    SourceKind kindInUse() const;
    bool isLoading() const { return std::ranges::any_of(m_sources, &Source::loading); }
    /// The other side follows from and to "all steps"; the target also follows a baseline that was on its step.
    void chooseStep(const Source* source, std::optional<Index> step);

    const std::vector<std::unique_ptr<Source>>& all() const { return m_sources; }
    const Source* holderOf(Role role, SourceKind kind) const {
        return m_holders[static_cast<std::size_t>(kind)][static_cast<std::size_t>(role)];
    }
    std::optional<Role> roleOf(const Source* source) const;
    /// The holder of a role, if it has been read.
    const Source* openHolderOf(Role role, SourceKind kind) const;
    /// The source in a role that has a trace, if any.
    const Source* traceHolder(Role role) const;
    /// Every file that is open, which no output may replace.
    std::vector<std::string> files() const;
    /// The end of its path, as much as it takes to tell it from the others.
    QString shortName(const Source* source) const;

signals:
    void listChanged();
    /// One of the paths to open is a workspace.
    void workspaceWanted(const std::string& path);
    /// The baseline or the target, or the step of one, is another; and neither is still being read.
    void rolesChanged(ts::gui::SourceKind kind);
    /// The user has opened things of these kinds.
    void arrived(const std::vector<ts::gui::SourceKind>& kinds);

private:
    Source* own(const Source* source);
    void load(Source& source);
    void finishLoading(Source& source, SourceContent content);
    std::array<Source*, 2>& holdersOf(SourceKind kind) { return m_holders[static_cast<std::size_t>(kind)]; }
    void give(Source* source, Role role);
    void placeArrivals();
    void announce();

    struct Held {
        DumpPtr dump;
        RunRecordsPtr logs;
        std::shared_ptr<const logs::Runs> runs;
        traces::ProfilePtr profile;
        std::shared_ptr<const results::SavedResult> result;
        std::optional<Index> step;
        bool operator==(const Held&) const = default;
    };

    JobBoard& m_jobs;
    ProblemLog& m_problems;
    std::vector<std::unique_ptr<Source>> m_sources;
    std::array<std::array<Source*, 2>, allSourceKinds.size()> m_holders{};
    std::array<std::array<Held, 2>, allSourceKinds.size()> m_announced;
    /// Sources that wait to be read before they get a role, with the role that was asked for.
    std::vector<std::pair<Source*, std::optional<Role>>> m_arriving;
    SourceKind m_kindInUse = SourceKind::Dump;
    LatestJob m_exampleJob{m_jobs, {.failed = [this](const Problem& problem) { m_problems.add(this, problem); }}};
};

} // namespace ts::gui
