#include "app/gui/compare/RemarksLine.h"

#include "app/gui/shell/TableView.h"
#include "core/base/Text.h"
#include "core/compare/Remarks.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>

namespace ts::gui {

RemarksLine::RemarksLine(LiveComparison& live) : m_live(live), m_job(live.session().jobs()) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::AlternateBase);
    m_remarks->setElideMode(Qt::ElideRight); // a cut in the middle would join one name to the figure of another
    m_plainLine->setLayout(row({m_plain, m_list, nullptr}, {8, 0, 8, 2}));
    QVBoxLayout* layout = tightColumn(this);
    layout->addWidget(m_plainLine);
    m_logits->setElideMode(Qt::ElideRight);
    layout->addLayout(row({m_logits, nullptr}, {8, 0, 8, 1}));
    layout->addLayout(row({m_remarks, nullptr}, {8, 0, 8, 3}));
    connect(m_list, &QToolButton::clicked, this, &RemarksLine::listPlainValues);
    connect(&live, &LiveComparison::replaced, this, &RemarksLine::refresh);
    connect(&live, &LiveComparison::rowsChanged, this, &RemarksLine::refresh);
    refresh();
}

void RemarksLine::refresh() {
    constexpr std::size_t mostNamed = 3;
    const Comparison& comparison = m_live.comparison();
    const std::vector<PlainDifference>& differences = comparison.plainDifferences;
    std::string plain = comparison.plainVerdict();
    for (std::size_t at = 0; at < std::min(differences.size(), mostNamed); ++at)
        plain += (at == 0 ? ".  " : ";  ") + differences[at].text();
    if (differences.size() > mostNamed)
        plain += ";  …";
    if (m_live.isAlone() && !m_live.loneDump()->plain.empty())
        plain = "The dump also holds " + counted(std::ssize(m_live.loneDump()->plain), "plain value") + ".";
    m_plain->setText(shown(plain), comparison.hasPlainFailure() ? &Ink::bad : &Ink::text);
    m_plain->setBold(comparison.hasPlainFailure());
    m_plainLine->setVisible(!plain.empty());

    const auto linesOf = [waits = m_live.isMeasuring() && m_live.hasManyRows()](const Roster& roster) {
        return waits
                   ? std::array<std::string, 2>()
                   : std::array{join(logitsLines(roster.rows()), "  "), join(remarksBesideLogits(roster.rows()), "  ")};
    };
    m_live.digest(m_job, linesOf, [this](const std::array<std::string, 2>& lines) {
        m_logits->setText(shown(lines[0]));
        m_logits->setVisible(!lines[0].empty());
        m_remarks->setText(shown(lines[1]));
        m_remarks->setVisible(!lines[1].empty());
        setVisible(!m_plainLine->isHidden() || !lines[0].empty() || !lines[1].empty());
    });
}

void RemarksLine::listPlainValues() {
    auto* dialog = new QDialog(this);
    dialog->setObjectName("plainValuesDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* view = new TableView;
    view->setWidestColumn(24);
    const auto all = [](std::size_t) { return true; };
    if (const DumpPtr dump = m_live.isAlone() ? m_live.loneDump() : nullptr) {
        Table table = plainTable(dump);
        dialog->setWindowTitle(table.rows.size() < dump->plain.size()
                                   ? tr("The first %1 plain values").arg(groupedNumber(std::ssize(table.rows)))
                                   : tr("Plain values"));
        view->setTable(std::move(table), all);
    } else {
        dialog->setWindowTitle(tr("Plain values that differ"));
        view->setTable(plainDifferenceTable(m_live.comparison().plainDifferences), all);
    }
    view->horizontalHeader()->setStretchLastSection(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(view);
    layout->addWidget(buttons);
    dialog->resize(720, 380);
    dialog->open();
}

} // namespace ts::gui
