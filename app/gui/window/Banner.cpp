#include "app/gui/window/Banner.h"

#include "app/gui/shell/Controls.h"

#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>

#include <filesystem>

namespace ts::gui {
namespace {

/// The problem with only the last two parts of its path, and cut to what a banner can hold.
QString briefly(Problem problem) {
    const std::filesystem::path path = problem.file;
    if (path.has_parent_path())
        problem.file = path.parent_path().filename() / path.filename();
    const QString text = shown(problem.text());
    return text.size() > 400 ? text.first(200) + " … " + text.last(200) : text;
}

} // namespace

Banner::Banner(ProblemLog& problems) : m_text(plainLabel()) {
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QToolButton* details = toolButton("bannerDetails", tr("Details"), tr("List every problem"));
    QToolButton* dismiss = toolButton("bannerClose", "×", tr("Dismiss"));
    QHBoxLayout* layout = row({m_text, details, dismiss}, {fontMetrics().height() + 18, 5, 8, 5});
    layout->setStretch(0, 1);
    setLayout(layout);
    hide();

    connect(details, &QToolButton::clicked, this, &Banner::detailsWanted);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    connect(&problems, &ProblemLog::raised, this, [this](const std::vector<Problem>& fresh) {
        m_shown = fresh.front();
        m_text->setText(briefly(m_shown) + (fresh.size() > 1
                                                ? tr(" (and %1 more)").arg(groupedNumber(std::ssize(fresh) - 1))
                                                : QString()));
        show();
    });
    connect(&problems, &ProblemLog::changed, this, [this, &problems] {
        if (std::ranges::count(problems.all(), m_shown) == 0)
            hide();
    });
}

void Banner::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Ink ink(palette());
    painter.fillRect(rect(), blend(ink.paper, ink.bad, ink.dark ? 0.18 : 0.1));
    painter.fillRect(QRect(0, height() - 1, width(), 1), blend(ink.paper, ink.bad, 0.5));
    const double size = fontMetrics().height();
    const QRectF badge(9, (height() - size) / 2, size, size);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink.bad);
    painter.drawEllipse(badge);
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(ink.paper);
    painter.drawText(badge, Qt::AlignCenter, "!");
}

void showProblemList(QWidget* parent, const ProblemLog& problems) {
    QStringList lines;
    for (const Problem& problem : problems.all())
        lines << shown(problem.text());
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Problems"));
    auto* list = new QPlainTextEdit(lines.isEmpty() ? QObject::tr("There are no problems.") : lines.join("\n\n"));
    list->setReadOnly(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons->addButton(QObject::tr("Copy all"), QDialogButtonBox::ActionRole), &QPushButton::clicked,
                     dialog, [lines] { QGuiApplication::clipboard()->setText(lines.join('\n')); });
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(list);
    layout->addWidget(buttons);
    dialog->resize(QSize(48, 20) * dialog->fontMetrics().height());
    dialog->show();
}

} // namespace ts::gui
