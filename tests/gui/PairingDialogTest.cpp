#include "app/gui/compare/PairingDialog.h"
#include "core/tensor/Assembled.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <QInputDialog>

namespace ts::test::pairing_dialog_test {

using namespace ts::gui;

class PairingDialogTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        const TensorPtr weight = tensorOf({8, 12}, gaussian(96, 1));
        const TensorPtr logits = tensorOf({2, 3}, {1, 2, 3, 3, 2, 1});
        m_window->drop(
            {m_window->folder().write("a.pt", torchFile({{"fc", weight}, {"logits", logits}})),
             m_window->folder().write("b.pt", torchFile({{"w0", permuted(weight, {1, 0})}, {"logits", logits}}))});
    }

    void thePageSaysHowARowWasPairedAndWhatTheLogitsChoose() {
        m_window->selectLine("pairTable", 0);
        CHECK_TEXT(m_window->label("pairPartner"), "Paired with w0 by value: transposed");
        CHECK_CONTAINS(m_window->label("logits"), "2 of 2 choices agree");
    }

    void listsWhatWasFoundAndCorrectsIt() {
        m_window->press(Qt::Key_M, Qt::ControlModifier);
        m_window->settle();
        CHECK_TEXT(m_window->column("pairingTable", "paired_by"), "value name");
        m_window->selectLine("pairingTable", 0);
        m_window->click("unpair");
        m_window->settle();
        CHECK_CONTAINS(m_window->label("pairingCount"),
                       "1 paired, 0 of other shapes, 0 in error, 1 only in the baseline");
        m_window->click("pairWith");
        m_window->find<QInputDialog>().accept();
        m_window->settle();
        CHECK_TEXT(m_window->find<QPlainTextEdit>("nameMap").toPlainText(), "pair \"fc\" with \"w0\" as transposed\n");
        m_window->click("applyPairing");
        CHECK_TEXT(m_window->column("pairTable", "paired_by"), "map name");
        CHECK_TEXT(m_window->column("pairTable", "status"), "✓ pass ✓ pass");
    }
};

const Registered<PairingDialogTest> registered;

} // namespace ts::test::pairing_dialog_test

#include "PairingDialogTest.moc"
