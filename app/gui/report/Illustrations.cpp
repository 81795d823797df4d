#include "app/gui/report/Illustrations.h"

#include "app/gui/report/CompareViews.h"
#include "app/gui/report/CurvePictures.h"
#include "app/gui/report/PairFigures.h"
#include "app/gui/report/Paper.h"
#include "app/gui/report/PlacePictures.h"
#include "app/gui/report/TensorPictures.h"
#include "app/gui/report/TracePictures.h"
#include "app/gui/report/WatchPictures.h"
#include "app/gui/views/LogitsView.h"
#include "core/anatomy/Headline.h"
#include "core/investigation/Exhibits.h"
#include "core/investigation/Links.h"
#include "core/tables/Spreadsheet.h"
#include "core/watch/WatchOutput.h"

namespace ts::gui {
namespace {

/// The origin, and then the pairs with the largest error of their own. Without an origin, the worst that fail. Of one
/// dump, the first tensor with NaN or infinity, or else the one with the largest magnitude.
std::vector<std::size_t> rowsToMap(const Roster& roster) {
    std::vector<std::size_t> worst = allRows(roster.rows().size());
    if (roster.isAlone()) {
        const auto broken = std::ranges::find_if(worst, [&](std::size_t row) { return roster.hasNonFinite(row); });
        const auto magnitude = [&](std::size_t row) { // token ids are large, and mean nothing by it
            return std::pair(!isInteger(roster.inspection->rows[row].tensor->type()),
                             roster.figure(row, Measure::Largest).value_or(-1));
        };
        return {broken != worst.end() ? *broken : std::ranges::max(worst, {}, magnitude)};
    }
    const std::vector<PairRow>& rows = roster.rows();
    const std::optional<std::size_t> origin = roster.comparison->origin();
    std::erase_if(worst, [&](std::size_t row) {
        return !rows[row].metrics ||
               (row != origin && (!rows[row].diverges() || (origin && rows[row].cause != Cause::Introduced)));
    });
    std::ranges::stable_sort(worst, std::greater(),
                             [&](std::size_t row) { return std::pair(row == origin, rows[row].error()); });
    worst.resize(std::min<std::size_t>(worst.size(), 3));
    return worst;
}

std::string hintsOf(const PairRow& row) {
    std::string text;
    for (const Hint& hint : row.hints)
        text += (text.empty() ? "" : " ") + hint.text;
    return text;
}

Table errorTable(const std::shared_ptr<const Comparison>& comparison) {
    const auto relDiff = [comparison](std::size_t row) { // a log axis has no place for 0
        const Metrics* metrics = comparison->rows[row].metrics.get();
        return metrics && metrics->finite && metrics->finite->relDiff > 0 ? Cell(metrics->finite->relDiff) : Cell();
    };
    return {"Error by layer",
            {{"pair, in execution order",
              {},
              {},
              Look::Count,
              [](std::size_t row) { return Cell(static_cast<Index>(row)); }},
             {"rel_diff", {}, {}, Look::Error, relDiff}},
            allRows(std::min(comparison->rows.size(), excelRowLimit - 1))};
}

} // namespace

/// Chooses what to draw.
class Illustrations::Gatherer {
public:
    Gatherer(Illustrations& all, const Investigation& investigation, const SourceList& sources, const Results& results,
             const BackendPtr& backend, const Control& control)
        : m_all(all), m_investigation(investigation), m_sources(sources), m_results(results), m_backend(backend),
          m_control(control.quiet()) {}

    void addTensors() {
        if (m_results.roster.rows().empty())
            return;
        const CompareViews views(m_results, m_sources, m_investigation.requests.compare, m_backend);
        const Roster& roster = views.roster();
        const std::vector<std::size_t> mapped = rowsToMap(roster);
        const std::size_t leading = mapped.empty()
                                        ? std::ranges::max(allRows(roster.rows().size()), {},
                                                           [&](std::size_t row) { return roster.gravity(row); })
                                        : mapped.front();
        const std::optional<std::size_t> logits = m_results.saved ? std::nullopt : logitsRowOf(roster, leading);
        if (!m_results.isLedByWatch())
            addSummary(views, logits);
        if (m_results.anatomy->grid.layerCount > 1)
            add(m_all.m_leading.emplace_back(Report::Section{"Overview"}), {},
                [&] { return views.picture(View::Overview, leading, {}, m_control); });
        for (const std::size_t row : mapped) {
            const PairRow& pair = roster.rows()[row];
            const std::string title = "Maps of " + pair.label();
            auto& sections = row == leading ? m_all.m_leading : m_all.m_trailing;
            if (std::ranges::count(m_all.m_leading, title, &Report::Section::title) +
                    std::ranges::count(m_all.m_trailing, title, &Report::Section::title) ==
                0)
                add(sections.emplace_back(Report::Section{title}), hintsOf(pair),
                    [&] { return views.picture(View::Maps, row, {}, m_control); });
        }
        if (logits)
            add(m_all.m_leading.emplace_back(Report::Section{"Logits"}),
                roster.isAlone() ? ""
                                 : "The table starts with the tokens whose choice differs, and goes on by falling KL.",
                [&] {
                    const Json choices = ViewChoices{.sortsTokens = !roster.isAlone()}.json();
                    return views.picture(View::Logits, *logits, Json::object({{"choices", choices}}), m_control);
                });
        if (!m_results.comparison)
            return;
        m_all.m_charts.push_back({errorTable(m_results.comparison), "rel_diff", true});
        if (const std::optional<Picture> tokens = perTokenPicture(roster.rows(), {columnWidth, 1080}))
            add(m_all.m_trailing.emplace_back(Report::Section{"The error of each token"}), {}, [&] { return *tokens; });
    }

    void addExhibits() {
        PlacePictures places(m_investigation, m_sources, m_results, m_backend);
        for (const Exhibit& exhibit : exhibitsOf(m_investigation))
            addAll(m_all.m_exhibits.emplace_back(Report::Section{exhibit.title}), {},
                   [&] { return places.of(exhibit.place, m_control); });
    }

    void addWatch(const Results::WatchedRun& run) {
        const watch::Record& record = *run.record;
        if (record.isBlank())
            return;
        const std::string suffix = m_results.watches.size() > 1 ? " of " + run.name : "";
        const auto draw = [&](Report::Section& section, const WatchView& view) {
            add(section, {}, [&] { return watchPicture(run.record, view, {columnWidth, 580}); });
        };
        const WatchView first = WatchView::in({}, record);
        draw(!m_results.isLedByWatch() || !suffix.empty() ? laterSection("The watched run" + suffix) : m_all.m_summary,
             first);
        if (WatchView close = first;
            record.finding && 3 * leadUpOf(record).length() < static_cast<double>(record.end)) {
            close.steps = leadUpOf(record);
            draw(laterSection("The steps before the origin" + suffix), close);
        }
        if (const auto row = run.kept ? keptOffender(run.kept->roster, record.finding->name) : std::nullopt)
            add(laterSection("The kept " + run.kept->roster.rows()[*row].name + suffix), {}, [&] {
                return CompareViews(*run.kept, run.keptSources, {}, m_backend).picture(View::Maps, *row, {}, m_control);
            });
        // The other pass, with the tensor that matters most in it.
        WatchView other{first.group == WatchedGroup::Outputs ? WatchedGroup::Gradients : WatchedGroup::Outputs};
        const std::vector<std::size_t> gravest = watch::gravestFirst(record);
        if (const auto found =
                std::ranges::find(gravest, other.group, [&](std::size_t at) { return groupOf(record.tensors[at]); });
            found != gravest.end()) {
            other.tensor = *found;
            draw(laterSection((other.group == WatchedGroup::Outputs ? "The outputs" : "The gradients") + suffix),
                 other);
        }
    }

    void addRotation() {
        if (m_results.rotation)
            add(laterSection("The rotation of " + m_results.rotation->name), {}, [&] {
                return rotationPicture(m_results.rotation, whoseRotation(m_results.rotated), m_results.rotated,
                                       columnWidth, m_backend, m_control);
            });
    }

    void addCurves() {
        const CurveFigures figures(m_results, m_investigation.requests.log);
        Json view = m_investigation.views["curves"];
        view.take("axes"); // the whole of each curve, wherever the page is zoomed to
        const DrawingPtr drawing = figures.inView(view, m_control);
        for (const Drawing::Pane& pane : drawing->panes)
            m_all.m_charts.push_back({paneTable(drawing, pane), pane.panel.yLabel, isLogIn(view, pane)});
        if (!drawing->panes.empty())
            addAll(laterSection("Curves"), {}, [&] { return figures.pictures(drawing, view); });
        for (const logs::Figure& figure : openPifPafFigures(m_results.runs.runs, m_investigation.requests.log.figures))
            if (figure.name != view["figure"].spelling())
                addAll(laterSection("Curves: " + figure.name), {},
                       [&] { return figures.pictures(figures.drawingOf(figure, {}, m_control), {}); });
    }

    void addTrace() {
        if (m_results.traced.empty())
            return;
        Report::Section& section = laterSection("Where the time goes");
        add(section, {}, [&] { return timeBarsPicture(m_results.breakdown, m_results.tracedTable, m_results.traced); });
        add(section, {}, [&] { return flamePicture(m_results.breakdown, m_results.traced, {}, m_control); });
    }

private:
    void addSummary(const CompareViews& views, std::optional<std::size_t> logits) {
        constexpr std::size_t mostChoices = 4;
        const Roster& roster = views.roster();
        if (roster.rows().size() > 1)
            add(m_all.m_summary, {}, [&] { return views.strip(); });
        if (roster.isAlone() || m_results.saved)
            return;
        if (const std::optional<std::size_t> origin = roster.comparison->origin();
            origin && !faultyHeads(roster.rows()[*origin], *m_results.anatomy).empty())
            add(m_all.m_summary, "The heads of " + roster.rows()[*origin].label(),
                [&] { return views.picture(View::Heads, *origin, {}, m_control, 390); });
        if (logits && roster.rows()[*logits].logits())
            if (Table choices = views.otherChoices(*logits, mostChoices, m_control); !choices.rows.empty())
                m_all.m_summary.table = std::move(choices);
    }

    /// The notes follow what the verdict rests on, and precede the rest.
    Report::Section& laterSection(const std::string& title) {
        return (m_results.anatomy ? m_all.m_trailing : m_all.m_leading).emplace_back(Report::Section{title});
    }

    /// A view that cannot be drawn says why, and leaves the rest of the report standing.
    void addAll(Report::Section& section, const std::string& caption,
                const std::function<std::vector<Picture>()>& read) try {
        m_control.check();
        for (Picture& picture : read()) {
            section.pictures.push_back(m_all.m_pictures.size());
            m_all.m_pictures.push_back(std::move(picture));
            m_all.m_captions.push_back(caption);
        }
    } catch (const Error& error) {
        section.lines.emplace_back("No picture", error.problem().text());
    }

    void add(Report::Section& section, const std::string& caption, const std::function<Picture()>& read) {
        addAll(section, caption, [&] { return std::vector{read()}; });
    }

    Illustrations& m_all;
    const Investigation& m_investigation;
    const SourceList& m_sources;
    const Results& m_results;
    const BackendPtr& m_backend;
    Control m_control;
};

Illustrations::Illustrations(const Investigation& investigation, const SourceList& sources, const Results& results,
                             const BackendPtr& backend, const Control& control) {
    Gatherer gatherer(*this, investigation, sources, results, backend, control);
    gatherer.addTensors();
    gatherer.addExhibits();
    for (const Results::WatchedRun& run : results.watches)
        gatherer.addWatch(run);
    gatherer.addRotation();
    gatherer.addCurves();
    gatherer.addTrace();
}

void Illustrations::paintNext() {
    m_recordings.push_back(Recording::of(std::exchange(m_pictures[m_recordings.size()], {})));
}

void Illustrations::addTo(Report& report) const {
    for (std::size_t at = 0; at < m_recordings.size(); ++at)
        report.pictures.push_back({m_captions[at], m_recordings[at].size.width()});
    report.charts = m_charts;
    const auto fill = [](Report::Section& section, const Report::Section& from) {
        section.lines.insert(section.lines.end(), from.lines.begin(), from.lines.end());
        section.pictures = from.pictures;
        section.table = from.table;
    };
    fill(report.summary, m_summary);
    // A report's sections start with those of its exhibits.
    for (std::size_t at = 0; at < m_exhibits.size(); ++at)
        fill(report.sections[at], m_exhibits[at]);
    report.sections.insert(report.sections.begin() + std::ssize(m_exhibits), m_trailing.begin(), m_trailing.end());
    report.sections.insert(report.sections.begin(), m_leading.begin(), m_leading.end());
}

} // namespace ts::gui
