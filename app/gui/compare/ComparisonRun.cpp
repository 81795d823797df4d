#include "app/gui/compare/ComparisonRun.h"

#include "core/compare/ComparisonOutput.h"
#include "core/cpu/Batches.h"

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
        context.post([deliver, batch = std::exchange(done, {})] { deliver(batch); });
        sincePost.restart();
    };
    const auto finished = [&](std::span<const std::size_t> items) {
        bool awaited = false;
        for (const std::size_t item : items) {
            done.emplace_back(item, rows[item]);
            awaited = awaited || item == *urgent;
        }
        if (awaited || items.size() == 1 || sincePost.elapsed() > 100)
            post();
    };
    runInBatches({.sizes = sizes,
                  .work = [&](std::size_t item, const Control& control) { measureRow(rows[item], control); },
                  .finished = finished,
                  .urgent = [&] { return std::optional(urgent->load()); }},
                 context.control);
    post();
}

std::vector<PairRow> unmatchedRows(const Inspection& inspection, bool isTarget) {
    std::vector<PairRow> rows;
    rows.reserve(inspection.rows.size());
    const bool severalRanks =
        std::ranges::any_of(inspection.rows, [](const TensorRow& row) { return row.place && row.place->rank != 0; });
    for (const TensorRow& tensor : inspection.rows) {
        PairRow& row = rows.emplace_back(
            PairRow{.name = tensor.name, .status = isTarget ? Status::OnlyTarget : Status::OnlyBaseline});
        (isTarget ? row.target : row.baseline) = tensor.tensor;
        if (tensor.place)
            row.step = tensor.place->step;
        if (tensor.place && severalRanks)
            row.rank = tensor.place->rank;
    }
    return rows;
}

} // namespace

ComparisonRun::ComparisonRun(Session& session)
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
    connect(&session, &Session::pairingChanged, this, [this] { follow(SourceKind::Dump); });
}

void ComparisonRun::follow(SourceKind kind) {
    const auto latest = [this](SourceKind of) {
        const Source* target = m_session.sources().openHolderOf(Role::Target, of);
        return target ? target : m_session.sources().openHolderOf(Role::Baseline, of);
    };
    const Source* source = latest(SourceKind::Result);
    if (!source || (kind == SourceKind::Dump && latest(SourceKind::Dump)))
        return restart();
    m_job.stop();
    m_measuring = false;
    adopt({std::make_shared<Comparison>(source->result->comparison), nullptr, source->result});
    emit rowsChanged();
}

void ComparisonRun::restart() {
    const Source* baseline = m_session.sources().openHolderOf(Role::Baseline, SourceKind::Dump);
    const Source* target = m_session.sources().openHolderOf(Role::Target, SourceKind::Dump);
    m_job.stop();
    m_measuring = baseline || target;
    if (!m_measuring)
        return adopt({std::make_shared<Comparison>(), nullptr});

    const auto deliverPairs = [this](const std::vector<std::pair<std::size_t, PairRow>>& batch) {
        for (const auto& [index, row] : batch)
            if (PairRow& own = m_comparison->rows[index] = row; own.metrics)
                judge(own, m_criteria); // the threshold may have changed meanwhile
        emit rowsChanged();
    };
    using Steps = std::pair<std::optional<Index>, std::optional<Index>>;
    const auto compareBoth = [=, this, backend = m_session.backend(), urgent = m_urgent](
                                 const DumpPtr& first, const DumpPtr& second, const PairingRecipe& recipe,
                                 const Steps& steps, const JobContext& context) {
        CompareOptions options{recipe.options()};
        std::tie(options.pairing.baselineStep, options.pairing.targetStep) = steps;
        const auto comparison = std::make_shared<Comparison>(planComparison(first, second, options));
        std::vector<PairRow> rows = comparison->rows;
        std::vector<Index> sizes = pendingSizes(rows);
        context.post([this, comparison] { adopt({comparison, nullptr}); });
        measureInStages(
            rows, sizes, urgent, context,
            [&](PairRow& row, const Control& control) { measure(row, options, *backend, control); }, deliverPairs);
        findHints(rows, context.control);
        assignCauses(rows);
        context.post([this, diagnosed = std::make_shared<std::vector<PairRow>>(std::move(rows))] {
            std::ranges::move(*diagnosed, m_comparison->rows.begin());
            judgeAll();
            finish();
        });
    };
    if (baseline && target)
        return m_job.start(tr("Comparing"), std::bind_front(compareBoth, baseline->dump, target->dump,
                                                            m_session.pairing(), Steps(baseline->step, target->step)));

    const auto deliverTensors = [this](const std::vector<std::pair<std::size_t, TensorRow>>& batch) {
        for (const auto& [index, row] : batch)
            m_inspection->rows[index] = row;
        emit rowsChanged();
    };
    const Source& source = baseline ? *baseline : *target;
    m_job.start(tr("Reading the tensors"), [=, this, dump = source.dump, step = source.step, isTarget = !baseline,
                                            backend = m_session.backend(),
                                            urgent = m_urgent](const JobContext& context) {
        const auto inspection = std::make_shared<Inspection>(planInspection(dump, {}));
        std::erase_if(inspection->rows,
                      [&](const TensorRow& row) { return step && row.place && row.place->step != step; });
        const auto comparison = std::make_shared<Comparison>(Comparison{.rows = unmatchedRows(*inspection, isTarget)});
        std::vector<TensorRow> rows = inspection->rows;
        std::vector<Index> sizes(rows.size());
        std::ranges::transform(rows, sizes.begin(), [](const TensorRow& row) { return row.tensor->count(); });
        context.post([this, comparison, inspection] { adopt({comparison, inspection}); });
        measureInStages(
            rows, sizes, urgent, context,
            [&](TensorRow& row, const Control& control) { measure(row, {}, *backend, control); }, deliverTensors);
        context.post([this] { finish(); });
    });
}

void ComparisonRun::adopt(Plan plan) {
    emit aboutToReplace();
    std::swap(m_comparison, plan.comparison); // the old rows live until the views have let go of them
    std::swap(m_inspection, plan.inspection);
    std::swap(m_saved, plan.saved);
    if (m_saved || plan.saved) // a saved result brings its own
        m_criteria = m_saved ? m_comparison->options.criteria : Criteria();
    m_comparison->options.criteria = m_criteria;
    m_session.problems().set(this, m_comparison->warnings);
    emit replaced();
}

void ComparisonRun::finish() {
    m_measuring = false;
    std::vector<Problem> problems = m_comparison->warnings;
    for (std::size_t i = 0; i < rows().size(); ++i) {
        PairRow& row = m_comparison->rows[i];
        if (row.status == Status::Pending)
            row.status = Status::NotComputed;
        if (row.problem)
            problems.push_back(*row.problem);
        if (isAlone() && tensors()[i].problem)
            problems.push_back(*tensors()[i].problem);
    }
    m_session.problems().set(this, std::move(problems));
    emit rowsChanged();
}

bool ComparisonRun::isBad(std::size_t row) const {
    if (!isAlone())
        return rows()[row].countsAsFailed();
    return tensors()[row].problem || (tensors()[row].stats && tensors()[row].stats->nonFinite() > 0);
}

void ComparisonRun::setThreshold(double threshold) {
    m_criteria.threshold = threshold;
    m_comparison->options.criteria = m_criteria;
    judgeAll();
    emit rowsChanged();
}

void ComparisonRun::judgeAll() {
    for (PairRow& row : m_comparison->rows)
        if (row.metrics)
            judge(row, m_criteria);
}

Table ComparisonRun::table() const {
    return isAlone() ? tensorTable(tensors()) : pairTable(rows());
}

Export ComparisonRun::exportOf(const std::vector<std::size_t>& order) const {
    Export result{.totalRows = rows().size()};
    if (isAlone()) {
        const auto copy = std::make_shared<const std::vector<TensorRow>>(tensors());
        result.tables = {tensorTable(*copy)};
        result.rows = copy;
    } else {
        const auto copy = std::make_shared<const std::vector<PairRow>>(rows());
        result.tables = {pairTable(*copy), summaryTable(*m_comparison, order.size())};
        result.extraTables = 1;
        result.rows = copy;
    }
    result.tables.front().rows = order;
    return result;
}

} // namespace ts::gui
