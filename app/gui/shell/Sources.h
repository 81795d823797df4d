#pragma once

#include "app/gui/shell/Jobs.h"
#include "app/gui/shell/ProblemLog.h"
#include "core/dumps/Dump.h"

#include <array>

namespace ts::gui {

enum class Role { Baseline, Target };

/// A file or folder that the user has opened.
struct Source {
    /// Absolute.
    std::string path;
    RawOptions raw;
    /// Null until it has been read, or if that failed.
    DumpPtr dump;
    std::optional<Problem> problem;
    /// The one step to use; nothing for all.
    std::optional<Index> step;
    bool loading = false;
    std::unique_ptr<LatestJob> job;

    bool isOpen() const { return dump != nullptr; }
};

/// The open sources, and which of them are the baseline and the target.
class Sources : public QObject {
    Q_OBJECT

public:
    Sources(JobBoard& jobs, ProblemLog& problems) : m_jobs(jobs), m_problems(problems) {}

    /// Each path takes the next free role; with `role`, the first takes that one. A path that is open is read again.
    void open(const std::vector<std::string>& paths, std::optional<Role> role = {}, const RawOptions& raw = {});
    /// Opens the built-in example, in place of the present baseline and target.
    void openExample();
    void reload(const Source* source);
    void reloadAll();
    void close(const Source* source);
    void assign(const Source* source, Role role);
    void swap();
    /// The other side follows from and to "all steps"; the target also follows a baseline that was on its step.
    void chooseStep(const Source* source, std::optional<Index> step);

    const std::vector<std::unique_ptr<Source>>& all() const { return m_sources; }
    const Source* holderOf(Role role) const { return m_holders[static_cast<std::size_t>(role)]; }
    std::optional<Role> roleOf(const Source* source) const;
    /// The holder of a role, if it has been read.
    const Source* openHolderOf(Role role) const;
    /// The end of its path, as much as it takes to tell it from the others.
    QString shortName(const Source* source) const;

signals:
    void listChanged();
    /// The baseline or the target, or the step of one, is another; and neither is still being read.
    void rolesChanged();

private:
    Source* own(const Source* source);
    void load(Source& source);
    void finishLoading(Source& source, DumpPtr dump, std::vector<Problem> problems);
    void announce();

    struct Held {
        DumpPtr dump;
        std::optional<Index> step;
        bool operator==(const Held&) const = default;
    };

    JobBoard& m_jobs;
    ProblemLog& m_problems;
    std::vector<std::unique_ptr<Source>> m_sources;
    std::array<Source*, 2> m_holders{};
    std::array<Held, 2> m_announced;
    LatestJob m_exampleJob{m_jobs, {.failed = [this](const Problem& problem) { m_problems.add(this, problem); }}};
};

} // namespace ts::gui
