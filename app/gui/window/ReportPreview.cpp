#include "app/gui/window/ReportPreview.h"

#include "app/gui/window/MainWindow.h"
#include "core/base/Text.h"
#include "core/investigation/Exhibits.h"

#include <QDialogButtonBox>
#include <QDir>
#include <QSettings>

namespace ts::gui {
namespace {

std::string titleIn(const QListWidgetItem& item) {
    return item.data(Qt::UserRole).toByteArray().toStdString();
}

} // namespace

ReportPreview::ReportPreview(MainWindow& window)
    : QDialog(&window), m_window(window), m_viewer(new PageViewer(window.session().jobs())),
      m_job(window.session().jobs(),
            {.failed =
                 [this](const Problem& problem) {
                     m_viewer->setNote(tr("The report cannot be made: %1").arg(shown(problem.text())));
                 },
             .cancelled = [this] { reject(); }}) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Report"));
    layOut();
    resize(QSize(1180, 1100).boundedTo(window.size() - QSize(40, 30)));
    connect(m_sections, &QListWidget::itemChanged, this, [this] { takeList(false); });
    connect(m_sections->model(), &QAbstractItemModel::rowsMoved, this, [this] { takeList(true); });
    connect(m_sections, &QListWidget::currentRowChanged, this, &ReportPreview::followSelection);
    connect(m_up, &QPushButton::clicked, this, [this] { moveSection(-1); });
    connect(m_down, &QPushButton::clicked, this, [this] { moveSection(1); });
    connect(m_remove, &QPushButton::clicked, this, &ReportPreview::removeView);
    gather();
}

void ReportPreview::layOut() {
    m_sections->setObjectName("reportSections");
    m_sections->setAccessibleName(tr("Sections"));
    m_sections->setDragDropMode(QAbstractItemView::InternalMove);
    m_sections->setTextElideMode(Qt::ElideMiddle);
    m_sections->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_sections->setSpacing(2);
    m_remove->setToolTip(tr("Take a view that was added out of the investigation"));
    for (const auto& [button, name] :
         {std::pair(m_up, "sectionUp"), {m_down, "sectionDown"}, {m_remove, "removeView"}}) {
        button->setObjectName(name);
        button->setAutoDefault(false);
    }
    QLabel* help = plainLabel(tr("The verdict always comes first. Untick a section to drop it, and drag it to move it. "
                                 "A workbook keeps all its sheets."));
    help->setWordWrap(true);
    auto* side = new QWidget;
    side->setFixedWidth(fontMetrics().height() * 24);
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins({});
    column->addWidget(help);
    column->addWidget(m_sections, 1);
    column->addLayout(row({m_up, m_down, nullptr, m_remove}, {}));

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* save = buttons->addButton(tr("&Export…"), QDialogButtonBox::AcceptRole);
    save->setObjectName("exportReport");
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        askWhereToReport(m_window, [&window = m_window, preview = QPointer(this)](const std::string& path) {
            exportReport(window, path, preview ? preview->m_draft : nullptr);
            if (preview)
                preview->accept();
        });
    });

    auto* grid = new QGridLayout(this);
    grid->addWidget(side, 0, 0);
    grid->addWidget(m_viewer, 0, 1);
    grid->addWidget(m_count, 1, 0);
    grid->addWidget(buttons, 1, 1);
    save->setDefault(true);
}

void ReportPreview::gather() {
    m_job.stop();
    m_draft.reset();
    m_sections->clear();
    m_count->setText({});
    m_viewer->setNote(tr("Making the report…"));
    followSelection();
    const auto start = [this] {
        m_job.start(tr("Making the report"), [this, drafting = draftingOf(m_window)](const JobContext& context) {
            context.post([this, draft = drafting(context)] {
                m_draft = draft;
                typeset();
            });
        });
    };
    m_window.session().jobs().whenIdle(this, start, JobBoard::Turn::Last);
}

void ReportPreview::typeset() {
    using Result = std::pair<std::shared_ptr<const Pages>, std::vector<std::string>>;
    // The command in the report depends on where that goes, so this is where the Export button would put it.
    const QString path = QDir(QSettings().value("exportFolder").toString()).filePath("report.pdf");
    const auto work = [draft = m_draft, layout = m_window.session().notes().layout(),
                       path = QFile::encodeName(path).toStdString()](const Control& control) {
        Investigation investigation = draft->investigation;
        investigation.report = layout;
        Report report = reportOf(investigation, draft->sources, draft->results,
                                 recipeOf(investigation, draft->sources, draft->workspace, path));
        draft->illustrations.addTo(report);
        Result result{std::make_shared<const Pages>(report, draft->illustrations.recordings(), control), {}};
        for (const Report::Section* section : report.ordered())
            result.second.push_back(section->title);
        return result;
    };
    m_job.start(tr("Setting the pages"), work, [this](const Result& result) {
        m_viewer->setPages(result.first);
        m_count->setText(tr("%1 of A4").arg(shown(counted(std::ssize(result.first->all), "page"))), &Ink::faint);
        if (m_sections->count() == 0)
            listSections(result.second);
        followSelection();
    });
}

void ReportPreview::listSections(const std::vector<std::string>& titles) {
    const std::vector<std::string>& dropped = m_window.session().notes().layout().dropped;
    for (const std::string& title : titles) {
        auto* item = new QListWidgetItem(shown(title));
        item->setData(Qt::UserRole, QByteArray::fromStdString(title));
        item->setToolTip(plainToolTip(item->text()));
        item->setCheckState(std::ranges::count(dropped, title) > 0 ? Qt::Unchecked : Qt::Checked);
        m_sections->addItem(item);
    }
}

void ReportPreview::takeList(bool isMoved) {
    ReportLayout layout{m_window.session().notes().layout().views};
    for (int at = 0; at < m_sections->count(); ++at) {
        layout.order.push_back(titleIn(*m_sections->item(at)));
        if (m_sections->item(at)->checkState() == Qt::Unchecked)
            layout.dropped.push_back(layout.order.back());
    }
    if (!isMoved)
        layout.order = m_window.session().notes().layout().order;
    m_window.session().notes().setLayout(std::move(layout));
    typeset();
}

void ReportPreview::moveSection(int by) {
    const int from = m_sections->currentRow();
    m_sections->model()->moveRow({}, from, {}, by < 0 ? from - 1 : from + 2);
    followSelection();
}

void ReportPreview::removeView() {
    if (std::optional<ReportLayout> layout = withoutAddedView(m_window.session().notes().layout(), selectedTitle())) {
        m_window.session().notes().setLayout(std::move(*layout));
        gather();
    }
}

void ReportPreview::followSelection() {
    const int at = m_sections->currentRow();
    m_up->setEnabled(at > 0);
    m_down->setEnabled(at >= 0 && at + 1 < m_sections->count());
    m_remove->setEnabled(withoutAddedView(m_window.session().notes().layout(), selectedTitle()).has_value());
    m_viewer->showSection(selectedTitle());
}

std::string ReportPreview::selectedTitle() const {
    return m_sections->currentItem() ? titleIn(*m_sections->currentItem()) : std::string();
}

} // namespace ts::gui
