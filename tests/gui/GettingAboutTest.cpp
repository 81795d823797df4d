// The toolbar, Ctrl+K, the keyboard's focus, help, raw files and saved plots.
#include "app/gui/plots/Heatmap.h"
#include "app/gui/window/Banner.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/LayeredModel.h"
#include "tests/support/Registered.h"

#include <QFocusFrame>
#include <QLabel>
#include <QMessageBox>
#include <QRegularExpression>
#include <QTabBar>
#include <QTextBrowser>
#include <QTreeWidget>

namespace ts::test::getting_about_test {

using namespace ts::gui;

class GettingAboutTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    void openModel() {
        m_window->drop({LayeredModel::write(m_window->folder(), "f32", false),
                        LayeredModel::write(m_window->folder(), "port", true)});
    }

    /// Takes the first thing that Ctrl+K finds, and returns its name.
    QString go(const QString& words) {
        m_window->press(Qt::Key_K, Qt::ControlModifier);
        m_window->type("finderText", words);
        QString first = m_window->find<QTreeWidget>("finderList").topLevelItem(0)->text(0);
        QTest::keyClick(&m_window->find<QLineEdit>("finderText"), Qt::Key_Return);
        QApplication::processEvents();
        m_window->settle();
        return first;
    }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void findsATensorByPartsOfItsNameAndGoesBack() {
        openModel();
        CHECK_TEXT(go("5 o_proj"), "model.layers.5.self_attn.o_proj, step 0");
        CHECK_CONTAINS(m_window->label("pairName"), "model.layers.5.self_attn.o_proj");
        QVERIFY(m_window->find<Heatmap>("baselineMap").isVisible());
        m_window->click("back");
        CHECK_CONTAINS(m_window->label("pairName"), "model.layers.3.self_attn.q_proj");
    }

    void findsACommand() {
        openModel();
        go("swap");
        CHECK_TEXT(m_window->main().windowTitle(), "port vs f32 - Tensorscope");
        CHECK_TEXT(go("no such thing"), "Nothing has such a name");
    }

    void theWiderDtypeIsTheBaseline() {
        m_window->drop({LayeredModel::write(m_window->folder(), "bf16", true),
                        LayeredModel::write(m_window->folder(), "f32", false)});
        CHECK_TEXT(m_window->main().windowTitle(), "f32 vs bf16 - Tensorscope");
    }

    void f6GoesRoundThePanesWithARing() {
        openModel();
        QStringList visited;
        for (int press = 0; press < 8; ++press) {
            m_window->press(Qt::Key_F6);
            visited << QApplication::focusWidget()->objectName();
            QWidget& focused = *QApplication::focusWidget();
            if (const auto* plot = qobject_cast<Plot*>(&focused))
                QCOMPARE(colourAt(focused, QPointF(plot->area().center().x(), plot->area().top() - 1)),
                         focused.palette().color(QPalette::Highlight));
            else
                QCOMPARE(m_window->find<QFocusFrame>().widget(), &focused);
        }
        QVERIFY2(visited.contains("moduleTree") && visited.contains("partMatrix"), qPrintable(visited.join(' ')));
    }

    void tabLeavesATable() {
        openModel();
        m_window->selectLine("pairTable", 2);
        QVERIFY(m_window->find<TableView>("pairTable").hasFocus());
        m_window->press(Qt::Key_Tab);
        QVERIFY(m_window->main().currentPage().isAncestorOf(QApplication::focusWidget()));
    }

    void aNarrowWindowKeepsEveryPageTab() {
        openModel();
        m_window->main().resize(m_window->main().minimumSizeHint());
        m_window->settle();
        auto& tabs = m_window->find<QTabBar>("pageTabs");
        QVERIFY(tabs.visibleRegion().contains(tabs.tabRect(tabs.count() - 1).topRight()));
    }

    void aRawFileAsksForItsDtypeAndShape() {
        m_window->drop({m_window->folder().write("x.bin", bytesOf(*tensorOf({24}, counting(24), DType::BF16)))});
        QVERIFY(!m_window->find<Banner>().isVisible());
        m_window->find<QComboBox>("rawDtype").setCurrentText("bf16");
        m_window->type("rawShape", "5, 5");
        m_window->find<QDialog>().accept();
        CHECK_CONTAINS(m_window->find<QLabel>("rawComplaint").text(), "48");
        m_window->type("rawShape", "-1 x 6");
        m_window->find<QDialog>().accept();
        m_window->settle();
        CHECK_CONTAINS(m_window->label("pairKind"), "[4, 6]");
        CHECK_CONTAINS(m_window->label("pairError"), "max |x| 23");

        m_window->drop({m_window->folder().write("y.bin", std::string(8, '\0'))});
        m_window->find<QDialog>().reject();
        m_window->settle();
        CHECK_CONTAINS(m_window->find<Banner>().text(), "y.bin");
    }

    void savesAPlotInEachFormat() {
        openModel();
        for (const auto& [name, start] : {std::pair("p.png", "\x89PNG"), {"p.svg", "<?xml"}, {"p.pdf", "%PDF"}}) {
            go("save the plot");
            m_window->answer(asText(m_window->folder().path(name)));
            QVERIFY(m_window->folder().read(name).starts_with(start));
        }
        CHECK_CONTAINS(m_window->folder().read("p.svg"), "self_attn.q_proj</text>");
    }

    void theManualFindsPicturesFromAPageOfAnotherFolder() {
        QTest::failOnWarning(QRegularExpression("null image"));
        go("manual");
        auto& manual = m_window->find<QTextBrowser>("manual");
        const auto shows = [&](const char* picture) {
            return !manual.document()->resource(QTextDocument::ImageResource, QUrl(picture)).value<QImage>().isNull();
        };
        m_window->click("manualContents");
        QVERIFY(shows("docs/images/compare.png"));
        emit manual.anchorClicked(QUrl("docs/logs.md"));
        QVERIFY(shows("images/curves.png"));
        m_window->click("manualBack");
        QVERIFY(shows("docs/images/compare.png"));
        manual.window()->close();
        m_window->main().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&m_window->main()));
    }

    void helpHasTheManualAndAbout() {
        go("manual");
        auto& manual = m_window->find<QTextBrowser>("manual");
        QVERIFY(manual.toPlainText().startsWith("The window"));
        m_window->click("manualContents");
        CHECK_CONTAINS(manual.toPlainText(), "Check a port");
        emit manual.anchorClicked(QUrl("docs/check-a-port.md"));
        QVERIFY(manual.toPlainText().startsWith("Check a port"));
        manual.window()->close();
        m_window->main().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&m_window->main()));
        go("about");
        CHECK_CONTAINS(m_window->find<QMessageBox>().informativeText(), "QCustomPlot");
    }
};

const Registered<GettingAboutTest> registered;

} // namespace ts::test::getting_about_test

#include "GettingAboutTest.moc"
