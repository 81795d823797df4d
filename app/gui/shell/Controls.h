#pragma once

#include "app/gui/plots/NameFilter.h"
#include "app/gui/plots/Plot.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace ts::gui {

/// One line of plain text that elides, by default in the middle, with the whole as its tooltip.
class ElidedLabel : public QWidget {
    Q_OBJECT

public:
    explicit ElidedLabel(const QString& name = {}, QWidget* parent = nullptr);

    void setText(const QString& text, Pen pen = &Ink::text);
    const QString& text() const { return m_text; }
    void setBold(bool bold);
    void setElideMode(Qt::TextElideMode mode) { m_elideMode = mode; }

    /// It takes as many lines as it needs, and elides nothing.
    void setWraps();

    bool hasHeightForWidth() const override { return m_wraps; }
    int heightForWidth(int width) const override;
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_text;
    Pen m_pen = &Ink::text;
    bool m_wraps = false;
    Qt::TextElideMode m_elideMode = Qt::ElideMiddle;
};

/// A label that never reads its text as markup.
QLabel* plainLabel(const QString& text = {});
/// `name` is for tests and screen readers; `help` is the tooltip.
QComboBox* comboBox(const QString& name, const QStringList& items, const QString& help);
QToolButton* toolButton(const QString& name, const QString& text, const QString& help);
/// A line to type a NameFilter in, which shows `prompt` while it is empty.
QLineEdit* filterBox(const QString& name, const QString& prompt = QObject::tr("Filter: text or wildcard"));

/// Widgets side by side, with the window's margins. A null widget is a stretch.
QHBoxLayout* row(std::initializer_list<QWidget*> widgets, QMargins margins = {8, 3, 8, 3});
/// A layout from top to bottom with no margins or gaps.
QVBoxLayout* tightColumn(QWidget* parent);
/// Gives a panel the colour of the plots.
void usePaper(QWidget* panel);

/// Asks for a line of text without blocking. `accept` returns a complaint to show, or nothing if it took the text.
void askForText(QWidget* parent, const QString& title, const QString& question, const QString& initial,
                const std::function<QString(const QString&)>& accept);

/// The numbers in text such as "2, 17, 301" or "[1e-3 4]"; nothing if any part is not one.
std::optional<std::vector<double>> numbersIn(const QString& text);

} // namespace ts::gui
