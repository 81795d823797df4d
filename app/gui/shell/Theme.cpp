#include "app/gui/shell/Theme.h"

#include "app/gui/plots/ColourScale.h"
#include "app/gui/plots/Ink.h"

#include <QApplication>
#include <QFocusFrame>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

namespace ts::gui {
namespace {

/// Fusion draws frames darker than the window, which on a dark page leaves check boxes and text fields without one.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_IndicatorCheckBox || element == PE_FrameLineEdit)
            outline(*option, *painter);
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        if (control == CC_SpinBox)
            outline(*option, *painter);
    }

    // The ring that a QFocusFrame draws lies just inside its widget, where no neighbour can cover it.
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
        const bool isRing = qobject_cast<const QFocusFrame*>(widget) &&
                            (metric == PM_FocusFrameHMargin || metric == PM_FocusFrameVMargin);
        return isRing ? 0 : QProxyStyle::pixelMetric(metric, option, widget);
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* answer) const override {
        if (auto* mask = qstyleoption_cast<QStyleHintReturnMask*>(answer); mask && hint == SH_FocusFrame_Mask)
            mask->region = QRegion(option->rect) - option->rect.adjusted(2, 2, -2, -2);
        return hint == SH_FocusFrame_Mask || hint == SH_FocusFrame_AboveWidget
                   ? 1
                   : QProxyStyle::styleHint(hint, option, widget, answer);
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        if (element == CE_FocusFrame)
            return painter->fillRect(option->rect, Ink(option->palette).baseline);
        QProxyStyle::drawControl(element, option, painter, widget);
        // Fusion's tabs differ only by a shade.
        if (element == CE_TabBarTabShape && (option->state & State_Selected) && (option->state & State_Enabled))
            painter->fillRect(QRect(option->rect.topLeft() + QPoint(1, 0), QSize(option->rect.width() - 1, 3)),
                              Ink(option->palette).baseline);
    }

private:
    static void outline(const QStyleOption& option, QPainter& painter) {
        const Ink ink(option.palette);
        if (!ink.dark || (option.state & State_HasFocus))
            return;
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(blend(ink.text, ink.paper, option.state & State_Enabled ? 0.58 : 0.8));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
        painter.restore();
    }
};

} // namespace

void applyTheme(const QString& name) {
    // The desktop's palette can be read only until ours replaces it.
    static const bool desktopIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    if (!dynamic_cast<Style*>(QApplication::style()))
        QApplication::setStyle(new Style);
    const QPalette palette = paletteOf(name == "dark" || (name != "light" && desktopIsDark));
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

QIcon applicationIcon() {
    constexpr std::array<double, 9> cells{0.15, 0.3, 0.2, 0.35, 0.25, 1.0, 0.1, 0.45, 0.3};
    const Colourer colourer({});
    QIcon icon;
    for (const int size : {16, 32, 64, 128, 256}) {
        QPixmap pixmap(size, size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(size / 3.0, size / 3.0);
        painter.setPen(Qt::NoPen);
        for (int cell = 0; cell < std::ssize(cells); ++cell) {
            const int line = cell / 3;
            painter.setBrush(QColor(colourer(cells[cell])));
            painter.drawRoundedRect(QRectF(cell % 3 + 0.05, line + 0.05, 0.9, 0.9), 0.15, 0.15);
        }
        painter.end();
        icon.addPixmap(pixmap);
    }
    return icon;
}

} // namespace ts::gui
