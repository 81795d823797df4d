#include "app/gui/compare/Inspector.h"

#include "core/anatomy/Headline.h"
#include "core/compare/ComparisonOutput.h"
#include "core/compare/MetricRows.h"

#include <QScrollBar>

namespace ts::gui {

namespace {

QString figuresOf(const Metrics& metrics) {
    if (!metrics.finite)
        return metrics.nonFiniteMismatch > 0 ? QObject::tr("No position is finite on both sides") : QString();
    const Differences& d = *metrics.finite;
    const auto text = [](const Cell& cell, Look look) { return shown(displayText(cell, look)); };
    QString line = QObject::tr("rel diff %1\nmax abs %2 at %3\ncosine %4\nSQNR %5 dB")
                       .arg(text(d.relDiff, Look::Error), text(pairValue(metrics, d.maxAbs), Look::Error),
                            shown(toText(d.maxCoordinate)), text(d.cosine, Look::Ratio), text(d.sqnrDb, Look::Level));
    if (d.maxUlp)
        line += QObject::tr("\nmax ULP %1").arg(text(Whole{static_cast<Wide>(*d.maxUlp)}, Look::Count));
    if (metrics.perToken && !metrics.perToken->empty()) {
        const auto worst = std::ranges::max_element(*metrics.perToken);
        line += QObject::tr("\nworst token %1, at %2")
                    .arg(worst - metrics.perToken->begin())
                    .arg(*worst ? shown(percentText(std::sqrt(2 * **worst))) : "–");
    }
    return metrics.compared > 0 && metrics.nonFiniteMismatch + metrics.nonFiniteEqual > 0
               ? QObject::tr("Where both are finite:\n%1").arg(line)
               : line;
}

QString causeText(Cause cause) {
    constexpr std::array texts{"An error is introduced here.",
                               "Its error is inherited from earlier pairs.",
                               "Its error has grown slowly, as rounding does.",
                               "Only the layout differs, to no effect.",
                               "Its quantisation explains its error.",
                               "Rounding explains its error.",
                               "The two are equal."};
    return QObject::tr(texts[static_cast<std::size_t>(cause)]);
}

QString partnerOf(const PairRow& row) {
    if (!row.pairedBy || (row.targetName == row.name && row.viewText.empty()))
        return {};
    return QObject::tr("Paired with %1 by %2").arg(shown(row.targetName.value_or("")), shown(keyOf(*row.pairedBy))) +
           (row.viewText.empty() ? QString() : ": " + shown(row.viewText));
}

QString kindOf(const PairRow& row) {
    const auto describe = [](const Tensor& tensor) {
        return shown(toText(tensor.shape())) + "   " + shown(tensor.dtypeName());
    };
    if (row.isComparable())
        return shown(toText(row.target->shape())) + "   " +
               QObject::tr("%1 vs %2").arg(shown(row.baseline->dtypeName()), shown(row.target->dtypeName()));
    if (row.baseline && row.target)
        return QObject::tr("%1 vs %2").arg(shown(row.baseline->dtypeName()), shown(row.target->dtypeName()));
    return row.baseline || row.target ? describe(row.baseline ? *row.baseline : *row.target) : QString();
}

QString hintsOf(const PairRow& row, const Anatomy& anatomy, bool followsFault) {
    QStringList texts;
    if (row.cause && (row.cause != Cause::None || row.metrics->compared > 0))
        texts << (followsFault && row.cause == Cause::Rounding
                      ? QObject::tr("Its error is within what rounding can give, but it comes after the origin and may "
                                    "carry part of that fault.")
                      : causeText(*row.cause));
    texts << shown(headsText(row, anatomy));
    for (const Hint& hint : row.hints)
        texts << shown(hint.text);
    if (const std::string leftOut = row.leftOutText(); !leftOut.empty())
        texts << QObject::tr("It has %1.").arg(shown(leftOut));
    texts.removeAll(QString());
    return texts.join(' ');
}

} // namespace

Inspector::Inspector(LiveComparison& live, PairView& view)
    : m_live(live), m_distributions(new DistributionPanel(live.session(), view, Qt::Vertical)) {
    setObjectName("inspector");
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(m_distributions->minimumSizeHint().width() + verticalScrollBar()->sizeHint().width());
    m_error->setBold(true);
    m_more->setCheckable(true);
    m_note->setObjectName("pairNote");
    m_note->setPlaceholderText(tr("A note, for the report"));
    m_note->setAccessibleName(tr("Note"));
    auto* content = new QWidget;
    usePaper(content);
    QVBoxLayout* layout = tightColumn(content);
    layout->addLayout(row({m_error, nullptr, m_more}, {8, 4, 8, 0}));
    for (ElidedLabel* label : {m_kind, m_figures, m_partner, m_hints}) {
        label->setWraps();
        layout->addLayout(row({label}, {8, 0, 8, 3}));
    }
    layout->addLayout(row({m_note}));
    layout->addWidget(m_distributions, 100);
    layout->addWidget(m_savedHistograms, 100);
    layout->addStretch(1);
    setWidget(content);
    connect(m_more, &QToolButton::toggled, m_figures, &QWidget::setVisible);
    connect(m_note, &QLineEdit::textEdited, this, &Inspector::noteEdited);
}

void Inspector::showRow(std::optional<std::size_t> at) {
    const PairRow* row = at ? &m_live.rows()[*at] : nullptr;
    const Roster roster = m_live.roster();
    m_error->setText(!row               ? QString()
                     : m_live.isAlone() ? tr("RMS %1, max |x| %2")
                                              .arg(shown(roster.figureText(*at, Measure::Rms)),
                                                   shown(roster.figureText(*at, Measure::Largest)))
                     : roster.hasNonFinite(*at) && !row->metrics->finite
                         ? tr("Nothing is finite")
                         : (roster.hasNonFinite(*at) ? tr("%1 where finite") : tr("Relative error %1"))
                               .arg(shown(roster.figureText(*at, Measure::Error))),
                     row && roster.isBad(*at) ? &Ink::bad : &Ink::text);
    QString kind = row ? kindOf(*row) : QString();
    if (row && row->cause && !roster.hasNonFinite(*at) && row->metrics->finite && !row->metrics->exact &&
        row->limit() > 0)
        kind += tr("\n%1 explains up to %2")
                    .arg(row->isQuantised() ? tr("Quantisation") : tr("Rounding"), shown(percentText(row->limit())));
    const results::Preview* preview = row && m_live.saved() ? &m_live.saved()->previews[*at] : nullptr;
    if (preview && preview->heatmaps && preview->cell != ts::Shape{1, 1})
        kind += tr("\nEach cell is the worst of %1×%2").arg(preview->cell[0]).arg(preview->cell[1]);
    m_kind->setText(kind, &Ink::faint);
    m_figures->setText(row && row->metrics ? figuresOf(*row->metrics) : QString());
    m_partner->setText(row ? partnerOf(*row) : QString(), &Ink::faint);
    const std::optional<std::size_t> origin = m_live.origin();
    const bool followsFault =
        origin && at > origin && m_live.rows()[*origin].isFaulty() && isChain(m_live.comparison().findings.kind);
    m_hints->setText(row ? hintsOf(*row, *m_live.anatomy(), followsFault) : QString());
    for (ElidedLabel* label : {m_partner, m_hints})
        label->setVisible(!label->text().isEmpty());
    m_more->setVisible(!m_figures->text().isEmpty());
    m_figures->setVisible(!m_more->isHidden() && m_more->isChecked());
    m_note->setEnabled(row != nullptr);
    m_savedHistograms->setVisible(m_live.saved() != nullptr);
    if (m_live.saved()) {
        m_savedHistograms->setPreview(preview ? *preview : results::Preview());
        m_distributions->hide();
    }
}

void Inspector::showNote(const QString& text) {
    if (m_note->text() != text)
        m_note->setText(text);
}

} // namespace ts::gui
