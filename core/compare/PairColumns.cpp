#include "core/base/Text.h"
#include "core/compare/ComparisonReport.h"

#include <algorithm>

namespace ts {
namespace {

using Row = const PairRow&;
using M = const Metrics&;
using D = const Differences&;

Tone toneOf(Row row) {
    return row.status == Status::Passed ? Tone::Good : row.countsAsFailed() ? Tone::Bad : Tone::Doubtful;
}

std::string_view statusCaption(Row row) {
    switch (row.status) {
    case Status::Error: return "✗ error";
    case Status::ShapeMismatch: return "✗ shape";
    case Status::OnlyBaseline: return "B only";
    case Status::OnlyTarget: return "T only";
    case Status::NotComputed: return "not computed";
    case Status::Pending: return "…";
    case Status::Passed: return "✓ pass";
    case Status::Failed: break;
    }
    if (std::ranges::count(row.reasons, Reason::NonFinite) == 0)
        return "✗ FAIL";
    return row.metrics->baselineNan != row.metrics->targetNan ? "✗ NaN" : "✗ Inf";
}

Tone badIf(Row row, std::initializer_list<Reason> reasons) {
    return std::ranges::find_first_of(row.reasons, reasons) != row.reasons.end() ? Tone::Bad : Tone::Plain;
}

Cell shapeCell(const TensorPtr& tensor) {
    return tensor ? Cell(toText(tensor->shape())) : Cell();
}

Cell dtypeCell(const TensorPtr& tensor) {
    return tensor ? Cell(tensor->dtypeName()) : Cell();
}

Cell textCell(std::string text) {
    return text.empty() ? Cell() : Cell(std::move(text));
}

class PairColumns {
public:
    explicit PairColumns(const std::vector<PairRow>& rows) : m_rows(rows) {
        addIdentity();
        addErrors();
        addCounts();
        addDetails();
    }

    std::vector<Column> take() { return std::move(m_columns); }

private:
    Column& add(std::string key, std::string title, std::string help, Look look, std::function<Cell(Row)> cell) {
        return m_columns.emplace_back(
            Column{std::move(key), std::move(title), std::move(help), look,
                   [&rows = m_rows, cell = std::move(cell)](std::size_t row) { return cell(rows[row]); }});
    }

    Column& addCount(const char* key, const char* title, const char* help, Index Metrics::* count,
                     std::optional<Reason> failsFor = {}) {
        return add(key, title, help, Look::Count, [count, failsFor](Row row) {
            const bool bad =
                failsFor && badIf(row, {*failsFor, Reason::Unequal}) == Tone::Bad && (*row.metrics).*count > 0;
            return row.metrics ? Cell((*row.metrics).*count).toned(bad ? Tone::Bad : Tone::Plain) : Cell();
        });
    }

    /// A figure of the finite positions. It says nothing of a NaN on one side, so such a row sorts as the worst.
    Column& addFigure(std::string key, std::string title, std::string help, Look look,
                      const std::function<Cell(Row, D)>& figure) {
        Column& column = add(std::move(key), std::move(title), std::move(help), look, [figure](Row row) {
            return row.metrics && row.metrics->finite ? figure(row, *row.metrics->finite) : Cell();
        });
        if (look == Look::Error || look == Look::Ratio || look == Look::Level)
            column.sortKey = [&rows = m_rows, cell = column.cell](std::size_t row) {
                const bool broken = rows[row].metrics && rows[row].metrics->nonFiniteMismatch > 0;
                return broken ? std::optional(std::nan("")) : cell(row).number();
            };
        return column;
    }

    void addIdentity() {
        add("name", "Tensor", "The baseline's name, or else the target's", Look::Text, [](Row row) {
            return row.name;
        }).brief = true;
        Column& status = add("status", "Status", "Sorts from worst to best", Look::Text,
                             [](Row row) { return Cell(keyOf(row.status)).toned(toneOf(row)); });
        status.brief = status.lowIsWorse = true;
        status.sortKey = [&rows = m_rows](std::size_t row) { return static_cast<double>(rows[row].status); };
        status.caption = [&rows = m_rows](std::size_t row) { return std::string(statusCaption(rows[row])); };
        status.typicalText = "✗ shape";
        add("reasons", "Reasons", "The tests that failed", Look::Text, [](Row row) {
            std::vector<std::string> keys(row.reasons.size());
            std::ranges::transform(row.reasons, keys.begin(), [](Reason reason) { return keyOf(reason); });
            return textCell(join(keys, ", "));
        });
        Column& step =
            add("step", "Step", "The target's forward pass, from 0", Look::Count, [](Row row) { return row.step; });
        step.brief = step.mayBeUnused = true;
        Column& rank = add("rank", "Rank", "Set where ranks are compared one by one", Look::Count,
                           [](Row row) { return row.rank; });
        rank.brief = rank.mayBeUnused = true;
    }

    void addDiagnosis() {
        Column& cause =
            add("cause", "Cause", "Whether the error enters here, comes from before, or is rounding", Look::Text,
                [](Row row) {
                    return row.cause
                               ? Cell(keyOf(*row.cause)).toned(row.cause == Cause::Introduced ? Tone::Bad : Tone::Plain)
                               : Cell();
                });
        cause.brief = cause.lowIsWorse = true;
        cause.typicalText = "introduced";
        cause.sortKey = [&rows = m_rows](std::size_t row) {
            return rows[row].cause ? std::optional(static_cast<double>(*rows[row].cause)) : std::nullopt;
        };
        const auto joined = [](auto part, const char* separator) {
            return [part, separator](Row row) {
                std::vector<std::string> parts;
                parts.reserve(row.hints.size());
                for (const Hint& hint : row.hints)
                    parts.emplace_back(hint.*part);
                return textCell(join(parts, separator));
            };
        };
        add("hint", "Hint", "What kind of error it is", Look::Text, joined(&Hint::kind, ", ")).brief = true;
        m_columns.back().typicalText = "column_offset";
        add("hint_text", "Hint in full", "What kind of error it is, and what to check", Look::Text,
            joined(&Hint::text, " "));
    }

    void addErrors() {
        addFigure("rel_diff", "Rel diff", "Σd² / Σ(x² + y²): about half the squared relative error", Look::Error,
                  [](Row row, D d) { return Cell(d.relDiff).toned(badIf(row, {Reason::Threshold, Reason::Rule})); })
            .brief = true;
        addDiagnosis();
        addFigure("max_abs_diff", "Max abs", "The largest |target − baseline|", Look::Error, [](Row row, D d) {
            return pairValue(*row.metrics, d.maxAbs);
        }).brief = true;
        addFigure("mean_abs_diff", "Mean abs", "The mean |target − baseline|", Look::Error, [](Row, D d) {
            return d.meanAbs;
        }).brief = true;
        addFigure("rmse", "RMSE", "The root of the mean squared difference", Look::Error,
                  [](Row, D d) { return d.rmse; });
        Column& cosine = addFigure("cosine", "Cosine", "The cosine of the angle between the two", Look::Ratio,
                                   [](Row, D d) { return d.cosine; });
        cosine.brief = cosine.lowIsWorse = true;
        addFigure("sqnr_db", "SQNR (dB)", "10 log₁₀(Σx² / Σd²)", Look::Level, [](Row, D d) {
            return d.sqnrDb;
        }).lowIsWorse = true;
        addFigure("max_ulp", "Max ULP", "The most steps of the narrower dtype between two values", Look::Count,
                  [](Row, D d) { return d.maxUlp ? Cell(Whole{static_cast<Wide>(*d.maxUlp)}) : Cell(); });
        Column& shape = add("shape", "Shape", "The target's, to which coordinates refer; sorts by size", Look::Text,
                            [](Row row) { return shapeCell(row.target ? row.target : row.baseline); });
        shape.brief = true;
        shape.sortKey = [&rows = m_rows](std::size_t row) {
            const TensorPtr& tensor = rows[row].target ? rows[row].target : rows[row].baseline;
            return tensor ? std::optional(static_cast<double>(tensor->count())) : std::nullopt;
        };
        add("baseline_dtype", "Baseline", "The baseline's dtype", Look::Text, [](Row row) {
            return dtypeCell(row.baseline);
        }).brief = true;
        add("target_dtype", "Target", "The target's dtype", Look::Text, [](Row row) {
            return dtypeCell(row.target);
        }).brief = true;
        add("note", "Why", "Why the pair failed or was not measured", Look::Text, [](Row row) {
            return textCell(row.explanation());
        }).brief = true;
        m_columns.back().typicalText = "1,000,000 NaN in the target";
    }

    void addCounts() {
        addCount("compared", "Compared", "Positions where both are finite", &Metrics::compared);
        addCount("mismatched", "Mismatched", "Elements that torch.testing.assert_close would count",
                 &Metrics::mismatched, Reason::Tolerance);
        addCount("nonfinite_mismatch", "Non-finite mismatch", "Positions where NaN or infinity differs",
                 &Metrics::nonFiniteMismatch, Reason::NonFinite);
        addCount("nonfinite_equal", "Non-finite equal", "Positions with NaN, or the same infinity, on both sides",
                 &Metrics::nonFiniteEqual);
        addCount("baseline_nan", "Baseline NaN", "NaNs in the baseline", &Metrics::baselineNan, Reason::NonFinite);
        addCount("baseline_inf", "Baseline Inf", "Infinities in the baseline", &Metrics::baselineInf,
                 Reason::NonFinite);
        addCount("target_nan", "Target NaN", "NaNs in the target", &Metrics::targetNan, Reason::NonFinite);
        addCount("target_inf", "Target Inf", "Infinities in the target", &Metrics::targetInf, Reason::NonFinite);
    }

    void addDetails() {
        addFigure("max_diff_coord", "Max at", "The first position of the largest difference", Look::Text,
                  [](Row, D d) { return toText(d.maxCoordinate); });
        addFigure("baseline_at_max", "Baseline there", "The baseline at the largest difference", Look::Value,
                  [](Row row, D d) { return pairValue(*row.metrics, d.baselineAtMax); });
        addFigure("target_at_max", "Target there", "The target at the largest difference", Look::Value,
                  [](Row row, D d) { return pairValue(*row.metrics, d.targetAtMax); });
        for (std::size_t i = 0; i < Differences::percents.size(); ++i) {
            const std::string percent = std::to_string(Differences::percents[i]);
            addFigure("abs_diff_p" + percent, "p" + percent,
                      "Percentile " + percent + " of |target − baseline|, within 1%", Look::Error,
                      [i](Row, D d) { return d.percentiles[i]; });
        }
        add("ulp_dtype", "ULP dtype", "The dtype that ULPs are counted in", Look::Text,
            [](Row row) { return row.metrics && row.metrics->ulpType ? Cell(nameOf(*row.metrics->ulpType)) : Cell(); });
        add("baseline_shape", "Baseline shape", "The baseline's shape", Look::Text,
            [](Row row) { return row.baseline ? Cell(toText(*row.shapeOf(Side::Baseline))) : Cell(); });
        add("target_shape", "Target shape", "The target's shape", Look::Text,
            [](Row row) { return row.target ? Cell(toText(*row.shapeOf(Side::Target))) : Cell(); });
        add("target_name", "Target name", "The name in the target", Look::Text, [](Row row) { return row.targetName; });
    }

    const std::vector<PairRow>& m_rows;
    std::vector<Column> m_columns;
};

} // namespace

Cell pairValue(const Metrics& metrics, Wide value) {
    return metrics.exact ? Cell(Whole{value}) : Cell(static_cast<double>(value));
}

Table pairTable(const std::vector<PairRow>& rows) {
    return {.name = "Pairs", .columns = PairColumns(rows).take(), .rows = allRows(rows.size()), .frozenColumns = 1};
}

} // namespace ts
