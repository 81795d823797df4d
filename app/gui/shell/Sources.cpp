#include "app/gui/shell/Sources.h"

#include "app/gui/plots/Ink.h"
#include "core/accuracy/PrecisionLogs.h"
#include "core/base/InputFile.h"
#include "core/example/Example.h"
#include "core/sources/Opening.h"

#include <QFile>
#include <QStandardPaths>

#include <filesystem>

namespace ts::gui {

namespace {

/// The mean number of mantissa bits of a dump's floats. A quantised weight's codes have none.
double precisionOf(const Dump& dump) {
    double bits = 0;
    double count = 0;
    for (const DumpEntry& entry : dump.entries) {
        if (const auto format = entry.tensor ? infoOf(entry.tensor->type()).format : std::nullopt) {
            bits += entry.tensor->isQuantised() ? 0 : format->mantissaBits * static_cast<double>(entry.tensor->count());
            count += static_cast<double>(entry.tensor->count());
        }
    }
    for (const QuantisedWeight& weight : dump.weights)
        count += weight.entry.tensor ? static_cast<double>(weight.entry.tensor->count()) : 0;
    return count > 0 ? bits / count : std::nan("");
}

bool makesBetterBaseline(const OpenSource& other, const OpenSource& baseline) {
    if (!other.dump)
        return precisionOfRun(*other.logs) == DType::F32 && precisionOfRun(*baseline.logs) != DType::F32;
    return !baseline.dump->isReplayed &&
           (other.dump->isReplayed || precisionOf(*other.dump) > precisionOf(*baseline.dump) + 1);
}

} // namespace

OpenSource& Sources::own(const OpenSource* source) {
    return *std::ranges::find_if(sources(), [source](const OpenSource& each) { return &each == source; });
}

void Sources::open(const std::vector<std::string>& paths, std::optional<Role> role, const RawOptions& raw) {
    if (const auto workspace = std::ranges::find_if(paths, isWorkspace); workspace != paths.end())
        return emit workspaceWanted(absolutePath(*workspace));
    std::vector<const OpenSource*> opened;
    for (const std::string& given : paths) {
        const std::string path = absolutePath(given);
        const auto known = std::ranges::find_if(sources(), [&](const OpenSource& other) {
            return other.path == path && std::ranges::count(opened, &other) == 0;
        });
        OpenSource& source = known != sources().end() ? *known : sources().emplace_back(OpenSource{{path, raw}});
        opened.push_back(&source);
        m_unchosen.erase(path);
        load(source);
        std::optional<Role> wanted;
        if (role && opened.size() <= 2) // the second takes the other role
            wanted = (opened.size() == 1) == (role == Role::Baseline) ? Role::Baseline : Role::Target;
        m_arriving.emplace_back(&source, wanted);
    }
    announce();
}

void Sources::openUnordered(const std::vector<std::string>& paths, std::optional<Role> role) {
    open(paths, role);
    for (const auto& arrival : m_arriving) {
        m_dropped.insert(arrival.first->path);
        if (!role)
            m_unchosen.insert(arrival.first->path);
    }
}

void Sources::openAlone(const std::string& path) {
    for (OpenSource& source : sources())
        if (source.kind == SourceKind::Dump || source.kind == SourceKind::Result)
            source.role.reset();
    open({path}, Role::Baseline);
}

void Sources::describe(const OpenSource* source, const RawOptions& raw) {
    own(source).raw = raw;
    reload(source);
}

void Sources::preferWiderBaseline() {
    for (const SourceKind kind : {SourceKind::Dump, SourceKind::PrecisionLogs}) {
        const OpenSource* baseline = openHolderOf(Role::Baseline, kind);
        const OpenSource* target = openHolderOf(Role::Target, kind);
        if (baseline && target && m_unchosen.contains(baseline->path) && m_unchosen.contains(target->path) &&
            makesBetterBaseline(*target, *baseline))
            give(own(target), Role::Baseline);
    }
}

void Sources::placeArrivals() {
    if (std::ranges::any_of(m_arriving, [](const auto& arrival) { return arrival.first->loading; }))
        return;
    const auto arrivals = std::exchange(m_arriving, {});
    const auto failedEarlier = [&](const OpenSource& holder) {
        return holder.failure() &&
               std::ranges::none_of(arrivals, [&](const auto& arrival) { return arrival.first == &holder; });
    };
    std::vector<SourceKind> kinds;
    for (const auto& [source, role] : arrivals) {
        role ? give(*source, *role) : giveFreeRole(*source, failedEarlier);
        if (wantsDescription(*source))
            emit descriptionWanted(source->path);
        m_dropped.erase(source->path);
        if (source->isOpen())
            kinds.push_back(source->kind);
        if (source->runs)
            kinds.push_back(SourceKind::TrainingLog);
        if (source->profile)
            kinds.push_back(SourceKind::Trace);
    }
    if (std::ranges::count(kinds, SourceKind::Dump) + std::ranges::count(kinds, SourceKind::PrecisionLogs) > 0)
        preferWiderBaseline();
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
            // The last step that is dumped is the one that overflows.
            m_openingAtLastStep = {absolutePath(paths.baseline), absolutePath(paths.target)};
        });
}

void Sources::load(OpenSource& source) {
    source.loading = true;
    const auto failed = [this, &source](const Problem& problem) {
        OpenSource unread{source.plain()};
        unread.problems = {problemOf(Error(problem), source.path)};
        finishLoading(source, std::move(unread));
    };
    const auto cancelled = [failed] { failed({.cause = "opening it was cancelled", .remedy = "reload it"}); };
    logs::ReadOptions logOptions = m_logReading.options();
    logOptions.following = true;
    const auto& job = m_loads[&source] = std::make_unique<LatestJob>(m_jobs, LatestJob::Handlers{failed, cancelled});
    job->start(tr("Opening %1").arg(shown(shortName(source))), std::bind_front(readSource, source.plain(), logOptions),
               [this, &source](OpenSource read) { finishLoading(source, std::move(read)); });
}

void Sources::finishLoading(OpenSource& source, OpenSource read) {
    const bool hadRole = source.role.has_value();
    if (read.dump)
        read.dump = freedInBackground(std::move(read.dump));
    renew(source, std::move(read));
    if (hadRole && !source.role)
        m_arriving.emplace_back(&source, std::nullopt);
    if (m_openingAtLastStep.erase(source.path) > 0 && source.dump && source.dump->hasSteps())
        source.step = source.dump->steps().back();
    m_problems.set(&source, wantsDescription(source) ? std::vector<Problem>() : source.problems);
    announce();
}

bool Sources::wantsDescription(const OpenSource& source) const {
    return m_dropped.contains(source.path) && source.failure() && !source.raw.dtype && mayBeRaw(source.path);
}

void Sources::replaceAll(const std::vector<Source>& saved) {
    m_unchosen.clear();
    while (!all().empty())
        close(&all().back());
    for (const Source& each : saved) {
        OpenSource& source = sources().emplace_back(OpenSource{each});
        if (const std::optional<Role> role = std::exchange(source.role, std::nullopt))
            give(source, *role);
        load(source);
    }
    announce();
}

void Sources::relocate(const OpenSource* source, const std::string& path) {
    // The others that are lost have most likely moved with it.
    const std::filesystem::path from = std::filesystem::path(source->path).parent_path();
    for (OpenSource& other : sources()) {
        std::error_code absent;
        const std::string moved = &other == source
                                      ? absolutePath(path)
                                      : absolutePath(std::filesystem::path(absolutePath(path)).parent_path() /
                                                     std::filesystem::path(other.path).lexically_relative(from));
        if (&other == source || (other.failure() && std::filesystem::exists(moved, absent))) {
            other.path = moved;
            load(other);
        }
    }
    announce();
}

void Sources::reload(const OpenSource* source) {
    load(own(source));
    announce();
}

void Sources::reloadAll() {
    for (OpenSource& source : sources())
        load(source);
    announce();
}

void Sources::close(const OpenSource* source) {
    std::erase_if(m_arriving, [source](const auto& arrival) { return arrival.first == source; });
    m_problems.set(source, {});
    m_loads.erase(source);
    sources().remove_if([source](const OpenSource& other) { return &other == source; });
    announce();
}

void Sources::assign(const OpenSource* source, Role role) {
    m_unchosen.clear();
    give(own(source), role);
    announce();
}

void Sources::swap() {
    m_unchosen.clear();
    const SourceKind kind = kindInUse();
    for (OpenSource& source : sources())
        if (source.kind == kind && source.role)
            source.role = source.role == Role::Baseline ? Role::Target : Role::Baseline;
    announce();
}

void Sources::chooseStep(const OpenSource* source, std::optional<Index> step) {
    const std::optional<Index> before = source->step;
    for (OpenSource& other : sources()) {
        const bool canFollow = other.dump && other.role && source->role &&
                               (!step || std::ranges::binary_search(other.dump->steps(), *step));
        // Choosing the target's step alone is how two different steps are compared.
        if (canFollow && (!step || !before || (other.step == before && source->role == Role::Baseline)))
            other.step = step;
    }
    own(source).step = step;
    announce();
}

void Sources::setLogReading(const logs::LogRequest::Reading& reading) {
    if (std::exchange(m_logReading, reading) == reading)
        return;
    for (OpenSource& source : sources())
        if (source.loading || source.runs || !source.isOpen() || isFolder(source.path))
            load(source);
    announce();
}

void Sources::setRuns(const logs::LogPath* reader, const std::shared_ptr<const logs::Runs>& runs) {
    for (OpenSource& source : sources())
        if (source.logReader.get() == reader)
            source.runs = runs;
}

void Sources::setWatched(const watch::Reader* reader, const watch::RecordPtr& record) {
    for (OpenSource& source : sources())
        if (source.watchReader.get() == reader)
            source.watched = record;
}

void Sources::setKindInUse(SourceKind kind) {
    if (std::exchange(m_kindInUse, kind) != kind)
        emit listChanged();
}

void Sources::announce() {
    placeArrivals();
    for (const SourceKind kind : allSourceKinds) {
        const std::array holders{holderOf(Role::Baseline, kind), holderOf(Role::Target, kind)};
        if (std::ranges::any_of(holders, [](const OpenSource* holder) { return holder && holder->loading; }))
            continue;
        std::array<Held, 2> held;
        std::ranges::transform(holders, held.begin(), [](const OpenSource* holder) {
            return holder ? Held{holder->dump,   holder->logs, holder->logReader,  holder->profile,
                                 holder->result, holder->step, holder->watchReader}
                          : Held();
        });
        if (std::exchange(m_announced[static_cast<std::size_t>(kind)], held) != held)
            emit rolesChanged(kind);
    }
    emit listChanged();
}

} // namespace ts::gui
