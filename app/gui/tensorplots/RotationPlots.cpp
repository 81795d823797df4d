#include "app/gui/tensorplots/RotationPlots.h"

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

Subject rotationSubject(const std::shared_ptr<const RotationStudy>& study, const BackendPtr& backend, Pen pen,
                        const QStringList& tokens) {
    Subject subject{
        .first = study->rows(),
        .second = rotatedRows(*study, backend),
        .transform = Transform{{QObject::tr("Original"), QObject::tr("Rotated")},
                               {pen, &Ink::accent},
                               tokens.isEmpty() ? rowsLabel(*study) : QObject::tr("token (%1)").arg(rowsLabel(*study)),
                               QObject::tr("channel (dim %1)").arg(study->axis),
                               [study](const Coordinate& cell) { return unfolded(*study, cell); }}};
    subject.tokensAlong = [tokens](const Slice&, int axis) { return axis == 0 ? tokens : QStringList(); };
    return subject;
}

std::optional<double> quantisationError(const Outliers& side) {
    return side.sqnr ? std::optional(std::pow(10, -*side.sqnr / 20)) : std::nullopt;
}

void showFigureLines(TextCard& card, const RotationStudy& study, Pen pen) {
    card.setTitle(QObject::tr("Outliers and quantisation"));
    std::vector<TextCard::Line> lines{
        {{}, {{QObject::tr("original"), "original", pen}, {QObject::tr("rotated"), "rotated", &Ink::accent}}}};
    for (const FigureLine& line : figureLines(study)) {
        lines.push_back({shown(line.name)});
        for (const Cell& cell : line.cells)
            lines.back().figures.push_back(
                {line.look == Look::Value ? shortNumber(*cell.number()) : shown(displayText(cell, line.look)),
                 shown(exactText(cell))});
    }
    if (study.options.quant) {
        lines.push_back({QObject::tr("rel. error")});
        for (const Outliers* side : {&study.before, &study.after}) {
            const Cell error = quantisationError(*side);
            lines.back().figures.push_back({shown(displayText(error, Look::Percent)), shown(exactText(error))});
        }
    }
    card.setLines(std::move(lines));
}

QString rotationKindText(const RotationStudy& study, const QString& whose) {
    return QObject::tr("%1   %2   %3, in %4")
        .arg(shown(toText(study.tensor->shape())), shown(study.tensor->dtypeName()), whose,
             shown(planText(study.plan)));
}

QString rotationWarningText(const RotationStudy& study) {
    QStringList warnings;
    for (const Problem& warning : study.warnings)
        warnings << "⚠ " + shown(warning.cause);
    return warnings.join("    ");
}

Pen gainPen(const RotationStudy& study) {
    return !study.gain() ? &Ink::faint : study.gain() > 0 ? &Ink::good : &Ink::bad;
}

} // namespace ts::gui
