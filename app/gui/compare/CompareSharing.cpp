// What the Compare page gives to links, workspaces and reports.
#include "app/gui/compare/ComparePage.h"
#include "app/gui/compare/ViewState.h"
#include "app/gui/shell/ModuleNames.h"
#include "app/gui/shell/Pictures.h"
#include "app/gui/shell/StateJson.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/tables/Spreadsheet.h"
#include "core/text/Unicode.h"

namespace ts::gui {
namespace {

constexpr std::array roles{Role::Baseline, Role::Target};

/// The origin, and then the failing pairs with the largest error.
std::vector<std::size_t> worstRows(const std::vector<PairRow>& rows) {
    std::vector<std::size_t> worst = allRows(rows.size());
    const std::optional<std::size_t> origin = originOf(rows);
    std::erase_if(worst,
                  [&](std::size_t row) { return !rows[row].metrics || (row != origin && !rows[row].diverges()); });
    std::ranges::stable_sort(worst, std::greater(), [&](std::size_t row) {
        return std::tuple(row == origin, rows[row].cause == Cause::Introduced, rows[row].error());
    });
    worst.resize(std::min<std::size_t>(worst.size(), 3));
    return worst;
}

} // namespace

/// The maps of a pair, drawn off screen.
struct ComparePage::Portrait {
    Portrait(Session& session, const PairRow& row, Subject subject) : maps(session, view), caption(row.label()) {
        for (const Hint& hint : row.hints)
            caption += (&hint == row.hints.data() ? ": " : " ") + hint.text;
        usePaper(&maps);
        maps.setAttribute(Qt::WA_DontShowOnScreen);
        maps.resize(1100, 380);
        for (QWidget* control : maps.findChildren<ColourControls*>())
            control->hide();
        maps.show();
        view.setSubject(std::move(subject));
        maps.findChild<QComboBox*>("differenceKind")->hide();
        if (const Metrics& metrics = *row.metrics;
            view.slice().shape == row.target->shape() && (metrics.finite || metrics.nonFiniteMismatch > 0))
            view.suggestSlice(metrics.nonFiniteMismatch > 0 ? metrics.nonFiniteCoordinates.front()
                                                            : metrics.finite->maxCoordinate);
    }

    PairView view;
    MapsPanel maps;
    std::string caption;
};

QJsonObject ComparePage::state() {
    QJsonArray steps;
    for (const Role role : roles)
        if (const Source* source = m_session.sources().openHolderOf(role, SourceKind::Dump))
            steps.append(toJson(source->step));
    QJsonObject state{{"steps", steps},
                      {"filter", m_list->filterText()},
                      {"pair", subject()},
                      {"options", QJsonObject{{"threshold", m_run.threshold()}}}};
    addViewState(m_view, state);
    return state;
}

bool ComparePage::restore(const QJsonObject& state) {
    const QJsonArray steps = state["steps"].toArray();
    for (qsizetype at = 0; at < std::min<qsizetype>(steps.size(), roles.size()); ++at) {
        const Source* source = m_session.sources().openHolderOf(roles[at], SourceKind::Dump);
        if (const std::optional<Index> step = integerIn(steps[at]);
            source && source->step != step && (!step || std::ranges::binary_search(source->dump->steps(), *step)))
            m_session.sources().chooseStep(source, step);
    }
    if (m_run.isMeasuring() || m_session.sources().isLoading())
        return false;
    if (const double threshold = state["options"]["threshold"].toDouble(-1);
        threshold >= 0 && threshold != m_run.threshold())
        m_run.setThreshold(threshold);
    m_list->setFilterText(state["filter"].toString());
    const std::vector<PairRow>& rows = m_run.rows();
    const auto wanted = std::ranges::find_if(rows, [label = state["pair"].toString().toStdString(),
                                                    name = state["name"].toString().toStdString()](const PairRow& row) {
        return name.empty() ? printable(row.label()) == label : row.name == name;
    });
    if (wanted != rows.end())
        m_list->select(wanted - rows.begin());
    else if (const std::optional<std::size_t> origin = originOf(rows))
        m_list->select(*origin);
    restoreViewState(m_view, state);
    return true;
}

QString ComparePage::subject() const {
    return selectedRow() ? shown(selectedRow()->label()) : QString();
}

std::vector<Link> ComparePage::links() const {
    const PairRow* row = selectedRow();
    const Source* dump =
        m_run.saved()
            ? nullptr
            : m_session.sources().openHolderOf(row && !row->baseline ? Role::Target : Role::Baseline, SourceKind::Dump);
    if (!row || !dump)
        return {{tr("Show in trace"), {}, tr("open dumps, and select a pair")},
                {tr("Rotate"), {}, tr("open dumps, and select a pair")}};
    const Source* traced = m_session.sources().traceHolder(Role::Baseline);
    const std::string module =
        traced && traced->profile->trace ? moduleOfTensor(*dump->dump, *traced->profile->trace, row->name) : "";
    return {{tr("Show in trace"),
             {"trace", {{"module", QString::fromStdString(module)}}},
             !traced          ? tr("no trace is open")
             : module.empty() ? tr("no module of the trace has this output")
                              : QString()},
            {tr("Rotate"),
             {"rotate",
              {{"tensor", subject()},
               {"name", shown(row->name)},
               {"source", static_cast<int>(row->baseline ? Baseline : Target)}}}}};
}

std::optional<NamedTensor> ComparePage::values(Extent extent) {
    return selectedRow() && !m_run.saved() ? valuesShown(m_view, *m_maps, selectedRow()->name, extent) : std::nullopt;
}

void ComparePage::prepareReport() {
    m_portraits.clear();
    for (const std::size_t row : worstRows(m_run.rows()))
        if (Subject pair = subjectOf(m_run.rows()[row]); pair.hasCells())
            m_portraits.push_back(std::make_shared<Portrait>(m_session, m_run.rows()[row], std::move(pair)));
}

void ComparePage::addTo(Report& document) {
    const Export content = m_run.exportOf(allRows(m_run.rows().size()));
    document.keptAlive.push_back(content.rows);
    document.tables.push_back(m_session.notes().annotated(
        content.tables.front(), key(), [this](std::size_t row) { return m_run.rows()[row].label(); }));
    if (m_run.isAlone())
        return;
    const Comparison& comparison = m_run.comparison();
    document.findings.emplace_back("Verdict", comparison.summary().text());
    if (const std::string verdict = comparison.verdict(); !verdict.empty())
        document.findings.emplace_back("Origin", trimmed(verdict + " " + comparison.orderCaveat()));
    if (const std::optional<std::size_t> origin = originOf(comparison.rows))
        for (const Hint& hint : comparison.rows[*origin].hints)
            document.findings.emplace_back("Hint", hint.text);
    if (comparison.options.criteria.threshold)
        document.facts.emplace_back("Threshold on rel_diff", exactText(Cell(comparison.options.criteria.threshold)));
    for (const auto& portrait : std::exchange(m_portraits, {}))
        document.pictures.push_back({portrait->caption, pngOf(portrait->maps.grab().toImage())});

    // A log axis has no place for 0.
    const auto relDiff = [cell = std::ranges::find(content.tables.front().columns, "rel_diff", &Column::key)->cell](
                             std::size_t row) { return cell(row).number() > 0 ? cell(row) : Cell(); };
    const Table errors{"Error by layer",
                       {{"pair, in execution order",
                         {},
                         {},
                         Look::Count,
                         [](std::size_t row) { return Cell(static_cast<Index>(row)); }},
                        {"rel_diff", {}, {}, Look::Error, relDiff}},
                       allRows(std::min(comparison.rows.size(), excelRowLimit - 1))};
    document.charts.push_back({errors, "rel_diff", true, pngOf(m_list->stripPicture({1100, 260}))});
}

} // namespace ts::gui
