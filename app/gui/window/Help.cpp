#include "app/gui/window/Help.h"

#include "app/gui/shell/Controls.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/Menus.h"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QDialog>
#include <QFile>
#include <QMessageBox>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

namespace ts::gui {
namespace {

class Manual : public QTextBrowser {
public:
    Manual() {
        setObjectName("manual");
        setOpenLinks(false);
        document()->setDocumentMargin(18);
        connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
            const QUrl page = source().resolved(link);
            if (page.scheme() == "https")
                QDesktopServices::openUrl(page);
            else if (QFile::exists(':' + page.path()))
                go(page);
        });
    }

    /// Markdown's headings are no anchors to Qt, so the one that a link names is looked for.
    void go(const QUrl& page) {
        setSource(page.adjusted(QUrl::RemoveFragment));
        for (QTextBlock block = document()->begin(); page.hasFragment() && block.isValid(); block = block.next())
            if (block.blockFormat().headingLevel() > 0 &&
                block.text().toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-') == page.fragment())
                return verticalScrollBar()->setValue(
                    qRound(document()->documentLayout()->blockBoundingRect(block).top()));
    }

    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource)
            return QTextBrowser::loadResource(type, name);
        QImage image(':' + source().resolved(name).path());
        // Qt lays out the page that is left once more, and looks for its pictures in the folder of the next page.
        if (image.isNull())
            return {};
        image = image.scaledToWidth(qRound((window()->width() - 90) * devicePixelRatio()), Qt::SmoothTransformation);
        image.setDevicePixelRatio(devicePixelRatio());
        return image;
    }
};

} // namespace

void showKeys(MainWindow& window) {
    std::vector<std::pair<QString, QString>> lines{
        {QObject::tr("Wheel"), QObject::tr("Zoom about the pointer")},
        {QObject::tr("Drag"), QObject::tr("Pan a map; brush a histogram or the density plot")},
        {QObject::tr("Shift+drag"), QObject::tr("Select a region of a map")},
        {QObject::tr("Arrows"), QObject::tr("Move the crosshair")},
    };
    for (const QAction* command : commandsOf(window))
        if (!keysOf(*command).isEmpty())
            lines.emplace_back(keysOf(*command), nameOf(*command));
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Mouse and keys"));
    auto* grid = new QGridLayout(dialog);
    grid->setHorizontalSpacing(18);
    const int third = static_cast<int>(lines.size() + 2) / 3;
    for (int line = 0; line < std::ssize(lines); ++line) {
        auto* key = new ElidedLabel;
        key->setBold(true);
        key->setText(lines[line].first);
        grid->addWidget(key, line % third, line / third * 2);
        grid->addWidget(plainLabel(lines[line].second), line % third, line / third * 2 + 1);
    }
    dialog->show();
}

void showManual(QWidget& window) {
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Manual"));
    dialog->resize((QSize(60, 46) * window.fontMetrics().height()).boundedTo(window.size()));
    auto* manual = new Manual;
    QToolButton* back = toolButton("manualBack", QObject::tr("Back"), QObject::tr("The page before"));
    QToolButton* contents = toolButton("manualContents", QObject::tr("Contents"), QObject::tr("List all pages"));
    QVBoxLayout* layout = tightColumn(dialog);
    layout->addLayout(row({back, contents, nullptr}));
    layout->addWidget(manual);
    QObject::connect(back, &QToolButton::clicked, manual, &QTextBrowser::backward);
    QObject::connect(manual, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    QObject::connect(contents, &QToolButton::clicked, manual, [manual] { manual->go(QUrl("qrc:/README.md#manual")); });
    manual->go(QUrl("qrc:/docs/window.md"));
    dialog->show();
}

void showAbout(MainWindow& window) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, QObject::tr("About Tensorscope"),
                                "Tensorscope " TENSORSCOPE_VERSION, QMessageBox::Close, &window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setIconPixmap(window.windowIcon().pixmap(64));
    box->setInformativeText(
        QObject::tr("It finds the layer, the element and the cause where two runs of a model differ.\n\n"
                    "It is built with Qt %1 and QCustomPlot, and is free software under the GNU General Public "
                    "License, version 3 or later.")
            .arg(qVersion()));
    box->open();
}

} // namespace ts::gui
