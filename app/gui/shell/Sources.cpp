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
    if (const auto workspace = std::ranges::find_if(paths, isWorkspace); workspace != paths.end())
        return emit workspaceWanted(absolutePath(*workspace));
    std::vector<Source*> opened;
    for (const std::string& given : paths) {
        const std::string path = absolutePath(given);
        const auto known = std::ranges::find_if(m_sources, [&](const auto& other) {
            return other->path == path && std::ranges::find(opened, other.get()) == opened.end();
        });
        Source* source =
            known != m_sources.end() ? known->get() : m_sources.emplace_back(new Source{{}, path, raw}).get();
        opened.push_back(source);
        load(*source);
        std::optional<Role> wanted;
        if (role && opened.size() <= 2) // the second takes the other role
            wanted = (opened.size() == 1) == (role == Role::Baseline) ? Role::Baseline : Role::Target;
        m_arriving.emplace_back(source, wanted);
    }
    announce();
}

void Sources::placeArrivals() {
    if (std::ranges::any_of(m_arriving, [](const auto& arrival) { return arrival.first->loading; }))
        return;
    const auto arrivals = std::exchange(m_arriving, {});
    const auto isFree = [&](const Source* holder) {
        return !holder || (holder->failure() && std::ranges::none_of(arrivals, [holder](const auto& arrival) {
                               return arrival.first == holder;
                           }));
    };
    for (const auto& [source, role] : arrivals) {
        std::array<Source*, 2>& holders = holdersOf(source->kind);
        if (role)
            give(source, *role);
        else if (auto* free = std::ranges::find_if(holders, isFree); free != holders.end() && !roleOf(source))
            *free = source;
    }
    std::vector<SourceKind> kinds;
    for (const auto& [source, role] : arrivals) {
        if (source->isOpen())
            kinds.push_back(source->kind);
        if (source->runs)
            kinds.push_back(SourceKind::TrainingLog);
        if (source->profile)
            kinds.push_back(SourceKind::Trace);
    }
    if (!kinds.empty())
        emit arrived(kinds);
}

void Sources::openExample() {
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/example";
    m_exampleJob.start(
        tr("Making the example"),
        [path = QFile::encodeName(folder).toStdString()](const Control&) { return writeExample(path); },
        [this](const ExamplePaths& paths) {
            open({paths.baseline, paths.target}, Role::Baseline);
            for (const auto& source : m_sources) // the last step that is dumped is the one that overflows
                source->opensAtLastStep =
                    source->path == absolutePath(paths.baseline) || source->path == absolutePath(paths.target);
        });
}

void Sources::load(Source& source) {
    source.loading = true;
    const auto failed = [this, &source](const Problem& problem) {
        finishLoading(source, {.kind = source.kind, .problems = {problemOf(Error(problem), source.path)}});
    };
    const auto cancelled = [failed] { failed({.cause = "opening it was cancelled", .remedy = "reload it"}); };
    source.job = std::make_unique<LatestJob>(m_jobs, LatestJob::Handlers{failed, cancelled});
    source.job->start(tr("Opening %1").arg(shortName(&source)), std::bind_front(readSource, source.path, source.raw),
                      [this, &source](SourceContent content) { finishLoading(source, std::move(content)); });
}

void Sources::finishLoading(Source& source, SourceContent content) {
    if (roleOf(&source) && !content.isOpen()) {
        content.kind = source.kind;
    } else if (roleOf(&source) && content.kind != source.kind) {
        std::ranges::replace(holdersOf(source.kind), &source, nullptr);
        m_arriving.emplace_back(&source, std::nullopt);
    }
    static_cast<SourceContent&>(source) = std::move(content);
    source.loading = false;
    if (source.dump && source.step && !std::ranges::binary_search(source.dump->steps(), *source.step))
        source.step.reset();
    if (std::exchange(source.opensAtLastStep, false) && source.dump && source.dump->hasSteps())
        source.step = source.dump->steps().back();
    m_problems.set(&source, source.problems);
    announce();
}

void Sources::replaceAll(const std::vector<Saved>& saved) {
    while (!m_sources.empty())
        close(m_sources.back().get());
    for (const Saved& each : saved) {
        Source& source = *m_sources.emplace_back(new Source{{each.kind}, absolutePath(each.path), each.raw, each.step});
        load(source);
        if (each.role)
            give(&source, *each.role);
    }
    announce();
}

void Sources::relocate(const Source* source, const std::string& path) {
    // The others that are lost have most likely moved with it.
    const std::filesystem::path from = std::filesystem::path(source->path).parent_path();
    for (const auto& other : m_sources) {
        std::error_code absent;
        const std::string moved = other.get() == source
                                      ? absolutePath(path)
                                      : absolutePath(std::filesystem::path(absolutePath(path)).parent_path() /
                                                     std::filesystem::path(other->path).lexically_relative(from));
        if (other.get() == source || (other->failure() && std::filesystem::exists(moved, absent))) {
            other->path = moved;
            load(*other);
        }
    }
    announce();
}

SourceKind Sources::kindInUse() const {
    for (const SourceKind kind : {m_kindInUse, SourceKind::Dump, SourceKind::TrainingLog})
        if (holderOf(Role::Baseline, kind) || holderOf(Role::Target, kind))
            return kind;
    return m_kindInUse;
}

const Source* Sources::traceHolder(Role role) const {
    for (const SourceKind kind : {SourceKind::Trace, SourceKind::Dump, SourceKind::TrainingLog})
        if (const Source* holder = holderOf(role, kind); holder && holder->profile)
            return holder;
    return nullptr;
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
    std::ranges::replace(holdersOf(source->kind), source, nullptr);
    std::erase_if(m_arriving, [source](const auto& arrival) { return arrival.first == source; });
    m_problems.set(source, {});
    std::erase_if(m_sources, [source](const auto& other) { return other.get() == source; });
    announce();
}

void Sources::give(Source* source, Role role) {
    std::array<Source*, 2>& holders = holdersOf(source->kind);
    if (const std::optional<Role> held = roleOf(source); held && held != role)
        std::swap(holders[0], holders[1]);
    holders[static_cast<std::size_t>(role)] = source;
}

void Sources::assign(const Source* source, Role role) {
    give(own(source), role);
    announce();
}

void Sources::swap() {
    std::ranges::reverse(holdersOf(kindInUse()));
    announce();
}

void Sources::setKindInUse(SourceKind kind) {
    if (std::exchange(m_kindInUse, kind) != kind)
        emit listChanged();
}

void Sources::chooseStep(const Source* source, std::optional<Index> step) {
    const std::optional<Index> before = source->step;
    for (Source* other : holdersOf(source->kind)) {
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
    for (const Role role : {Role::Baseline, Role::Target})
        if (holderOf(role, source->kind) == source)
            return role;
    return std::nullopt;
}

const Source* Sources::openHolderOf(Role role, SourceKind kind) const {
    const Source* holder = holderOf(role, kind);
    return holder && holder->isOpen() ? holder : nullptr;
}

std::vector<std::string> Sources::files() const {
    std::vector<std::string> all;
    for (const auto& source : m_sources) {
        all.push_back(source->path);
        std::ranges::copy(source->files(), std::back_inserter(all));
    }
    return all;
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
    placeArrivals();
    for (const SourceKind kind : allSourceKinds) {
        const std::array<Source*, 2>& holders = holdersOf(kind);
        if (std::ranges::any_of(holders, [](const Source* holder) { return holder && holder->loading; }))
            continue;
        std::array<Held, 2> held;
        std::ranges::transform(holders, held.begin(), [](const Source* holder) {
            return holder
                       ? Held{holder->dump, holder->logs, holder->runs, holder->profile, holder->result, holder->step}
                       : Held();
        });
        if (std::exchange(m_announced[static_cast<std::size_t>(kind)], held) != held)
            emit rolesChanged(kind);
    }
    emit listChanged();
}

} // namespace ts::gui
