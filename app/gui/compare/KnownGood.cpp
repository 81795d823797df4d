#include "app/gui/compare/KnownGood.h"

#include "app/gui/plots/Ink.h"
#include "core/investigation/TensorWork.h"

namespace ts::gui {

KnownGood::KnownGood(Session& session) : m_session(session), m_job(session.jobs(), session.logging(this)) {
    setObjectName("knownGood");
    setAccessibleName(tr("Known-good run"));
    setToolTip(tr("A run that is known to be sound. Its error against the baseline is drawn across the bars."));
    setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(this, &QComboBox::activated, this, &KnownGood::measure);
    connect(&session.sources(), &Sources::listChanged, this, &KnownGood::followSources);
    connect(&session, &Session::requestsChanged, this, [this](const Requests& before) {
        if (!m_session.requests().compare.measuresLike(before.compare))
            measure();
    });
    connect(&session.sources(), &Sources::rolesChanged, this, [this](SourceKind kind) {
        if (kind == SourceKind::Dump)
            measure();
    });
    followSources();
}

void KnownGood::followSources() {
    const Sources& sources = m_session.sources();
    const DumpPtr chosen = m_offered.empty() ? nullptr : m_offered[currentIndex()];
    clear();
    m_offered = {nullptr};
    addItem(tr("No known-good run"));
    for (const OpenSource& source : sources.all()) {
        if (!source.dump || source.role)
            continue;
        m_offered.push_back(source.dump);
        addItem(tr("Known good: %1").arg(shown(sources.shortName(source))));
        if (source.dump == chosen)
            setCurrentIndex(count() - 1);
    }
    setHidden(count() == 1);
    if (m_offered[currentIndex()] != chosen)
        measure();
}

void KnownGood::measure() {
    m_job.stop();
    m_session.problems().set(this, {});
    if (std::exchange(m_comparison, nullptr))
        emit changed();
    const OpenSource* baseline = m_session.sources().openHolderOf(Role::Baseline);
    if (!baseline || !m_offered[currentIndex()])
        return;
    OpenSource good;
    good.dump = m_offered[currentIndex()];
    good.step = baseline->step;
    const auto work = [trusted = *baseline, good, request = m_session.requests().compare,
                       backend = m_session.backend()](const Control& control) {
        const auto comparison = std::make_shared<Comparison>(planComparison(trusted, good, request, control.quiet()));
        measureRows(*comparison, *backend, control);
        return comparison;
    };
    m_job.start(tr("Measuring the known-good run"), work, [this](std::shared_ptr<Comparison> comparison) {
        m_comparison = std::move(comparison);
        emit changed();
    });
}

} // namespace ts::gui
