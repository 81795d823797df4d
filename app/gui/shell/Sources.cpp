#include "app/gui/shell/Sources.h"

#include "app/gui/plots/Ink.h"
#include "core/base/Text.h"
#include "core/example/Example.h"

#include <QFile>
#include <QStandardPaths>

#include <algorithm>
#include <filesystem>

namespace ts::gui {
namespace {

std::string absolutePath(const std::string& path) {
    std::error_code ignored;
    std::filesystem::path absolute = std::filesystem::absolute(path, ignored);
    // ".." after a link does not lead where it seems to, so the system is asked about the folder.
    absolute = std::ranges::count(split(path, "/"), "..") > 0 ? std::filesystem::weakly_canonical(absolute, ignored)
                                                              : absolute.lexically_normal();
    return absolute.empty() ? path : (absolute.has_filename() ? absolute : absolute.parent_path()).string();
}

std::string lastParts(const std::string& path, std::size_t count) {
    std::size_t start = path.size();
    while (count-- > 0 && start != 0 && start != std::string::npos)
        start = path.rfind('/', start - 1);
    return start == std::string::npos || start == 0 ? path : path.substr(start + 1);
}

} // namespace

Source* Sources::own(const Source* source) {
    return std::ranges::find(m_sources, source, &std::unique_ptr<Source>::get)->get();
}

void Sources::open(const std::vector<std::string>& paths, std::optional<Role> role, const RawOptions& raw) {
    std::vector<Source*> opened;
    for (const std::string& given : paths) {
        const std::string path = absolutePath(given);
        const auto known = std::ranges::find_if(m_sources, [&](const auto& other) {
            return other->path == path && std::ranges::find(opened, other.get()) == opened.end();
        });
        Source* source = known != m_sources.end() ? known->get() : m_sources.emplace_back(new Source{path, raw}).get();
        opened.push_back(source);
        load(*source);
        const auto isFree = [](const Source* holder) { return !holder || holder->problem; };
        if (role && opened.size() <= 2) // the second takes the other role
            assign(source, opened.size() == 1 ? *role : *role == Role::Baseline ? Role::Target : Role::Baseline);
        else if (const auto free = std::ranges::find_if(m_holders, isFree); free != m_holders.end() && !roleOf(source))
            *free = source;
    }
    announce();
}

void Sources::openExample() {
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/example";
    m_exampleJob.start(
        tr("Making the example"),
        [path = QFile::encodeName(folder).toStdString()](const Control&) { return writeExample(path); },
        [this](const ExamplePaths& paths) { open({paths.baseline, paths.target}, Role::Baseline); });
}

void Sources::load(Source& source) {
    source.loading = true;
    source.problem.reset();
    const auto failed = [this, &source](const Problem& problem) {
        finishLoading(source, nullptr, {problemOf(Error(problem), source.path)});
    };
    const auto cancelled = [failed] { failed({.cause = "opening it was cancelled", .remedy = "reload it"}); };
    source.job = std::make_unique<LatestJob>(m_jobs, LatestJob::Handlers{failed, cancelled});
    using Outcome = std::pair<DumpPtr, std::vector<Problem>>;
    const auto work = [path = source.path, raw = source.raw](const Control& control) -> Outcome {
        try {
            const DumpPtr dump = openDump(path, raw, control);
            return {dump, dump->warnings};
        } catch (const NoTensors& error) {
            std::vector<Problem> problems = error.warnings();
            problems.insert(problems.begin(), error.problem());
            return {nullptr, problems};
        }
    };
    source.job->start(tr("Opening %1").arg(shortName(&source)), work, [this, &source](Outcome outcome) {
        finishLoading(source, outcome.first, std::move(outcome.second));
    });
}

void Sources::finishLoading(Source& source, DumpPtr dump, std::vector<Problem> problems) {
    source.loading = false;
    source.dump = std::move(dump);
    if (!source.dump)
        source.problem = problems.front();
    else if (source.step && !std::ranges::binary_search(source.dump->steps(), *source.step))
        source.step.reset();
    m_problems.set(&source, std::move(problems));
    announce();
}

void Sources::reload(const Source* source) {
    load(*own(source));
    announce();
}

void Sources::reloadAll() {
    for (const auto& source : m_sources)
        load(*source);
    announce();
}

void Sources::close(const Source* source) {
    std::ranges::replace(m_holders, source, nullptr);
    m_problems.set(source, {});
    std::erase_if(m_sources, [source](const auto& other) { return other.get() == source; });
    announce();
}

void Sources::assign(const Source* source, Role role) {
    if (const std::optional<Role> held = roleOf(source); held && held != role)
        std::swap(m_holders[0], m_holders[1]);
    m_holders[static_cast<std::size_t>(role)] = own(source);
    announce();
}

void Sources::swap() {
    std::swap(m_holders[0], m_holders[1]);
    announce();
}

void Sources::chooseStep(const Source* source, std::optional<Index> step) {
    const std::optional<Index> before = source->step;
    for (Source* other : m_holders) {
        const bool canFollow = other && other->dump && roleOf(source) &&
                               (!step || std::ranges::binary_search(other->dump->steps(), *step));
        // Choosing the target's step alone is how two different steps are compared.
        if (canFollow && (!step || !before || (other->step == before && roleOf(source) == Role::Baseline)))
            other->step = step;
    }
    own(source)->step = step;
    announce();
}

std::optional<Role> Sources::roleOf(const Source* source) const {
    const auto* held = std::ranges::find(m_holders, source);
    return source && held != m_holders.end() ? std::optional(static_cast<Role>(held - m_holders.begin()))
                                             : std::nullopt;
}

const Source* Sources::openHolderOf(Role role) const {
    const Source* holder = holderOf(role);
    return holder && holder->isOpen() ? holder : nullptr;
}

QString Sources::shortName(const Source* source) const {
    for (std::size_t parts = 1;; ++parts) {
        const std::string name = lastParts(source->path, parts);
        const auto clashes = [&](const auto& other) {
            return other->path != source->path && lastParts(other->path, parts) == name;
        };
        if (name == source->path || std::ranges::none_of(m_sources, clashes))
            return shown(name);
    }
}

void Sources::announce() {
    emit listChanged();
    std::array<Held, 2> held;
    for (std::size_t role = 0; role < held.size(); ++role) {
        if (m_holders[role] && m_holders[role]->loading)
            return;
        if (m_holders[role])
            held[role] = {m_holders[role]->dump, m_holders[role]->step};
    }
    if (std::exchange(m_announced, held) != held)
        emit rolesChanged();
}

} // namespace ts::gui
