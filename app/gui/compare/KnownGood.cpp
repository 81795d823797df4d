#include "app/gui/compare/KnownGood.h"

#include "app/gui/plots/Ink.h"
#include "core/compare/ComparisonOutput.h"
#include "core/cpu/Batches.h"

namespace ts::gui {

KnownGood::KnownGood(Session& session) : m_session(session), m_job(session.jobs(), session.logging(this)) {
    setObjectName("knownGood");
    setAccessibleName(tr("Known-good run"));
    setToolTip(tr("A run that is known to be sound. Its error against the baseline is drawn across the bars."));
    setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(this, &QComboBox::activated, this, &KnownGood::measure);
    connect(&session.sources(), &Sources::listChanged, this, &KnownGood::followSources);
    connect(&session, &Session::pairingChanged, this, &KnownGood::measure);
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
    for (const auto& source : sources.all()) {
        if (!source->dump || sources.roleOf(source.get()))
            continue;
        m_offered.push_back(source->dump);
        addItem(tr("Known good: %1").arg(sources.shortName(source.get())));
        if (source->dump == chosen)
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
    const Source* baseline = m_session.sources().openHolderOf(Role::Baseline, SourceKind::Dump);
    if (!baseline || !m_offered[currentIndex()])
        return;
    const auto work = [x = baseline->dump, y = m_offered[currentIndex()], step = baseline->step,
                       recipe = m_session.pairing(), backend = m_session.backend()](const Control& control) {
        CompareOptions options{recipe.options()};
        options.pairing.baselineStep = options.pairing.targetStep = step;
        const auto comparison = std::make_shared<Comparison>(planComparison(x, y, options));
        const auto measureRow = [&](std::size_t row, const Control& inner) {
            ts::measure(comparison->rows[row], options, *backend, inner);
        };
        runInBatches({.sizes = pendingSizes(comparison->rows), .work = measureRow}, control);
        return comparison;
    };
    m_job.start(tr("Measuring the known-good run"), work, [this](std::shared_ptr<Comparison> comparison) {
        m_comparison = std::move(comparison);
        emit changed();
    });
}

std::vector<double> KnownGood::figuresFor(const std::vector<PairRow>& rows, std::string_view key) const {
    if (!m_comparison)
        return {};
    const Table table = pairTable(m_comparison->rows);
    const auto column = std::ranges::find(table.columns, key, &Column::key);
    std::unordered_map<std::string, double> byLabel;
    for (std::size_t row = 0; column != table.columns.end() && row < table.rows.size(); ++row)
        byLabel[m_comparison->rows[row].label()] = column->cell(row).number().value_or(std::nan(""));
    std::vector<double> figures(rows.size());
    std::ranges::transform(rows, figures.begin(), [&](const PairRow& row) {
        return byLabel.try_emplace(row.label(), std::nan("")).first->second;
    });
    return figures;
}

} // namespace ts::gui
