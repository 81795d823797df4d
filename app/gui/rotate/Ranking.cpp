#include "app/gui/rotate/Ranking.h"

#include "core/compare/Comparison.h"
#include "core/tensor/Views.h"

namespace ts::gui {
namespace {

std::vector<RankedTensor> differencesOf(const DumpPtr& baseline, const DumpPtr& target, const PairingOptions& pairing) {
    std::vector<RankedTensor> tensors;
    for (const PairRow& row : planComparison(baseline, target, {.pairing = pairing}).rows)
        if (row.isComparable() && !isComplex(row.baseline->type()) && !isComplex(row.target->type()))
            tensors.push_back({row.label(), differenceOf(row.baseline, row.target)});
    return tensors;
}

} // namespace

Ranking::Ranking(Session& session)
    : m_session(session), m_listJob(session.jobs(), session.logging(this)),
      m_measureJob(session.jobs(), {.failed =
                                        [this](const Problem& problem) {
                                            m_session.problems().add(this, problem);
                                            finish();
                                        },
                                    .cancelled = [this] { finish(); }}) {
    connect(&session.sources(), &Sources::rolesChanged, this, [this](SourceKind kind) {
        if (kind == SourceKind::Dump)
            list();
    });
    connect(&session, &Session::pairingChanged, this, &Ranking::list);
}

std::vector<Channel> Ranking::sources() const {
    std::vector<Channel> channels;
    for (const Role role : {Role::Baseline, Role::Target})
        if (m_session.sources().openHolderOf(role, SourceKind::Dump))
            channels.push_back(role == Role::Baseline ? Baseline : Target);
    if (channels.size() == 2)
        channels.push_back(Difference);
    return channels;
}

void Ranking::setSource(Channel source) {
    if (std::exchange(m_source, source) != source)
        list();
}

void Ranking::setOptions(const RotationOptions& options) {
    m_options = options;
    measure();
}

void Ranking::setWanted(bool wanted) {
    m_wanted = wanted;
    if (wanted && m_outOfDate)
        list();
}

void Ranking::list() {
    m_listJob.stop();
    m_measureJob.stop();
    m_session.problems().set(this, {});
    m_outOfDate = !m_wanted;
    const std::vector<Channel> possible = sources();
    const auto adopt = [this](std::vector<RankedTensor> tensors) {
        m_tensors = std::make_shared<std::vector<RankedTensor>>(std::move(tensors));
        m_measuring = !m_tensors->empty();
        emit replaced();
        measure();
    };
    if (possible.empty() || !m_wanted)
        return adopt({});
    if (std::ranges::count(possible, m_source) == 0)
        m_source = possible.front();

    const Source* first =
        m_session.sources().openHolderOf(m_source == Target ? Role::Target : Role::Baseline, SourceKind::Dump);
    const Source* second =
        m_source == Difference ? m_session.sources().openHolderOf(Role::Target, SourceKind::Dump) : nullptr;
    PairingOptions steps = m_session.pairing().options();
    steps.baselineStep = first->step;
    steps.targetStep = second ? second->step : std::nullopt;
    m_listJob.start(
        tr("Listing the tensors"),
        [dump = first->dump, other = second ? second->dump : nullptr, steps](const Control&) {
            return other ? differencesOf(dump, other, steps) : tensorsOf(*dump, steps.baselineStep);
        },
        adopt);
}

void Ranking::measure() {
    if (m_tensors->empty())
        return;
    m_measuring = true;
    m_measureJob.start(tr("Ranking the tensors"), [this, listed = m_tensors, options = m_options,
                                                   backend = m_session.backend()](const JobContext& context) {
        std::vector<RankedTensor> tensors;
        tensors.reserve(listed->size());
        for (const RankedTensor& known : *listed)
            tensors.push_back({known.name, known.tensor});
        QElapsedTimer sincePost;
        sincePost.start();
        const auto post = [&] {
            context.post([this, copy = std::make_shared<const std::vector<RankedTensor>>(tensors)] {
                m_tensors = copy;
                emit measured();
            });
            sincePost.restart();
        };
        post(); // the old figures no longer hold
        studyAll(tensors, options, *backend, context.control, [&] {
            if (sincePost.elapsed() > 250)
                post();
        });
        post();
        context.post([this] { finish(); });
    });
}

void Ranking::finish() {
    m_measuring = false;
    emit measured();
}

} // namespace ts::gui
