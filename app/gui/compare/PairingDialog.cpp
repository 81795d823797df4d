#include "app/gui/compare/PairingDialog.h"

#include "app/gui/compare/PartnerChoice.h"
#include "core/base/OutputFile.h"
#include "core/base/Text.h"
#include "core/investigation/TensorWork.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QHeaderView>

namespace ts::gui {
namespace {

QString tallyOf(const std::vector<PairRow>& rows) {
    const auto count = [&](Status status) { return groupedNumber(std::ranges::count(rows, status, &PairRow::status)); };
    return QObject::tr("%1 paired, %2 of other shapes, %3 in error, %4 only in the baseline, %5 only in the target")
        .arg(count(Status::Pending), count(Status::ShapeMismatch), count(Status::Error), count(Status::OnlyBaseline),
             count(Status::OnlyTarget));
}

std::string remarkOn(const PairRow& row, const NameMap& map) {
    if (row.status == Status::Pending)
        return row.viewText;
    const std::string renamed = row.status == Status::OnlyBaseline ? map.rename(row.name) : row.name;
    return (row.problem ? row.problem->cause : row.explanation()) + (renamed == row.name ? "" : ", now as " + renamed);
}

/// It owns its rows.
Table pairingTable(const std::shared_ptr<const Comparison>& found) {
    Table table{.name = "Pairing", .rows = allRows(found->rows.size())};
    const auto add = [&](const char* key, const char* title, const char* help, auto cell) {
        table.columns.push_back({key, title, help, Look::Text,
                                 [found, cell](std::size_t row) -> Cell { return cell(found->rows[row]); }, true});
    };
    using Row = const PairRow&;
    add("name", "Baseline", "Its name in the baseline",
        [](Row row) { return row.status == Status::OnlyTarget ? Cell() : Cell(row.name); });
    add("target_name", "Target", "Its name in the target", [](Row row) { return row.targetName; });
    add("step", "Step", "The target's forward pass, from 0",
        [](Row row) { return row.step.value_or(0) > 0 ? Cell(row.step) : Cell(); });
    table.columns.back().mayBeUnused = true;
    add("paired_by", "Paired by", "name, map, convention, value or template",
        [](Row row) { return row.pairedBy ? Cell(keyOf(*row.pairedBy)) : Cell(); });
    add("view", "View, or what is amiss", "How the two are lined up, or why they cannot be compared",
        [&map = found->options.pairing.map](Row row) {
            return Cell(remarkOn(row, map)).toned(row.status == Status::Pending ? Tone::Plain : Tone::Doubtful);
        });
    return table;
}

} // namespace

PairingDialog::PairingDialog(Session& session, QWidget* parent)
    : QDialog(parent), m_session(session),
      m_job(session.jobs(), {.failed = [this](const Problem& problem) { refuse(problem); }}) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Pairing and dims"));
    const CompareRequest& present = session.requests().compare;
    for (const auto& [edit, name] : {std::pair(m_map, "nameMap"), {m_dims, "dimsRules"}}) {
        edit->setObjectName(name);
        edit->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        edit->setLineWrapMode(QPlainTextEdit::NoWrap);
        edit->setTabChangesFocus(true);
    }
    m_map->setPlaceholderText(R"(^h\.(\d+)\. => model.layers.$1.)");
    m_dims->setPlaceholderText("target: up_proj=t h[tp]");
    m_pairs->setObjectName("pairingTable");
    m_pairs->setWidestColumn(20);
    m_pairs->setEmptyText(tr("Open two dumps to see what pairs"));
    m_filter->setObjectName("pairingFilter");
    m_filter->setPlaceholderText(tr("Filter by name, way or view"));
    m_filter->setClearButtonEnabled(true);
    m_unpair->setObjectName("unpair");
    m_pairWith->setObjectName("pairWith");
    m_beyondNames->setChecked(present.goesBeyondNames);
    m_adapts->setChecked(present.adapts);
    m_map->setPlainText(QString::fromStdString(present.mapText));
    m_dims->setPlainText(QString::fromStdString(present.dimsText()));
    m_perRank->setChecked(present.perRank);
    m_concatenates->setChecked(present.concatSteps);
    m_count->setBold(true);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    m_apply = buttons->button(QDialogButtonBox::Ok);
    m_apply->setObjectName("applyPairing");
    for (const bool saves : {false, true}) {
        QPushButton* button =
            buttons->addButton(saves ? tr("Save the map…") : tr("Load a map…"), QDialogButtonBox::ResetRole);
        button->setObjectName(saves ? "saveMap" : "loadMap");
        connect(button, &QPushButton::clicked, this, [this, saves] { askForFile(saves); });
    }
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(row({m_beyondNames, m_adapts, m_perRank, m_concatenates, nullptr}, {}));
    layout->addWidget(m_count);
    layout->addWidget(m_pairs, 8);
    layout->addLayout(row({m_filter, m_unpair, m_pairWith}, {}));
    layout->addWidget(plainLabel(
        tr("Name map: REGEX => REPLACEMENT renames the baseline's tensors, and corrections are added here")));
    layout->addWidget(m_map, 2);
    layout->addWidget(
        plainLabel(tr("Dims: each line is REGEX=DIMS, perhaps after baseline: or target:. The first match wins")));
    layout->addWidget(m_dims, 1);
    layout->addWidget(buttons);
    for (QPlainTextEdit* edit : {m_map, m_dims}) {
        edit->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
        edit->setMinimumHeight(fontMetrics().height() * 3);
    }
    resize(fontMetrics().height() * 64, fontMetrics().height() * 42);

    connect(m_filter, &QLineEdit::textChanged, this, &PairingDialog::listRows);
    connect(m_pairs, &TableView::rowChosen, this, &PairingDialog::offerCorrections);
    connect(m_unpair, &QPushButton::clicked, this,
            [this] { correct({m_found->rows[m_pairs->currentRow().value_or(0)].name}); });
    connect(m_pairWith, &QPushButton::clicked, this, [this] {
        askForPartner(m_session, m_found->rows, m_pairs->currentRow().value_or(0), this,
                      std::bind_front(&PairingDialog::correct, this));
    });
    for (QPlainTextEdit* edit : {m_map, m_dims})
        connect(edit, &QPlainTextEdit::textChanged, this, &PairingDialog::count);
    for (QCheckBox* box : {m_beyondNames, m_adapts, m_perRank, m_concatenates})
        connect(box, &QCheckBox::toggled, this, &PairingDialog::count);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        try {
            m_session.edit([this](Requests& requests) { requests.compare = request(); });
            accept();
        } catch (const Error& error) {
            m_count->setText(shown(error.problem().text()), &Ink::bad);
        }
    });
    offerCorrections();
    count();
}

CompareRequest PairingDialog::request() const {
    CompareRequest edited = m_session.requests().compare;
    if (m_map->toPlainText() != QString::fromStdString(edited.mapText).remove('\r'))
        edited.setMapText(m_map->toPlainText().toStdString());
    edited.setDimsText(m_dims->toPlainText().toStdString());
    edited.goesBeyondNames = m_beyondNames->isChecked();
    edited.adapts = m_adapts->isChecked();
    edited.perRank = m_perRank->isChecked();
    edited.concatSteps = m_concatenates->isChecked();
    return edited;
}

void PairingDialog::refuse(const Problem& problem) {
    m_job.stop();
    m_count->setText(shown(problem.text()), &Ink::bad);
    m_apply->setEnabled(false);
}

void PairingDialog::count() try {
    const auto work = [wanted = request(), sources = m_session.sources().snapshot()](const Control& control) {
        const OpenSource* baseline = sources.openHolderOf(Role::Baseline);
        const OpenSource* target = sources.openHolderOf(Role::Target);
        return std::make_shared<const Comparison>(baseline && target
                                                      ? planComparison(*baseline, *target, wanted, control)
                                                      : Comparison{.options = wanted.options()});
    };
    m_job.start(tr("Pairing"), work, [this](const std::shared_ptr<const Comparison>& found) {
        const std::optional<std::size_t> before = m_pairs->currentRow();
        const std::string name = before ? m_found->rows[*before].name : "";
        m_pairs->setCurrentRow({});
        m_found = found;
        m_count->setText(found->target ? tallyOf(found->rows) : QString());
        listRows();
        if (const auto row = std::ranges::find(found->rows, name, &PairRow::name); before && row != found->rows.end())
            m_pairs->setCurrentRow(row - found->rows.begin());
        offerCorrections();
        m_apply->setEnabled(true);
    });
} catch (const Error& error) {
    refuse(error.problem());
}

void PairingDialog::listRows() {
    const Table table = pairingTable(m_found);
    m_pairs->setTable(table,
                      [columns = table.columns, wanted = lowerCase(m_filter->text().toStdString())](std::size_t row) {
                          return wanted.empty() || std::ranges::any_of(columns, [&](const Column& column) {
                                     return lowerCase(exactText(column.cell(row))).find(wanted) != std::string::npos;
                                 });
                      });
    m_pairs->horizontalHeader()->setStretchLastSection(true);
    offerCorrections();
}

void PairingDialog::offerCorrections() {
    const std::optional<std::size_t> row = m_pairs->currentRow();
    m_unpair->setEnabled(row && m_found->rows[*row].pairedBy);
    m_pairWith->setEnabled(row && m_found->rows[*row].isUnmatched());
}

void PairingDialog::correct(const NameMap::Pair& pair) try {
    m_map->setPlainText(QString::fromStdString(request().options().pairing.map.textWith(pair)));
    m_map->moveCursor(QTextCursor::End);
} catch (const Error& error) {
    refuse(error.problem());
}

void PairingDialog::askForFile(bool saves) {
    auto* dialog = new QFileDialog(this, saves ? tr("Save the map, for --map") : tr("Load a map"), {},
                                   tr("Name maps (*.map);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(saves ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    dialog->setDefaultSuffix(saves ? "map" : "");
    connect(dialog, &QFileDialog::fileSelected, this, [this, saves](const QString& file) {
        const std::string path = QFile::encodeName(file).toStdString();
        try {
            OutputGuard guard; // the map in use is this dialog's own document, so that one may be saved over
            m_session.sources().spareIn(guard);
            if (saves)
                writeWholeFile(guard.claim(path), mapOfRows(m_found->rows, request().options().pairing.map));
            else
                m_map->setPlainText(QString::fromStdString(NameMap::fromFile(path).text()));
        } catch (const Error& error) {
            m_count->setText(shown(error.problem().text()), &Ink::bad);
        }
    });
    dialog->open();
}

} // namespace ts::gui
