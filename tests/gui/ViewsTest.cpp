// The views of the Compare page, on a model with layers, heads and tokens.
#include "app/gui/compare/ComparePage.h"
#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/window/DropZones.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/LayeredModel.h"
#include "tests/support/Registered.h"

#include <QTreeView>

namespace ts::test::views_test {

using namespace ts::gui;

class ViewsTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    void show(const char* view) { m_window->clickTab("viewTabs", view); }
    gui::View shownView() { return m_window->find<ComparePage>().shownView(); }
    Plot& plot(const char* name) { return m_window->find<Plot>(name); }

    /// The lines of a plot's data, each split at its tabs.
    QList<QStringList> dataOf(const char* name) {
        QList<QStringList> lines;
        for (const QString& line : plot(name).dataText().split('\n', Qt::SkipEmptyParts))
            lines << line.split('\t');
        return lines;
    }

    void clickCell(const char* name, const QString& line, const QString& column) {
        auto& matrix = m_window->find<Heatmap>(name);
        m_window->click(matrix, matrix.centreOf({matrix.names(Qt::Vertical).indexOf(line),
                                                 matrix.names(Qt::Horizontal).indexOf(column)}));
    }

    /// What the tree shows on the line of this module, which must be listed.
    QString treeLine(const QString& path) {
        const QAbstractItemModel& model = *m_window->find<QTreeView>("moduleTree").model();
        QModelIndex index;
        for (const QString& word : path.split('/'))
            index = model.match(model.index(0, 0, index), Qt::DisplayRole, word, 1, Qt::MatchExactly).value(0);
        return index.siblingAtColumn(1).data().toString() + " " + index.data(Qt::AccessibleDescriptionRole).toString();
    }

    void openAlone() {
        m_window.reset();
        m_window = std::make_unique<Window>();
        m_window->drop({LayeredModel::write(m_window->folder(), "f32", false)});
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        m_window->drop({LayeredModel::write(m_window->folder(), "f32", false),
                        LayeredModel::write(m_window->folder(), "port", true)});
    }
    void cleanup() { m_window.reset(); }

    void saysTheVerdictInOneLine() {
        CHECK_CONTAINS(m_window->label("origin"), "The error enters at model.layers.3.self_attn.q_proj");
        CHECK_CONTAINS(m_window->label("origin"), "Heads 1 and 2 are swapped.");
        CHECK_CONTAINS(m_window->label("origin"), "tensors inherit it.");
    }

    void aFoldedModuleShowsItsWorstChild() {
        auto& tree = m_window->find<QTreeView>("moduleTree");
        CHECK_TEXT(tree.currentIndex().data().toString(), "q_proj");
        const QString origin = treeLine("model/layers/3/self_attn/q_proj");
        CHECK_CONTAINS(origin, "% origin");
        tree.collapse(tree.currentIndex().parent().parent());
        CHECK_TEXT(treeLine("model/layers/3"), origin);
        CHECK_CONTAINS(treeLine("model/layers/2"), "% rounding");
        m_window->type("filter", "lm_head");
        QCOMPARE(tree.model()->rowCount(), 1);
    }

    void opensOnTheOverviewWhoseCellsSelect() {
        QVERIFY(shownView() == gui::View::Overview);
        const QList<QStringList> cells = dataOf("partMatrix");
        CHECK_TEXT(cells[0].join(' '), " in 0 1 2 3 4 5 out");
        const QStringList& queries = cells[plot("partMatrix").names(Qt::Vertical).indexOf("self_attn.q_proj") + 1];
        QVERIFY(queries[4].toDouble() < 0.01 && queries[5].toDouble() > 0.9);
        CHECK_CLOSE(queries[6].toDouble(), 0.2, 0.15);
        CHECK_CONTAINS(legendOf(plot("partMatrix")), "origin");

        clickCell("partMatrix", "mlp", "4");
        CHECK_CONTAINS(m_window->label("pairName"), "model.layers.4.mlp");
        CHECK_TEXT(plot("tokenMatrix").title(), "By token: mlp");
        m_window->choose("overviewColour", 1);
        CHECK_CONTAINS(legendOf(plot("partMatrix")), "introduced, inherited");
    }

    void aTokenChosenInTheOverviewIsTheOneInEveryView() {
        clickCell("tokenMatrix", "2 ·down", "5");
        CHECK_CONTAINS(m_window->label("pairName"), "model.layers.5.self_attn.q_proj");
        show("Values");
        CHECK_CONTAINS(plot("valueGrid").title(), "Around [0, 2, ");
        show("Lines");
        CHECK_CONTAINS(plot("upperSeries").title(), "token 2 ·down");
    }

    void showLeadsToTheTwoHeads() {
        m_window->click("toOrigin");
        QVERIFY(shownView() == gui::View::Heads);
        QList<QStringList> heads = dataOf("headTiles");
        QCOMPARE(heads.size(), 4);
        for (int head = 0; head < 4; ++head) {
            CHECK_TEXT(heads[head][0], QString("head %1").arg(head));
            QCOMPARE(heads[head].contains("beyond rounding"), head == 1 || head == 2);
        }
        m_window->click("sortHeads");
        heads = dataOf("headTiles");
        QVERIFY(heads[0].contains("beyond rounding") && heads[1].contains("beyond rounding"));

        m_window->click("back");
        QVERIFY(shownView() == gui::View::Overview);
    }

    void mapsNameTheirTokensAndProfileTheError() {
        show("Maps");
        CHECK_TEXT(plot("baselineMap").names(Qt::Vertical).first(3).join('|'), "0 Ice|1 ·flows|2 ·down");
        const QList<QStringList> columns = dataOf("columnErrors");
        for (int column = 0; column < LayeredModel::width; ++column)
            QCOMPARE(columns[column + 1][1].toDouble() > 0.1, column >= 16 && column < 48);
        QCOMPARE(dataOf("rowProfile").size(), LayeredModel::tokens + 1);
    }

    void oneMassiveActivationLeavesNoBlankMap() {
        clickCell("partMatrix", "mlp", "1");
        show("Maps");
        const auto& bar = m_window->find<ColourBar>("valueBar");
        QVERIFY(bar.scale()->range.high < 10);
        CHECK_CONTAINS(legendOf(plot("baselineMap")), "clipped");
        m_window->choose("colourRange", 1);
        QVERIFY(bar.scale()->range.high > 29'000);
        m_window->choose("colourScale", 2);
        QVERIFY(bar.scale()->knee > 0);
    }

    void theRobustRangeClipsNothingOfTheOriginsDifference() {
        std::vector<double> values = gaussian(4096, 1);
        for (const std::string side : {"f32", "port"}) {
            values[7] += side == "port" ? 100 : 0;
            m_window->folder().write(
                side + "/TP0_PP0_Rank0_pid1/Pass00000.pt",
                torchFile({{"x", tensorOf({64, 64}, values, side == "port" ? DType::BF16 : DType::F32)}}));
        }
        m_window->press(Qt::Key_F5);
        show("Maps");
        QVERIFY(m_window->find<ColourBar>("differenceBar").scale()->range.high > 99);
        QVERIFY(m_window->find<ColourBar>("valueBar").scale()->range.high < 10);
    }

    void equalTensorsAreDrawnAlikeAtAnyWidth() {
        m_window->drop({LayeredModel::write(m_window->folder(), "copy", false)},
                       m_window->find<DropZones>().zoneOf(Role::Target).center());
        clickCell("partMatrix", "input_layernorm", "1");
        show("Maps");
        for (const int width : {1366, 1367, 1368}) {
            m_window->main().resize(width, 768);
            m_window->settle();
            QCOMPARE(plot("baselineMap").area().size(), plot("targetMap").area().size());
            const auto cells = [&](const char* name) { return plot(name).grab(plot(name).area()).toImage(); };
            QVERIFY(cells("baselineMap") == cells("targetMap"));
        }
    }

    void valuesGiveBothSidesAroundTheCrosshair() {
        show("Values");
        const auto valuesOf = [](bool isPort) {
            const Tensors pass = LayeredModel::pass(isPort);
            return test::valuesOf(
                *std::ranges::find(pass, "model.layers.3.self_attn.q_proj", &NamedTensor::name)->tensor);
        };
        const std::array sides{valuesOf(false), valuesOf(true)};
        const QList<QStringList> cells = dataOf("valueGrid");
        QVERIFY(cells.size() > 20);
        for (const QStringList& cell : cells.sliced(1)) {
            const std::size_t at = cell[0].toInt() * LayeredModel::width + cell[1].toInt();
            CHECK_CLOSE(cell[2].toDouble(), sides[0][at], 1e-6);
            CHECK_CLOSE(cell[3].toDouble(), sides[1][at], 4e-3);
            CHECK_CLOSE(cell[4].toDouble(), sides[1][at] - sides[0][at], 1e-3);
        }
        const QString before = plot("valueGrid").title();
        plot("valueGrid").setFocus();
        m_window->press(Qt::Key_Left);
        QVERIFY(plot("valueGrid").title() != before);
    }

    void linesDrawARowOrAColumn() {
        show("Lines");
        CHECK_TEXT(legendOf(plot("upperSeries")), "baseline, target");
        const QList<QStringList> row = dataOf("upperSeries");
        QCOMPARE(row.size(), LayeredModel::width + 1);
        CHECK_CLOSE(row[1 + 16][2].toDouble(), row[1 + 32][1].toDouble(), 4e-3);
        m_window->choose("lineAxis", 1);
        QCOMPARE(dataOf("lowerSeries").size(), LayeredModel::tokens + 1);
    }

    void stepsOfOnePassGoOverTheLayers() {
        show("Steps");
        const QList<QStringList> errors = dataOf("upperSeries");
        QCOMPARE(errors.size(), 7);
        QVERIFY(errors[3][1].toDouble() < 0.01 && errors[4][1].toDouble() > 0.9);
        Plot& upper = plot("upperSeries");
        m_window->click(upper, {upper.toPixel(1.5, 1).x(), QRectF(upper.area()).center().y()});
        CHECK_CONTAINS(m_window->label("pairName"), "model.layers.1.self_attn.q_proj");
    }

    void stepsGoOverTheStepsOfARun() {
        for (int step = 0; step < 3; ++step)
            for (const std::string side : {"f32", "port"})
                m_window->folder().write(side + "/TP0_PP0_Rank0_pid1/Pass0000" + std::to_string(step) + ".pt",
                                         torchFile({{"x", tensorOf({2}, {1, side == "port" ? 2.0 + step : 2.0})}}));
        m_window->press(Qt::Key_F5);
        show("Steps");
        CHECK_TEXT(plot("lowerSeries").dataText(), "index\tbaseline\ttarget\n0\t2\t2\n1\t2\t3\n2\t2\t4\n");
        CHECK_TEXT(dataOf("upperSeries")[1][1], "0");
    }

    void logitsNameTheTokenThatIsChosenOtherwise() {
        show("Logits");
        CHECK_CONTAINS(plot("klPlot").title(), "7 of 8 choices agree");
        m_window->click("sortTokens");
        const QList<QStringList> choices = dataOf("choiceTable");
        CHECK_TEXT(choices[1][0] + " " + choices[1][3] + " " + choices[2][3], "5 ·open ·sea Ice");
        QVERIFY(choices[1][2].toDouble() > 5);
        QCOMPARE(choices[1].size(), 3 + 2 * 5);
    }

    void theInspectorLeadsWithTheRelativeError() {
        CHECK_CONTAINS(m_window->label("pairError"),
                       "Relative error " + treeLine("model/layers/3/self_attn/q_proj").section(' ', 0, 0));
        QVERIFY(!m_window->find<QWidget>("pairFigures").isVisible());
        m_window->click("moreFigures");
        CHECK_CONTAINS(m_window->label("pairFigures"), "rel diff");
        m_window->type("pairNote", "the loader");
        CHECK_TEXT(m_window->session().notes().all().at(0).text, "the loader");
    }

    void aWorkspaceKeepsTheViewAndItsChoices() {
        m_window->click("toOrigin");
        m_window->click("sortHeads");
        const QString before = plot("headTiles").dataText();
        const std::string path = m_window->folder().path("w.tensorscope");
        QVERIFY(m_window->main().workspace().saveTo(asText(path)));
        m_window->restart();
        m_window->drop({path});
        QVERIFY(shownView() == gui::View::Heads);
        CHECK_TEXT(plot("headTiles").dataText(), before);
    }

    void oneDumpAloneHasNoEmptyPanes() {
        openAlone();
        CHECK_CONTAINS(m_window->label("origin"), "None is NaN or infinite. The largest magnitude is 3");
        CHECK_TEXT(plot("partMatrix").title(), "RMS by layer and part");
        m_window->choose("overviewMeasure", 1);
        CHECK_TEXT(dataOf("partMatrix")[plot("partMatrix").names(Qt::Vertical).indexOf("mlp") + 1][2], "30000");
        clickCell("partMatrix", "mlp", "2");
        show("Maps");
        QVERIFY(plot("baselineMap").isVisible() && !plot("targetMap").isVisible() &&
                !plot("differenceMap").isVisible());
        show("Logits");
        CHECK_TEXT(dataOf("choiceTable")[1][3], "·flows");
    }

    void aScalarKeepsNothingOfTheLastTensor() {
        for (const std::string side : {"f32", "port"})
            m_window->folder().write(
                side + "/TP0_PP0_Rank0_pid1/Pass00000.pt",
                torchFile({{"x", tensorOf({4, 4}, counting(16))}, {"loss", tensorOf({}, {side == "port" ? 2.5 : 2})}}));
        m_window->press(Qt::Key_F5);
        show("Maps");
        m_window->selectLine("pairTable", 0);
        QVERIFY(plot("valueHistogram").isVisible());
        m_window->selectLine("pairTable", 1);
        for (const Plot* each : m_window->find<ComparePage>().findChildren<Plot*>())
            QVERIFY2(!each->isVisible() || QStringList({"2", "2.5", "0.5"}).contains(each->note()),
                     qPrintable(each->objectName()));
    }

    void theReadoutFollowsAWheelZoom() {
        show("Maps");
        auto& map = m_window->find<Heatmap>("baselineMap");
        m_window->hover(map, map.centreOf({1, 1}));
        m_window->wheel(map, map.centreOf({6, 50}), 1);
        CHECK_CONTAINS(m_window->label("readout"), "[0, 6, 50]");
    }
};

const Registered<ViewsTest> registered;

} // namespace ts::test::views_test

#include "ViewsTest.moc"
