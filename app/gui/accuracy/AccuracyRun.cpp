#include "app/gui/accuracy/AccuracyRun.h"

#include "core/accuracy/DumpRecords.h"

namespace ts::gui {

AccuracyRun::AccuracyRun(Session& session)
    : m_session(session), m_readJob(session.jobs(), handlers()), m_judgeJob(session.jobs(), handlers()) {
    connect(&session.sources(), &Sources::rolesChanged, this, &AccuracyRun::followSources);
}

LatestJob::Handlers AccuracyRun::handlers() {
    const auto ended = [this] { m_findings ? emit rejudged() : emit replaced(); };
    return {.failed =
                [this, ended](const Problem& problem) {
                    m_session.problems().add(this, problem);
                    ended();
                },
            .cancelled = ended};
}

std::vector<AccuracyRun::Input> AccuracyRun::inputs() const {
    const auto count = [this](SourceKind kind) {
        return std::ranges::count_if(std::array{Role::Baseline, Role::Target},
                                     [&](Role role) { return m_session.sources().openHolderOf(role, kind); });
    };
    std::vector<Input> possible;
    if (count(SourceKind::PrecisionLogs) > 0)
        possible.push_back(Input::Logs);
    if (count(SourceKind::Dump) > 0)
        possible.push_back(Input::Dumps);
    if (count(SourceKind::Dump) > 1)
        possible.push_back(Input::BaselineDump);
    return possible;
}

std::array<const Source*, 2> AccuracyRun::sources() const {
    const Source* baseline = m_session.sources().openHolderOf(Role::Baseline, sourceKind());
    const Source* target = m_session.sources().openHolderOf(Role::Target, sourceKind());
    if (!baseline)
        return {target, nullptr};
    return {baseline, m_input == Input::BaselineDump ? nullptr : target};
}

void AccuracyRun::followSources(SourceKind kind) {
    if (kind == SourceKind::TrainingLog)
        return;
    const std::vector<Input> possible = inputs();
    const auto isPossible = [&](Input input) { return std::ranges::count(possible, input) > 0; };
    if (const Input changed = kind == SourceKind::Dump ? Input::Dumps : Input::Logs;
        kind != sourceKind() && isPossible(changed))
        m_input = changed;
    if (!possible.empty() && !isPossible(m_input))
        m_input = possible.back();
    restart();
}

void AccuracyRun::choose(Input input) {
    if (std::exchange(m_input, input) != input)
        restart();
}

void AccuracyRun::setWanted(bool wanted) {
    m_wanted = wanted;
    if (wanted && m_outOfDate)
        restart();
}

void AccuracyRun::restart() {
    m_readJob.stop();
    m_judgeJob.stop();
    m_lineup.reset();
    m_findings.reset();
    m_session.problems().set(this, {});
    m_outOfDate = !m_wanted;
    if (const auto [first, second] = sources(); first && m_wanted) {
        using Side = std::pair<SourceContent, std::optional<Index>>;
        const auto work = [wide = Side(*first, first->step), narrow = second ? Side(*second, second->step) : Side(),
                           backend = m_session.backend()](const Control& control) {
            const auto recordsOf = [&](const Side& side, const Control& part) {
                return side.first.dump ? recordsOfDump(side.first.dump, side.second, *backend, part) : side.first.logs;
            };
            const double share = narrow.first.isOpen() ? 0.5 : 1;
            const RunRecordsPtr fp32 = recordsOf(wide, control.part(0, share));
            return lineUp(fp32, recordsOf(narrow, control.part(share, 1)), control);
        };
        m_readJob.start(tr("Lining up the runs"), work, [this](LineupPtr lineup) {
            m_lineup = std::move(lineup);
            m_session.problems().set(this, m_lineup->warnings);
            judge();
        });
    }
    emit replaced();
}

void AccuracyRun::setLossScale(double scale) {
    if (std::exchange(m_lossScale, scale) != scale)
        judge();
}

void AccuracyRun::setFormat(DType format) {
    m_format = format;
    judge();
}

void AccuracyRun::judge() {
    if (!m_lineup)
        return;
    const auto deliver = [this](const FindingsPtr& findings) {
        std::exchange(m_findings, findings) ? emit rejudged() : emit replaced();
    };
    m_judgeJob.start(
        m_lineup->hasForecast() ? tr("Forecasting") : tr("Judging the rows"),
        [deliver, lineup = m_lineup, scale = m_lossScale, format = m_format, earlier = m_findings,
         backend = m_session.backend()](const JobContext& context) {
            const auto post = [&](const Accuracy& accuracy) {
                context.post(
                    std::bind_front(deliver, std::make_shared<const Findings>(std::make_shared<Accuracy>(accuracy))));
            };
            Accuracy accuracy(lineup, {scale, format ? *format : lineup->naturalFormat()});
            post(accuracy);
            if (lineup->hasForecast()) {
                accuracy.addForecasts(*backend, context.control, earlier ? earlier->accuracy.get() : nullptr);
                post(accuracy);
            }
        });
}

} // namespace ts::gui
