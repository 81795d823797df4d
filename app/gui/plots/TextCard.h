#pragma once

#include "app/gui/plots/Plot.h"

namespace ts::gui {

/// A small table of figures. It is a Plot so that it dims, copies and saves like one.
class TextCard : public Plot {
    Q_OBJECT
public:
    struct Figure {
        QString text;
        /// What is copied.
        QString exact;
        Pen pen = &Ink::text;
    };
    struct Line {
        QString name;
        std::vector<Figure> figures;
    };

    /// It asks for room for this many columns of numbers.
    explicit TextCard(int columns);

    /// The first line holds the headings.
    void setLines(std::vector<Line> lines);

    QRect area() const override;
    QString dataText() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;

private:
    int m_columns;
    std::vector<Line> m_lines;
};

} // namespace ts::gui
