#include "app/gui/rotate/RotationView.h"

#include "core/rotate/RotationOutput.h"
#include "core/tensor/Views.h"

namespace ts::gui {
namespace {

/// The original's index of a cell of the rows.
Coordinate unfolded(const RotationStudy& study, const Coordinate& cell) {
    Shape others = study.tensor->shape();
    others[study.axis] = 1;
    Coordinate index = coordinateOf(cell[0], others);
    index[study.axis] = cell[1];
    return index;
}

QString rowsLabel(const RotationStudy& study) {
    QStringList axes;
    for (std::size_t axis = 0; axis < study.tensor->shape().size(); ++axis)
        if (axis != study.axis && study.tensor->shape()[axis] > 1)
            axes << QString::number(axis);
    return (axes.size() > 1 ? QObject::tr("dims %1, flattened") : QObject::tr("dim %1")).arg(axes.join(", "));
}

} // namespace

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

    QHBoxLayout* heading = row({m_name, m_kind, nullptr, m_gain}, {8, 8, 8, 3});
    heading->setSpacing(16);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(heading);
    layout->addLayout(row({m_warning, nullptr}, {8, 0, 8, 0}));
    layout->addWidget(m_splitter, 1);
}

RotationView::~RotationView() {
    delete m_splitter; // its panels refer to our members
}

void RotationView::addControls(QWidget* controls) {
    static_cast<QBoxLayout*>(layout())->insertWidget(1, controls);
}

void RotationView::showStudy(const StudyPtr& study, const QString& source, Pen pen) {
    m_name->setText(shown(study->name));
    m_kind->setText(tr("%1   %2   %3, in %4")
                        .arg(shown(toText(study->tensor->shape())), shown(study->tensor->dtypeName()), source,
                             shown(planText(study->plan))));
    m_gain->setText(shown(gainText(*study)), !study->gain() ? &Ink::faint : study->gain() > 0 ? &Ink::good : &Ink::bad);
    QStringList warnings;
    for (const Problem& warning : study->warnings)
        warnings << "⚠ " + shown(warning.cause);
    m_warning->setText(warnings.join("    "), &Ink::doubtful);
    m_warning->setVisible(!warnings.isEmpty());

    m_view.setSubject({.first = rowsAlong(study->tensor, study->axis),
                       .second = rotatedRows(*study, m_session.backend()),
                       .transform = Transform{{tr("Original"), tr("Rotated")},
                                              {pen, &Ink::accent},
                                              rowsLabel(*study),
                                              tr("channel (dim %1)").arg(study->axis),
                                              [study](const Coordinate& cell) { return unfolded(*study, cell); }}});
    m_channels->setStudy(study, {pen, &Ink::accent});
    std::vector<TextCard::Line> lines{
        {{}, {{tr("original"), "original", pen}, {tr("rotated"), "rotated", &Ink::accent}}}};
    for (const FigureLine& line : figureLines(*study)) {
        lines.push_back({shown(line.name)});
        for (const Cell& cell : line.cells)
            lines.back().figures.push_back(
                {line.look == Look::Value ? shortNumber(*cell.number()) : shown(displayText(cell, line.look)),
                 shown(exactText(cell))});
    }
    m_figures->setLines(std::move(lines));
    m_channels->setStale(false);
    m_figures->setStale(false);
}

void RotationView::showNote(const QString& name, const QString& note) {
    m_name->setText(name);
    m_kind->setText({});
    m_gain->setText({});
    m_warning->hide();
    m_view.setSubject({.note = note, .transform = Transform()});
}

void RotationView::setStale() {
    m_gain->setText(m_gain->text(), &Ink::faint);
    for (Plot* plot : findChildren<Plot*>())
        plot->setStale(true);
}

} // namespace ts::gui
