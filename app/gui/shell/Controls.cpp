#include "app/gui/shell/Controls.h"

#include "core/base/Text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QPainter>
#include <QRegularExpression>

namespace ts::gui {

namespace {

/// A long name may break after its dots. A text from a file could be of any length.
QString breakable(const QString& text) {
    static const QRegularExpression longName(R"((?<=\S{20})([./_])(?=\D))");
    return QString(text.size() > 600 ? text.first(600) + "…" : text).replace(longName, "\\1\u200b");
}

} // namespace

ElidedLabel::ElidedLabel(const QString& name, QWidget* parent) : QWidget(parent) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void ElidedLabel::setText(const QString& text, Pen pen) {
    m_pen = pen;
    if (std::exchange(m_text, text) != text) {
        setToolTip(m_wraps ? QString() : plainToolTip(text));
        setAccessibleName(text);
        updateGeometry();
    }
    update();
}

void ElidedLabel::setBold(bool bold) {
    QFont weighted;
    weighted.setBold(bold);
    setFont(weighted);
}

void ElidedLabel::setWraps() {
    m_wraps = true;
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

int ElidedLabel::heightForWidth(int width) const {
    return fontMetrics().boundingRect({0, 0, width, 0}, Qt::TextWordWrap, breakable(m_text)).height() + 2;
}

QSize ElidedLabel::sizeHint() const {
    return {fontMetrics().horizontalAdvance(m_text) + 3, fontMetrics().height() + 2};
}

QSize ElidedLabel::minimumSizeHint() const {
    return sizeHint().boundedTo({fontMetrics().height() * 4, QWIDGETSIZE_MAX});
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(Ink(palette()).*m_pen);
    if (m_wraps)
        return painter.drawText(rect(), Qt::AlignVCenter | Qt::TextWordWrap, breakable(m_text));
    painter.drawText(rect(), Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(m_text, m_elideMode, width()));
}

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLineEdit* filterBox(const QString& name, const QString& prompt) {
    auto* box = new QLineEdit;
    box->setObjectName(name);
    box->setPlaceholderText(prompt);
    box->setClearButtonEnabled(true);
    return box;
}

QComboBox* comboBox(const QString& name, const QStringList& items, const QString& help) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(help);
    box->setToolTip(help);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->addItems(items);
    return box;
}

QToolButton* toolButton(const QString& name, const QString& text, const QString& help) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(help);
    return button;
}

QHBoxLayout* row(std::initializer_list<QWidget*> widgets, QMargins margins) {
    auto* layout = new QHBoxLayout;
    layout->setContentsMargins(margins);
    layout->setSpacing(6);
    for (QWidget* widget : widgets)
        widget ? layout->addWidget(widget) : layout->addStretch(1);
    return layout;
}

QVBoxLayout* tightColumn(QWidget* parent) {
    auto* layout = new QVBoxLayout(parent);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return layout;
}

void usePaper(QWidget* panel) {
    panel->setBackgroundRole(QPalette::Base);
    panel->setAutoFillBackground(true);
}

void askForText(QWidget* parent, const QString& title, const QString& question, const QString& initial,
                const std::function<QString(const QString&)>& accept) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* edit = new QLineEdit(initial);
    auto* complaint = new ElidedLabel("complaint");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(dialog);
    for (QWidget* widget : std::initializer_list<QWidget*>{plainLabel(question), edit, complaint, buttons})
        layout->addWidget(widget);
    edit->selectAll();
    edit->setMinimumWidth(edit->fontMetrics().height() * 24);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=] {
        complaint->setText(accept(edit->text().trimmed()), &Ink::bad);
        if (complaint->text().isEmpty())
            dialog->accept();
    });
    dialog->open();
}

std::optional<std::vector<double>> numbersIn(const QString& text) {
    static const QRegularExpression separators(R"([\s,;\[\]()]+)");
    std::vector<double> numbers;
    for (const QString& part : text.split(separators, Qt::SkipEmptyParts)) {
        const std::optional<double> number = parseNumber<double>(part.toStdString());
        if (!number || !std::isfinite(*number))
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers;
}

} // namespace ts::gui
