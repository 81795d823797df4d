// The window shows masks, padding, plain values and what could not be read, as the command line does.
#include "app/gui/compare/ComparePage.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <QDialog>

namespace ts::test::omissions_test {

using namespace ts::gui;

class OmissionsTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    /// The first of 8 tokens is padding, and the last 4 of 16 columns are masked.
    std::string write(const std::string& name, double factor, double mask, Index epoch) {
        std::vector<double> values = gaussian(128, 1);
        for (std::size_t at = 0; at < values.size(); ++at)
            values[at] = at < 16 ? 100 * factor : at % 16 >= 12 ? mask : values[at] * factor;
        TorchWriter writer;
        const std::string root =
            opcodes::dict({{"attention_mask", writer.tensor(*tensorOf({1, 8}, {0, 1, 1, 1, 1, 1, 1, 1}))},
                           {"logits", writer.tensor(*tensorOf({1, 8, 16}, values))},
                           {"epoch", opcodes::integer(epoch)}});
        return m_window->folder().write(name, writer.file(root));
    }

    void checkThePair() {
        CHECK_TEXT(m_window->label("pairName"), "logits");
        CHECK_CONTAINS(m_window->label("pairHints"), "28 masked and 16 padded values left out");
        CHECK_CONTAINS(m_window->label("remarks"), "Padding is left out: 16 values in 1 pair");
        CHECK_CONTAINS(m_window->label("plainValues"), "1 plain value differs.  epoch: 7 and 8");
        auto& map = m_window->find<Heatmap>("targetMap");
        CHECK_CONTAINS(legendOf(map), "left out: 44");
        QVERIFY(map.content().scale.range.high < 10);
        QCOMPARE(colourAt(map, map.centreOf({0, 3})), QColor(ColourScale::leftOutColour));
        QCOMPARE(colourAt(map, map.centreOf({5, 14})), QColor(ColourScale::leftOutColour));
    }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void leavesMasksAndPaddingOutOfTheMaps() {
        m_window->drop({write("a.pt", 1, -1e9, 7), write("b.pt", 2, -1e4, 8)});
        checkThePair();
        m_window->click("listPlainValues");
        auto& table = *m_window->find<QDialog>("plainValuesDialog").findChild<TableView*>();
        CHECK_TEXT(table.rows().index(0, *table.rows().columnOf("target")).data().toString(), "8");
    }

    void showsThemFromMergedParts() {
        const std::string parts = m_window->folder().path("parts");
        const std::string merged = m_window->folder().path("merged.h5");
        const std::vector dumps{write("a.pt", 1, -1e9, 7), write("b.pt", 2, -1e4, 8)};
        for (const char* share : {"0/2", "1/2"})
            QCOMPARE(run({"compare", dumps[0], dumps[1], "--shard", share, "--save", parts}).status, 0);
        QCOMPARE(run({"merge", parts, "--json", "--save", merged}).out,
                 run({"compare", dumps[0], dumps[1], "--json"}).out);
        m_window->drop({merged});
        checkThePair();
    }

    void givesNoVerdictOnAFolderWithACutFile() {
        const std::string whole = npyFile(*tensorOf({64}, counting(64)));
        for (const char* name : {"a/x.npy", "a/y.npy", "b/x.npy"})
            m_window->folder().write(name, whole);
        m_window->folder().write("b/y.npy", whole.substr(0, whole.size() - 4));
        m_window->drop({m_window->folder().path("a"), m_window->folder().path("b")});
        CHECK_CONTAINS(m_window->label("origin"), "No verdict: 1 row could not be read");
    }
};

const Registered<OmissionsTest> registered;

} // namespace ts::test::omissions_test

#include "OmissionsTest.moc"
