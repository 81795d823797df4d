#include "app/gui/compare/LiveComparison.h"

#include "core/compare/ComparisonOutput.h"
#include "core/compare/Remarks.h"
#include "core/cpu/Batches.h"
#include "core/investigation/TensorWork.h"

#include <set>

namespace ts::gui {
namespace {

using Urgent = std::shared_ptr<std::atomic<std::size_t>>;

/// Measures a private copy of the rows, and posts those that are done to `deliver` a few times a second.
template <class Row, class Measure, class Deliver>
void measureInStages(std::vector<Row>& rows, const std::vector<Index>& sizes, const Urgent& urgent,
                     const JobContext& context, Measure measureRow, Deliver deliver) {
    std::vector<std::pair<std::size_t, Row>> done;
    QElapsedTimer sincePost;
    sincePost.start();
    const auto post = [&] {
        context.post([deliver, batch = freedInBackground(std::make_shared<decltype(done)>(std::exchange(done, {})))] {
            deliver(*batch);
        });
        sincePost.restart();
    };
    const auto finished = [&](std::span<const std::size_t> items) {
        bool awaited = false;
        for (const std::size_t item : items) {
            done.emplace_back(item, rows[item]);
            awaited = awaited || item == *urgent;
        }
        if (awaited || items.size() == 1 || sincePost.elapsed() > 100 || done.size() > 20'000)
            post();
    };
    runInBatches({.sizes = sizes,
                  .work = [&](std::size_t item, const Control& control) { measureRow(rows[item], control); },
                  .finished = finished,
                  .urgent = [&] { return std::optional(urgent->load()); }},
                 context.control);
    post();
}

} // namespace

LiveComparison::LiveComparison(Session& session)
    : m_session(session), m_job(session.jobs(), {.failed =
                                                     [this](const Problem& problem) {
                                                         finish();
                                                         m_session.problems().add(this, problem);
                                                     },
                                                 .cancelled = [this] { finish(); }}) {
    connect(&session.sources(), &Sources::rolesChanged, this, [this](SourceKind kind) {
        if (kind == SourceKind::Dump || kind == SourceKind::Result)
            follow(kind);
    });
    connect(&m_announcement, &QTimer::timeout, this, &LiveComparison::announceRows);
    connect(&session, &Session::requestsChanged, this, &LiveComparison::followRequest);
}

void LiveComparison::followRequest(const Requests& before) {
    const CompareRequest& request = m_session.requests().compare;
    if (request == before.compare)
        return;
    if (m_saved)
        return follow(SourceKind::Result);
    if (!request.measuresLike(before.compare))
        return restart();
    if (!m_measuring) // a table may be sorting the old rows
        m_comparison = std::make_shared<Comparison>(*m_comparison);
    m_comparison->judgeBy(request);
    announceRows();
}

void LiveComparison::follow(SourceKind kind) {
    const Sources& sources = m_session.sources();
    const OpenSource* source = resultHolder(sources);
    if (!source ||
        (kind == SourceKind::Dump && (sources.openHolderOf(Role::Baseline) || sources.openHolderOf(Role::Target))))
        return restart();
    m_job.stop();
    m_measuring = false;
    const auto saved =
        std::make_shared<results::SavedResult>(judgedAgain(*source->result, m_session.requests().compare));
    const std::shared_ptr<Comparison> comparison(saved, &saved->comparison);
    adopt({comparison, nullptr, saved, std::make_shared<const Anatomy>(Roster{comparison}, std::array<DumpPtr, 2>())});
    announceRows();
}

void LiveComparison::restart() {
    const OpenSource* baseline = m_session.sources().openHolderOf(Role::Baseline);
    const OpenSource* target = m_session.sources().openHolderOf(Role::Target);
    m_job.stop();
    m_measuring = baseline || target;
    if (!m_measuring)
        return adopt({std::make_shared<Comparison>(), nullptr});

    const auto deliverPairs = [this](std::vector<std::pair<std::size_t, PairRow>>& batch) {
        for (auto& [index, row] : batch) {
            std::swap(m_comparison->rows[index], row);
            if (PairRow& own = m_comparison->rows[index]; own.metrics)
                judge(own, m_comparison->options.criteria); // the threshold may have changed meanwhile
        }
        announceBatch();
    };
    const CompareRequest& request = m_session.requests().compare;
    const std::array<DumpPtr, 2> dumps = openDumps(m_session.sources());
    const auto compareBoth = [=, this, backend = m_session.backend(), urgent = m_urgent](
                                 const OpenSource& first, const OpenSource& second, const JobContext& context) {
        const auto comparison = freedInBackground(
            std::make_shared<Comparison>(planComparison(first, second, request, context.control.quiet())));
        const CompareOptions options = comparison->options;
        const RunKind kind = comparison->findings.kind;
        std::vector<PairRow> rows = comparison->rows;
        std::vector<Index> sizes = pendingSizes(rows);
        const auto anatomy =
            freedInBackground(std::make_shared<const Anatomy>(Roster{comparison}, dumps, context.control.quiet()));
        context.post([this, comparison, anatomy] { adopt({comparison, nullptr, nullptr, anatomy}); });
        measureInStages(
            rows, sizes, urgent, context,
            [&](PairRow& row, const Control& control) { measure(row, options, *backend, control); }, deliverPairs);
        diagnose(rows, kind, context.control);
        context.post([this, diagnosed = freedInBackground(std::make_shared<std::vector<PairRow>>(std::move(rows)))] {
            std::ranges::swap_ranges(*diagnosed, m_comparison->rows);
            m_comparison->judgeBy(m_session.requests().compare);
            finish();
        });
    };
    if (baseline && target)
        return m_job.start(tr("Comparing"), std::bind_front(compareBoth, *baseline, *target));

    const auto deliverTensors = [this](const std::vector<std::pair<std::size_t, TensorRow>>& batch) {
        for (const auto& [index, row] : batch)
            m_inspection->rows[index] = row;
        announceBatch();
    };
    m_job.start(tr("Reading the tensors"), [=, this, source = baseline ? *baseline : *target,
                                            backend = m_session.backend(),
                                            urgent = m_urgent](const JobContext& context) {
        const auto inspection = std::make_shared<Inspection>(planInspection(source, request));
        const auto comparison =
            std::make_shared<Comparison>(Comparison{.rows = unmatchedRows(*inspection, *source.role)});
        std::vector<TensorRow> rows = inspection->rows;
        std::vector<Index> sizes(rows.size());
        std::ranges::transform(rows, sizes.begin(), [](const TensorRow& row) { return row.tensor->count(); });
        const auto anatomy =
            std::make_shared<const Anatomy>(Roster{comparison, inspection}, dumps, context.control.quiet());
        context.post([this, comparison, inspection, anatomy] { adopt({comparison, inspection, nullptr, anatomy}); });
        measureInStages(
            rows, sizes, urgent, context,
            [&](TensorRow& row, const Control& control) { measure(row, {}, *backend, control); }, deliverTensors);
        context.post([this] { finish(); });
    });
}

void LiveComparison::adopt(Plan plan) {
    emit aboutToReplace();
    std::swap(m_comparison, plan.comparison); // the old rows live until the views have let go of them
    std::swap(m_inspection, plan.inspection);
    std::swap(m_saved, plan.saved);
    std::swap(m_anatomy, plan.anatomy);
    m_memos = std::make_shared<Memos>();
    if (!m_saved) // the threshold may have changed while the rows were paired
        m_comparison->judgeBy(m_session.requests().compare);
    m_session.problems().set(this, m_comparison->warnings);
    m_origin = m_comparison->origin();
    m_isFresh = m_measuring && hasManyRows();
    if (m_isFresh)
        announceBatch();
    emit replaced();
}

void LiveComparison::finish() {
    m_measuring = false;
    std::vector<Problem> problems = m_comparison->warnings;
    std::ranges::move(warningsOn(rows()), std::back_inserter(problems));
    std::set<const Problem*> seen;
    for (std::size_t i = 0; i < rows().size(); ++i) {
        PairRow& row = m_comparison->rows[i];
        if (row.status == Status::Pending)
            row.status = Status::NotComputed;
        if (row.problem && seen.insert(row.problem.get()).second) // the tensors of a model shard share one
            problems.push_back(*row.problem);
        if (isAlone() && tensors()[i].problem)
            problems.push_back(*tensors()[i].problem);
    }
    m_session.problems().set(this, std::move(problems));
    announceRows();
}

void LiveComparison::announceBatch() {
    if (!hasManyRows())
        announceRows();
    else if (!m_announcement.isActive()) // batches that arrive together are announced once
        m_announcement.start(200);
}

void LiveComparison::announceRows() {
    m_announcement.stop();
    m_isFresh = false;
    m_origin = m_comparison->origin();
    emit rowsChanged();
}

void LiveComparison::share(Results& results) const {
    if (m_measuring || !m_comparison->target || m_comparison->summary().notComputed > 0 ||
        (!m_saved && std::ranges::any_of(rows(), [](const PairRow& row) { return row.metrics && !row.cause; })))
        return;
    results.comparison = m_comparison;
    results.saved = m_saved;
}

Table LiveComparison::table() const {
    Table table = roster().table();
    std::ranges::rotate(std::ranges::find(table.columns, isAlone() ? "min" : "reasons", &Column::key),
                        table.columns.end() - 1, table.columns.end());
    return table;
}

Export LiveComparison::exportOf(const std::vector<std::size_t>& order) const {
    Export result{.totalRows = rows().size()};
    if (isAlone()) {
        const auto copy = std::make_shared<const std::vector<TensorRow>>(tensors());
        result.tables = {tensorTable(*copy)};
        result.rows = copy;
    } else {
        const Roster steady{m_measuring ? std::make_shared<const Comparison>(*m_comparison) : m_comparison};
        result.tables = {steady.table(), summaryTable(*m_comparison, order.size())};
        result.extraTables = 1;
    }
    result.tables.front().rows = order;
    return result;
}

} // namespace ts::gui
