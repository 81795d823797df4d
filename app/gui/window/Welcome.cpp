#include "app/gui/window/Welcome.h"

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Theme.h"
#include "core/dumps/Formats.h"

#include <QPainter>
#include <QPushButton>

namespace ts::gui {
namespace {

QString formatList() {
    QStringList titles;
    for (const DumpFormat& format : dumpFormats())
        if (!format.extensions.empty() && format.key != "raw" && format.key != "index")
            titles << shown(format.title);
    return QObject::tr("%1 and Polygraphy files,\nquantised, sharded and distributed checkpoints, folders of these, "
                       "and SGLang dump folders.")
        .arg(titles.join(", "));
}

} // namespace

Welcome::Welcome() {
    usePaper(this);
    const int line = fontMetrics().height();
    auto* logo = new QToolButton;
    logo->setIcon(applicationIcon());
    logo->setIconSize(QSize(4, 4) * line);
    logo->setAutoRaise(true);
    logo->setFocusPolicy(Qt::NoFocus);
    logo->setAttribute(Qt::WA_TransparentForMouseEvents);
    QLabel* heading = plainLabel(tr("Drop two tensor dumps here to see where they differ"));
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.7);
    heading->setFont(large);

    const auto button = [this, line](const QString& name, const QString& text, void (Welcome::*signal)()) {
        auto* made = new QPushButton(text);
        made->setObjectName(name);
        made->setMinimumSize(line * 9, line * 2);
        connect(made, &QPushButton::clicked, this, signal);
        return made;
    };
    QLabel* formats = plainLabel(formatList());
    formats->setAlignment(Qt::AlignHCenter);
    m_column->setSpacing(line * 2 / 3);
    m_column->addStretch(3);
    for (QWidget* widget : std::initializer_list<QWidget*>{
             logo, heading,
             plainLabel(
                 tr("The one with the wider dtype is the baseline, or else the first by name. Files are only read.")),
             formats,
             plainLabel(tr("Training logs open as curves, profiler traces as a timeline, and Paddle's precision logs "
                           "as the accuracy table.")),
             plainLabel(tr("With only one run, and a NaN in it, drop the folder that tensorscope.watch has written."))})
        m_column->addWidget(widget, 0, Qt::AlignHCenter);
    m_column->addLayout(row({nullptr, button("openFiles", tr("Open files"), &Welcome::filesWanted),
                             button("openFolder", tr("Open folder"), &Welcome::folderWanted),
                             button("openExample", tr("Open the example"), &Welcome::exampleWanted), nullptr},
                            {0, line, 0, line / 2}));
    m_column->addStretch(4);
}

void Welcome::showEvent(QShowEvent*) {
    delete m_recent;
    m_recent = new QWidget;
    QVBoxLayout* layout = tightColumn(m_recent);
    const std::vector<RecentItem> items = recentItems();
    auto* heading = new ElidedLabel;
    heading->setBold(true);
    heading->setText(items.empty() ? QString() : tr("Recent"));
    layout->addWidget(heading, 0, Qt::AlignHCenter);
    for (const RecentItem& item : items) {
        const QString label = fontMetrics().elidedText(item.label(), Qt::ElideMiddle, fontMetrics().height() * 36);
        QToolButton* button = toolButton("recentItem", QString(label).replace('&', "&&"), item.toolTip());
        button->setAutoRaise(true);
        button->setEnabled(item.exists());
        connect(button, &QToolButton::clicked, this, [this, item] { emit recentWanted(item); });
        layout->addWidget(button, 0, Qt::AlignHCenter);
    }
    m_column->insertWidget(m_column->count() - 1, m_recent);
}

void Welcome::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Ink ink(palette());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(blend(ink.text, ink.paper, 0.65), 2, Qt::DashLine));
    painter.drawRoundedRect(rect().adjusted(24, 24, -24, -24), 14, 14);
}

} // namespace ts::gui
