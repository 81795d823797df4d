#pragma once

#include "app/gui/shell/Jobs.h"
#include "app/gui/shell/ProblemLog.h"
#include "core/logs/LogRequest.h"
#include "core/sources/SourceList.h"

#include <map>
#include <set>

namespace ts::gui {

/// A window's sources, which it reads in the background and whose changes it announces.
class Sources : public QObject, public SourceList {
    Q_OBJECT
public:
    Sources(JobBoard& jobs, ProblemLog& problems, logs::LogRequest::Reading logReading)
        : m_jobs(jobs), m_problems(problems), m_logReading(std::move(logReading)) {}

    /// Once all are read, each takes the next free role of its kind; with `role`, the first takes that one. A path that
    /// is open is read again.
    void open(const std::vector<std::string>& paths, std::optional<Role> role = {}, const RawOptions& raw = {});
    /// The same for paths whose order is no choice of the user's. Of two dumps that nobody gave a role, the one with
    /// the wider dtype becomes the baseline.
    void openUnordered(const std::vector<std::string>& paths, std::optional<Role> role = {});
    /// Makes a dump the baseline, with no target. Those that had these roles stay in the list.
    void openAlone(const std::string& path);
    /// Reads a file again as raw values.
    void describe(const OpenSource* source, const RawOptions& raw);
    /// Opens the built-in example, in place of the present baseline and target.
    void openExample();
    /// Closes all, and opens those of a workspace. One that cannot be read keeps its role until it is found.
    void replaceAll(const std::vector<Source>& saved);
    void relocate(const OpenSource* source, const std::string& path);
    void reload(const OpenSource* source);
    void reloadAll();
    void close(const OpenSource* source);
    void assign(const OpenSource* source, Role role);
    /// Swaps the roles of the kind in use.
    void swap();
    /// The other side follows from and to "all steps"; the target also follows a baseline that was on its step.
    void chooseStep(const OpenSource* source, std::optional<Index> step);

    /// Reads again the sources that this may change.
    void setLogReading(const logs::LogRequest::Reading& reading);
    /// Keeps what a source's reader has found as its logs grow.
    void setRuns(const logs::LogPath* reader, const std::shared_ptr<const logs::Runs>& runs);

    /// The same for a watched run.
    void setWatched(const watch::Reader* reader, const watch::RecordPtr& record);

    /// The kind that the present page works with.
    void setKindInUse(SourceKind kind);
    SourceKind kindInUse() const { return leadingKind(m_kindInUse); }
    bool isLoading() const { return std::ranges::any_of(all(), &OpenSource::loading); }
    /// A copy for a background job.
    SourceList snapshot() const { return SourceList(all()); }

signals:
    void listChanged();
    /// A file that was dropped may hold raw values, whose dtype and shape only the user knows.
    void descriptionWanted(const std::string& path);
    /// One of the paths to open is a workspace.
    void workspaceWanted(const std::string& path);
    /// The baseline or the target, or the step of one, is another; and neither is still being read.
    void rolesChanged(ts::SourceKind kind);
    /// The user has opened things of these kinds.
    void arrived(const std::vector<ts::SourceKind>& kinds);

private:
    OpenSource& own(const OpenSource* source);
    void load(OpenSource& source);
    void finishLoading(OpenSource& source, OpenSource read);
    void placeArrivals();
    /// Whether a file that was just dropped may be raw values, which is then a question and no error.
    bool wantsDescription(const OpenSource& source) const;
    void preferWiderBaseline();
    void announce();

    struct Held {
        DumpPtr dump;
        RunRecordsPtr logs;
        std::shared_ptr<logs::LogPath> logReader;
        traces::ProfilePtr profile;
        std::shared_ptr<const results::SavedResult> result;
        std::optional<Index> step;
        std::shared_ptr<watch::Reader> watchReader;
        bool operator==(const Held&) const = default;
    };

    JobBoard& m_jobs;
    ProblemLog& m_problems;
    logs::LogRequest::Reading m_logReading;
    std::map<const OpenSource*, std::unique_ptr<LatestJob>> m_loads;
    std::set<std::string> m_openingAtLastStep;
    /// The paths that came without an order: those still arriving, and those whose role nobody has chosen.
    std::set<std::string> m_dropped;
    std::set<std::string> m_unchosen;
    std::array<std::array<Held, 2>, allSourceKinds.size()> m_announced;
    /// Sources that wait to be read before they get a role, with the role that was asked for.
    std::vector<std::pair<OpenSource*, std::optional<Role>>> m_arriving;
    SourceKind m_kindInUse = SourceKind::Dump;
    LatestJob m_exampleJob{m_jobs, {.failed = [this](const Problem& problem) { m_problems.add(this, problem); }}};
};

} // namespace ts::gui
