#include "app/gui/rotate/RotationView.h"

#include "app/gui/tensorplots/RotationPlots.h"
#include "core/rotate/RotationOutput.h"

namespace ts::gui {

RotationView::RotationView(Session& session) : m_session(session) {
    usePaper(this);
    m_name->setBold(true);
    m_gain->setBold(true);
    m_channels->setObjectName("channelPlot");
    m_figures->setObjectName("rotationFigures");
    m_figures->setTitle(tr("Outliers and quantisation"));
    auto* below = new DistributionPanel(session, m_view);
    below->surround(m_channels, m_figures);
    m_splitter->addWidget(m_maps);
    m_splitter->addWidget(below);
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setSizes({6200, 3800});

    QHBoxLayout* heading = row({m_name, m_kind, nullptr}, {8, 8, 8, 3});
    heading->setSpacing(16);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(heading);
    layout->addLayout(row({m_gain, nullptr}, {8, 0, 8, 0}));
    layout->addLayout(row({m_warning, nullptr}, {8, 0, 8, 0}));
    layout->addLayout(row({m_values, nullptr}, {8, 0, 8, 0}));
    layout->addWidget(m_splitter, 1);
}

RotationView::~RotationView() {
    delete m_splitter; // its panels refer to our members
}

void RotationView::addControls(QWidget* controls) {
    static_cast<QBoxLayout*>(layout())->insertWidget(2, controls);
}

void RotationView::showStudy(const StudyPtr& study, const std::optional<RotatedValues>& values, const QString& whose,
                             Pen pen, const QStringList& tokens) {
    m_name->setText(shown(study->name));
    m_kind->setText(rotationKindText(*study, whose));
    const QString errors = study->gain() ? tr(": error %1 → %2")
                                               .arg(shown(percentText(*quantisationError(study->before))),
                                                    shown(percentText(*quantisationError(study->after))))
                                         : QString();
    m_gain->setText(shown(gainText(*study)) + errors, gainPen(*study));
    m_warning->setText(rotationWarningText(*study), &Ink::doubtful);
    m_warning->setVisible(!study->warnings.empty());
    m_values->setText(values ? shown(valuesText(*values)) : QString());
    m_values->setVisible(values.has_value());

    m_view.setSubject(rotationSubject(study, m_session.backend(), pen, tokens));
    m_channels->setStudy(study, {pen, &Ink::accent});
    showFigureLines(*m_figures, *study, pen);
    m_channels->setStale(false);
    m_figures->setStale(false);
}

void RotationView::showNote(const QString& name, const QString& note) {
    m_name->setText(name);
    m_kind->setText({});
    m_gain->setText({});
    m_warning->hide();
    m_values->hide();
    m_view.setSubject({.note = note, .transform = Transform()});
}

void RotationView::setStale() {
    m_gain->setText(m_gain->text(), &Ink::faint);
    for (Plot* plot : findChildren<Plot*>())
        plot->setStale(true);
}

} // namespace ts::gui
