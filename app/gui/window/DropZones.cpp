#include "app/gui/window/DropZones.h"

#include "app/gui/plots/Ink.h"
#include "core/base/Text.h"

#include <QDropEvent>
#include <QFile>
#include <QMimeData>
#include <QPainter>

namespace ts::gui {
namespace {

std::vector<std::string> droppedPaths(const QMimeData& data) {
    std::vector<std::string> paths;
    for (const QUrl& url : data.urls()) // decoded to bytes, as a file's name need not be UTF-8
        if (url.isLocalFile())
            paths.push_back(QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1()).toStdString());
    std::ranges::sort(paths, naturalLess);
    return paths;
}

} // namespace

DropZones::DropZones(Sources& sources, QWidget* window) : QWidget(window), m_sources(sources) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    window->setAcceptDrops(true);
    window->installEventFilter(this);
}

QRect DropZones::zoneOf(Role role) const {
    const QSize whole = parentWidget()->size();
    return {whole.width() * (role == Role::Baseline ? 8 : 52) / 100, whole.height() / 10, whole.width() * 40 / 100,
            whole.height() / 4};
}

std::optional<Role> DropZones::roleAt(QPoint point) const {
    for (const Role role : bothRoles)
        if (zoneOf(role).contains(point))
            return role;
    return std::nullopt;
}

bool DropZones::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::DragLeave)
        hide();
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove && event->type() != QEvent::Drop)
        return false;
    auto* drag = static_cast<QDropEvent*>(event);
    const std::vector<std::string> paths = droppedPaths(*drag->mimeData());
    if (paths.empty())
        return false;
    drag->setDropAction(Qt::CopyAction); // never a move, after which the file manager would delete the files
    drag->accept();
    m_hovered = roleAt(drag->position().toPoint());
    setGeometry(parentWidget()->rect());
    setVisible(event->type() != QEvent::Drop);
    raise();
    update();
    if (event->type() == QEvent::Drop)
        m_sources.openUnordered(paths, m_hovered);
    return true;
}

void DropZones::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Ink ink(palette());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(rect(), QColor(ink.paper.red(), ink.paper.green(), ink.paper.blue(), 235));
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.7);
    painter.setFont(large);
    for (const Role role : bothRoles) {
        const QColor colour = role == Role::Baseline ? ink.baseline : ink.target;
        painter.setPen(QPen(colour, 2, role == m_hovered ? Qt::SolidLine : Qt::DashLine));
        painter.setBrush(blend(ink.paper, colour, role == m_hovered ? 0.2 : 0.05));
        painter.drawRoundedRect(zoneOf(role), 12, 12);
        painter.drawText(zoneOf(role), Qt::AlignCenter, role == Role::Baseline ? tr("Baseline") : tr("Target"));
    }
    painter.setPen(ink.faint);
    painter.drawText(rect().adjusted(0, zoneOf(Role::Target).bottom(), 0, 0), Qt::AlignCenter,
                     tr("Or drop anywhere else to take the next free role"));
}

std::vector<std::string> pathsByName(const QStringList& files) {
    std::vector<std::string> paths;
    for (const QString& file : files)
        paths.push_back(QFile::encodeName(file).toStdString());
    std::ranges::sort(paths, naturalLess);
    return paths;
}

} // namespace ts::gui
