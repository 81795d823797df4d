#include "app/gui/compare/PairingDialog.h"

#include "core/base/InputFile.h"
#include "core/base/OutputFile.h"
#include "core/base/Text.h"
#include "core/investigation/TensorWork.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QInputDialog>
#include <set>

namespace ts::gui {
namespace {

struct Tally {
    QString counts;
    QString leftOver;
};

Tally tallyOf(const std::vector<PairRow>& rows, const PairingOptions& options) {
    constexpr int mostListed = 200;
    QStringList lines;
    for (const PairRow& row : rows) {
        if (row.status == Status::Pending || lines.size() == mostListed)
            continue;
        const std::string renamed = row.status == Status::OnlyBaseline ? options.map.rename(row.name) : row.name;
        lines << shown(row.label() + (renamed == row.name ? "" : " (now " + renamed + ")") + ": " +
                       (row.problem ? row.problem->cause : row.explanation()));
    }
    const auto count = [&](Status status) { return groupedNumber(std::ranges::count(rows, status, &PairRow::status)); };
    return {QObject::tr("%1 paired, %2 of other shapes, %3 in error, %4 only in the baseline, %5 only in the target")
                .arg(count(Status::Pending), count(Status::ShapeMismatch), count(Status::Error),
                     count(Status::OnlyBaseline), count(Status::OnlyTarget)),
            lines.join('\n')};
}

} // namespace

PairingDialog::PairingDialog(Session& session, QWidget* parent)
    : QDialog(parent), m_session(session),
      m_job(session.jobs(), {.failed = [this](const Problem& problem) { refuse(problem); }}) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Names and dims"));
    const CompareRequest& present = session.requests().compare;
    for (const auto& [edit, name] : {std::pair(m_map, "nameMap"), {m_dims, "dimsRules"}, {m_left, "leftOver"}}) {
        edit->setObjectName(name);
        edit->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        edit->setLineWrapMode(QPlainTextEdit::NoWrap);
        edit->setTabChangesFocus(true);
    }
    m_map->setPlaceholderText(R"(^h\.(\d+)\. => model.layers.$1.)");
    m_dims->setPlaceholderText("target: up_proj=t h[tp]");
    m_left->setPlaceholderText(tr("Everything pairs"));
    m_left->setReadOnly(true);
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
    layout->addWidget(
        plainLabel(tr("Name map: each line, REGEX => REPLACEMENT, renames the baseline's tensors in turn")));
    layout->addWidget(m_map, 3);
    layout->addWidget(
        plainLabel(tr("Dims: each line is REGEX=DIMS, perhaps after baseline: or target:. The first match wins")));
    layout->addWidget(m_dims, 2);
    layout->addLayout(row({m_perRank, m_concatenates, nullptr}, {}));
    layout->addWidget(m_count);
    layout->addWidget(m_left, 3);
    layout->addWidget(buttons);
    resize(fontMetrics().height() * 50, fontMetrics().height() * 36);

    for (QPlainTextEdit* edit : {m_map, m_dims})
        connect(edit, &QPlainTextEdit::textChanged, this, &PairingDialog::count);
    for (QCheckBox* box : {m_perRank, m_concatenates})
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
    count();
}

CompareRequest PairingDialog::request() const {
    CompareRequest edited = m_session.requests().compare;
    if (m_map->toPlainText() != QString::fromStdString(edited.mapText).remove('\r'))
        edited.setMapText(m_map->toPlainText().toStdString());
    edited.setDimsText(m_dims->toPlainText().toStdString());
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
    const auto work = [wanted = request(), sources = m_session.sources().snapshot()](const Control&) {
        const PairingOptions options = wanted.options().pairing;
        const OpenSource* baseline = sources.openHolderOf(Role::Baseline);
        const OpenSource* target = sources.openHolderOf(Role::Target);
        return baseline && target ? tallyOf(planComparison(*baseline, *target, wanted).rows, options)
                                  : Tally{tr("Open two dumps to see what pairs")};
    };
    m_job.start(tr("Pairing"), work, [this](const Tally& tally) {
        m_count->setText(tally.counts);
        m_left->setPlainText(tally.leftOver);
        m_apply->setEnabled(true);
    });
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
                writeWholeFile(guard.claim(path), m_map->toPlainText().toStdString());
            else
                m_map->setPlainText(QString::fromStdString(NameMap::fromFile(path).text()));
        } catch (const Error& error) {
            m_count->setText(shown(error.problem().text()), &Ink::bad);
        }
    });
    dialog->open();
}

void askForPartner(Session& session, const std::vector<PairRow>& rows, std::size_t row, QWidget* parent) {
    const PairRow& lone = rows[row];
    const bool isBaseline = lone.status == Status::OnlyBaseline;
    const Shape& shape = (isBaseline ? lone.baseline : lone.target)->shape();
    std::array<std::vector<std::string>, 2> byFit;
    for (const PairRow& other : rows)
        if (other.isUnmatched() && other.status != lone.status && other.name != lone.name)
            byFit[(isBaseline ? other.target : other.baseline)->shape() == shape ? 0 : 1].push_back(other.name);
    // The likeliest come first: those of its shape, and of them those with a name like its own.
    std::vector<std::string> names;
    QStringList items;
    for (std::set<std::string> seen;
         const std::vector<std::string>& group : {closestNames(lone.name, byFit[0]), byFit[0], byFit[1]})
        for (const std::string& name : group)
            if (seen.insert(name).second)
                items << shown(names.emplace_back(name));
    if (names.empty())
        return emit session.said(QObject::tr("The other side has no unmatched tensor of another name"));
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Pair by hand"));
    dialog->setLabelText(plainToolTip(QObject::tr("Pair %1 with:").arg(shown(lone.name))));
    dialog->setComboBoxItems(items);
    dialog->setTextValue(items.front());
    QObject::connect(dialog, &QInputDialog::textValueSelected, &session,
                     [=, &session, own = lone.name](const QString& item) {
                         if (!items.contains(item))
                             return;
                         const std::string& other = names[items.indexOf(item)];
                         try {
                             session.edit([&](Requests& requests) {
                                 requests.compare.pairByHand(isBaseline ? own : other, isBaseline ? other : own);
                             });
                         } catch (const Error& error) {
                             session.problems().add(&session, error.problem());
                         }
                     });
    dialog->open();
}

} // namespace ts::gui
