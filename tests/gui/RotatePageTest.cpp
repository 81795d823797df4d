#include "app/gui/plots/Heatmap.h"
#include "app/gui/plots/HistogramPlot.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QAbstractItemModelTester>

namespace ts::test::rotate_page_test {

using namespace ts::gui;

class RotatePageTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    Heatmap& original() { return m_window->find<Heatmap>("baselineMap"); }
    Heatmap& rotated() { return m_window->find<Heatmap>("targetMap"); }
    QString figures() { return m_window->find<Plot>("rotationFigures").dataText(); }

    std::string writeDump(const std::string& name, double spike) {
        std::vector<double> spiky = gaussian(2 * 6 * 64, 1);
        for (std::size_t i = 7; i < spiky.size(); i += 64)
            spiky[i] = spike;
        return m_window->folder().write(name, torchFile({{"plain", tensorOf({12, 137}, gaussian(12 * 137, 2))},
                                                         {"spiky", tensorOf({2, 6, 64}, spiky)},
                                                         {"scalar", tensorOf({}, {1})}}));
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        TableModel& model = m_window->find<TableView>("rankingTable").rows();
        new QAbstractItemModelTester(&model, &model);
        m_window->drop({writeDump("a.pt", 16), writeDump("b.pt", 24)});
        m_window->press(Qt::Key_2, Qt::ControlModifier);
    }
    void cleanup() { m_window.reset(); }

    void opensOnTheTensorThatGainsMost() {
        CHECK_TEXT(m_window->column("rankingTable", "tensor"), "spiky plain scalar");
        CHECK_TEXT(m_window->label("rotatedName"), "spiky");
        CHECK_CONTAINS(m_window->label("gain"), "Rotation gains");
        CHECK_CONTAINS(figures(), "top channel\t7\t");
        CHECK_CONTAINS(m_window->find<Plot>("channelPlot").dataText(), "\n7\t16\t");
        QCOMPARE(m_window->find<HistogramPlot>("valueHistogram").series().size(), 2);
    }

    void sharesZoomAndColoursAndReadsOutTheOriginalsIndex() {
        QVERIFY(original().content().scale == rotated().content().scale && original().content().scale.marksClipped);
        m_window->choose("colourRange", 1);
        QVERIFY(original().content().scale == rotated().content().scale && rotated().content().scale.range.high == 16);
        m_window->hover(original(), original().centreOf({8, 7}));
        CHECK_TEXT(m_window->label("readout").simplified(), "[1, 2, 7] original 16");
        m_window->wheel(rotated(), rotated().area().center(), 3);
        QVERIFY(original().xAxis().range.length() < 64);
        QVERIFY(m_window->find<Plot>("channelPlot").xAxis().range == original().xAxis().range);
    }

    void linksTheCrosshairByRowAlone() {
        const QImage before = rotated().grab().toImage();
        m_window->hover(original(), original().centreOf({8, 30}));
        const QImage after = rotated().grab().toImage();
        const auto changedAt = [&](CellPosition cell) {
            const QRect near(rotated().centreOf(cell).toPoint() - QPoint(2, 2), QSize(5, 5));
            return before.copy(near) != after.copy(near);
        };
        QVERIFY(changedAt({8, 50}) && !changedAt({2, 30}));
    }

    void followsEachControlAtOnce() {
        m_window->choose("block", 3);
        CHECK_CONTAINS(m_window->label("rotatedKind"), "4 blocks of 16");
        m_window->click("signs");
        CHECK_CONTAINS(m_window->label("rotatedKind"), "random signs");
        const QString gains = m_window->column("rankingTable", "gain");
        m_window->choose("quant", 4);
        CHECK_CONTAINS(m_window->label("gain"), "nvfp4 in groups of 16");
        QVERIFY(!m_window->find<QComboBox>("group").isEnabled() && m_window->column("rankingTable", "gain") != gains);
        m_window->choose("block", 0);
        m_window->choose("axis", 1);
        CHECK_TEXT(original().xAxis().label, "channel (dim 1)");
    }

    void rotatesTheTargetOrTheDifference() {
        m_window->choose("rotateSource", 1);
        CHECK_CONTAINS(figures(), "max |x|\t24\t");
        m_window->choose("rotateSource", 2);
        CHECK_CONTAINS(figures(), "max |x|\t8\t1\n");
    }

    void explainsInPlaceWhatCannotBeRotated() {
        m_window->selectLine("rankingTable", 2);
        CHECK_CONTAINS(original().note(), "0-d");
        m_window->selectLine("rankingTable", 1);
        CHECK_CONTAINS(m_window->label("rotationWarning"), "mixes little");
        m_window->choose("kind", 2);
        CHECK_CONTAINS(original().note(), "137 does not fit kind 12n, which takes 48, 96, 192");
        m_window->choose("kind", 1);
        CHECK_CONTAINS(m_window->label("rotationWarning"), "not orthogonal");
    }

    void givesTheRelativeErrorInPerCent() {
        const QStringList sqnr = figures().section("SQNR (dB)\t", 1).section('\n', 0, 0).split('\t');
        const auto errorOf = [&](int side) { return asText(percentText(std::pow(10, -sqnr[side].toDouble() / 20))); };
        CHECK_CONTAINS(m_window->label("gain"), "error " + errorOf(0) + " → " + errorOf(1));
        QVERIFY(m_window->column("rankingTable", "error_after").startsWith(errorOf(1)));
        CHECK_CONTAINS(figures(), "rel. error\t");
    }

    void shortensNamesAndLabelsRowsWithTokens() {
        m_window->restart();
        m_window->drop({m_window->folder().write(
            "run.pt", torchFile({{"model.layers.0.mlp", tensorOf({1, 3, 64}, gaussian(3 * 64, 1))},
                                 {"model.layers.1.mlp", tensorOf({1, 3, 64}, gaussian(3 * 64, 2))},
                                 {"input_ids", tensorOf({1, 3}, {5, 6, 7}, DType::I64)}}))});
        m_window->press(Qt::Key_2, Qt::ControlModifier);
        m_window->press(Qt::Key_K, Qt::ControlModifier);
        m_window->type("finderText", "layers 1 mlp");
        QTest::keyClick(&m_window->find<QLineEdit>("finderText"), Qt::Key_Return);
        QTest::qWait(0);
        m_window->settle();
        CHECK_TEXT(m_window->main().currentPage().caption().section(". ", 0, 0), "Rotate: model.layers.1.mlp");
        const QStringList names = m_window->column("rankingTable", "tensor").split(' ');
        QVERIFY(names.contains("layers.0.mlp") && names.contains("layers.1.mlp") && names.contains("input_ids"));
        CHECK_TEXT(original().names(Qt::Vertical).join(", "), "0 #5, 1 #6, 2 #7");
    }

    void exportsTheRanking() {
        m_window->press(Qt::Key_E, Qt::ControlModifier);
        m_window->answer(asText(m_window->folder().path("gains.xlsx")));
        CHECK_TEXT(readXlsx(m_window->folder().path("gains.xlsx")).at(0).under("tensor", 2).text, "spiky");
    }
};

const Registered<RotatePageTest> registered;

} // namespace ts::test::rotate_page_test

#include "RotatePageTest.moc"
