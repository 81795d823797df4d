#include "app/gui/window/SourcesPanel.h"

#include "app/gui/shell/Controls.h"
#include "app/gui/window/RawDialog.h"
#include "core/base/Text.h"
#include "core/sources/Opening.h"

#include <QApplication>
#include <QClipboard>
#include <QFile>
#include <QFileDialog>
#include <QPainter>

namespace ts::gui {
namespace {

/// B or T in the role's colour; "!" for a source that failed; a dash for one that is only listed.
class Badge : public QWidget {
public:
    Badge(std::optional<Role> role, bool failed) : m_role(role), m_failed(failed) {
        setFixedSize(QSize(1, 1) * (fontMetrics().height() + 2));
        setAccessibleName(!role ? tr("No role") : role == Role::Baseline ? tr("Baseline") : tr("Target"));
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const Ink ink(palette());
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(m_failed                   ? ink.bad
                         : !m_role                  ? ink.faint
                         : m_role == Role::Baseline ? ink.baseline
                                                    : ink.target);
        painter.drawRoundedRect(rect(), 3, 3);
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(ink.paper);
        painter.drawText(rect(), Qt::AlignCenter,
                         m_failed                   ? "!"
                         : !m_role                  ? "–"
                         : m_role == Role::Baseline ? "B"
                                                    : "T");
    }

private:
    std::optional<Role> m_role;
    bool m_failed;
};

QString detailsOf(const OpenSource& source) {
    if (source.loading)
        return QObject::tr("opening…");
    if (!source.isOpen())
        return QObject::tr(QFile::exists(QFile::decodeName(source.path.c_str())) ? "could not be read"
                                                                                 : "missing: locate it");
    return shown(source.description() +
                 (source.problems.empty() ? "" : ", " + counted(std::ssize(source.problems), "warning")));
}

} // namespace

SourcesPanel::SourcesPanel(Sources& sources) : m_sources(sources) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_scroll->setWidgetResizable(true);
    m_scroll->setFrameShape(QFrame::NoFrame);
    m_scroll->setFocusPolicy(Qt::NoFocus);
    m_scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QVBoxLayout* layout = tightColumn(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->addWidget(m_scroll);

    connect(&sources, &Sources::listChanged, this, &SourcesPanel::rebuild);
}

void SourcesPanel::rebuild() {
    const QWidget* focused = QApplication::focusWidget();
    const OpenSource* refocus = focused && m_scroll->isAncestorOf(focused) ? current() : nullptr;
    const QString focusedName = refocus ? focused->objectName() : QString();
    if (QWidget* old = m_scroll->takeWidget()) { // one of its controls may be sending the signal that led here
        old->hide();
        old->deleteLater();
    }
    m_lines.clear();
    auto* list = new QWidget;
    QVBoxLayout* layout = tightColumn(list);
    layout->setContentsMargins(0, 0, 0, 4);
    for (const OpenSource& source : m_sources.all())
        m_lines.emplace_back(&source, lineFor(&source));
    // The list scrolls past a few lines, so those that the page works with come first.
    for (const bool isInUse : {true, false})
        for (const auto& [source, line] : m_lines)
            if ((source->kind == m_sources.kindInUse() || !source->isOpen()) == isInUse)
                layout->addWidget(line);
    m_scroll->setWidget(list);
    const int shownLines = m_lines.size() > 5 ? 4 : 5;
    m_scroll->setFixedHeight(std::min(
        list->sizeHint().height(),
        m_lines.empty() ? 0 : m_lines.front().second->sizeHint().height() * shownLines + (m_lines.size() > 5 ? 0 : 4)));
    for (const auto& [source, line] : m_lines)
        if (auto* control = source == refocus ? line->findChild<QWidget*>(focusedName) : nullptr)
            control->setFocus();
}

QWidget* SourcesPanel::lineFor(const OpenSource* source) {
    auto* line = new QWidget;
    line->setObjectName("source");
    auto* name = new ElidedLabel("sourceName");
    name->setText(shown(m_sources.shortName(*source)));
    name->setToolTip({});
    line->setToolTip(plainToolTip(shown(source->failure() ? source->failure()->text() : source->path)));
    auto* details = new ElidedLabel("sourceDetails");
    details->setElideMode(Qt::ElideRight);

    details->setText(detailsOf(*source), source->failure()          ? &Ink::bad
                                         : source->problems.empty() ? &Ink::faint
                                                                    : &Ink::doubtful);
    QToolButton* more = toolButton("sourceMenu", "⋯", tr("What to do with this source"));
    more->setAutoRaise(true);
    more->setFixedWidth(fontMetrics().height() * 3 / 2);
    QMenu* menu = menuFor(source, more);
    QHBoxLayout* layout =
        row({new Badge(source->role, source->failure() != nullptr), name, nullptr, details, more}, {8, 0, 2, 0});
    if (source->dump && source->dump->steps().size() > 1)
        layout->insertWidget(layout->count() - 1, stepChooser(source));
    line->setLayout(layout);
    line->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(more, &QToolButton::clicked, menu,
            [menu, more] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });
    connect(line, &QWidget::customContextMenuRequested, menu,
            [menu, line](QPoint at) { menu->popup(line->mapToGlobal(at)); });
    return line;
}

QWidget* SourcesPanel::stepChooser(const OpenSource* source) {
    QComboBox* box = comboBox("stepChooser", {tr("all steps")}, tr("The step to compare"));
    for (const Index step : source->dump->steps()) {
        box->addItem(tr("step %1").arg(step), static_cast<qlonglong>(step));
        if (step == source->step)
            box->setCurrentIndex(box->count() - 1);
    }
    connect(box, &QComboBox::activated, this, [this, source, box](int index) {
        m_sources.chooseStep(source, index == 0 ? std::nullopt : std::optional<Index>(box->currentData().toLongLong()));
    });
    return box;
}

QMenu* SourcesPanel::menuFor(const OpenSource* source, QWidget* parent) {
    auto* menu = new QMenu(parent);
    for (const Role role : bothRoles)
        menu->addAction(role == Role::Baseline ? tr("Use as &baseline") : tr("Use as &target"), this,
                        [this, source, role] { m_sources.assign(source, role); })
            ->setEnabled(source->role != role && !source->loading);
    menu->addSeparator();
    menu->addAction(tr("&Reload"), this, [this, source] { m_sources.reload(source); });
    for (const bool isFolder : {false, true}) {
        const auto locate = [this, source, isFolder] {
            auto* dialog = new QFileDialog(this, tr("Where is %1 now?").arg(shown(m_sources.shortName(*source))));
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->setFileMode(isFolder ? QFileDialog::Directory : QFileDialog::ExistingFile);
            connect(dialog, &QFileDialog::fileSelected, this, [this, source](const QString& path) {
                m_sources.relocate(source, QFile::encodeName(path).toStdString());
            });
            dialog->open();
        };
        menu->addAction(isFolder ? tr("Locate the f&older…") : tr("&Locate the file…"), this, locate)
            ->setVisible(source->failure() != nullptr);
    }
    if (source->raw.dtype || (source->failure() && mayBeRaw(source->path)))
        menu->addAction(tr("&Dtype and shape…"), this,
                        [this, source] { RawDialog::ask(m_sources, source->path, window()); });
    menu->addAction(tr("Copy &path"), this,
                    [source] { QGuiApplication::clipboard()->setText(QFile::decodeName(source->path.c_str())); });
    menu->addAction(tr("&Close"), this, [this, source] { m_sources.close(source); });
    return menu;
}

const OpenSource* SourcesPanel::current() const {
    for (const auto& [source, line] : m_lines)
        if (line->isAncestorOf(QApplication::focusWidget()))
            return source;
    return m_lines.empty() ? nullptr : m_lines.back().first;
}

} // namespace ts::gui
