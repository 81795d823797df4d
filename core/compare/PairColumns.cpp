#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"

#include <algorithm>

namespace ts {
namespace {

using Row = const PairRow&;

Tone toneOf(Row row) {
    return row.status == Status::Passed && row.metrics->compared > 0 ? Tone::Good
           : row.countsAsFailed()                                    ? Tone::Bad
                                                                     : Tone::Doubtful;
}

std::string_view statusCaption(Row row) {
    switch (row.status) {
    case Status::Error: return "✗ error";
    case Status::ShapeMismatch: return "✗ shape";
    case Status::OnlyBaseline: return "B only";
    case Status::OnlyTarget: return "T only";
    case Status::NotComputed: return "not computed";
    case Status::Pending: return "…";
    case Status::Passed: return row.metrics->compared > 0 ? "✓ pass" : "no values";
    case Status::Failed: break;
    }
    if (std::ranges::count(row.reasons, Reason::NonFinite) == 0)
        return std::ranges::count(row.reasons, Reason::Mask) > 0 ? "✗ mask" : "✗ FAIL";
    return row.metrics->baselineNan != row.metrics->targetNan ? "✗ NaN" : "✗ Inf";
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
        addMetrics(Metric::Group::Lead);
        addDiagnosis();
        addMetrics(Metric::Group::Errors);
        addKinds();
        addMetrics(Metric::Group::Counts);
        addMetrics(Metric::Group::Details);
        addDetails();
        addMetrics(Metric::Group::LeftOut);
        addPairing();
        addLogits();
    }

    std::vector<Column> take() { return std::move(m_columns); }

private:
    Column& add(std::string key, std::string title, std::string help, Look look, std::function<Cell(Row)> cell) {
        return m_columns.emplace_back(
            Column{std::move(key), std::move(title), std::move(help), look,
                   [&rows = m_rows, cell = std::move(cell)](std::size_t row) { return cell(rows[row]); }});
    }

    void addMetrics(Metric::Group group) {
        for (const Metric& metric : allMetrics()) {
            if (metric.group != group)
                continue;
            Column& column = add(metric.key, metric.title, metric.help, metric.look, [&metric](Row row) {
                Cell cell = row.metrics && metric.appliesTo(*row.metrics) ? metric.figure.cell(*row.metrics) : Cell();
                const bool fails = std::ranges::find_first_of(row.reasons, metric.failsFor) != row.reasons.end();
                cell.tone = fails && (metric.look != Look::Count || cell.number() > 0) ? Tone::Bad : Tone::Plain;
                return cell;
            });
            column.brief = metric.brief;
            column.lowIsWorse = metric.lowIsWorse;
            // A figure of the finite positions says nothing of a NaN or mask on one side, so such a row sorts as the
            // worst.
            if (metric.look == Look::Error || metric.look == Look::Ratio || metric.look == Look::Level)
                column.sortKey = [&rows = m_rows, cell = column.cell](std::size_t row) {
                    const bool broken =
                        rows[row].metrics && rows[row].metrics->nonFiniteMismatch + rows[row].metrics->maskMismatch > 0;
                    return broken ? std::optional(std::nan("")) : cell(row).number();
                };
        }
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
                    parts.emplace_back(std::invoke(part, hint));
                return textCell(join(parts, separator));
            };
        };
        add("hint", "Hint", "What kind of error it is", Look::Text,
            joined([](const Hint& hint) { return keyOf(hint.kind); }, ", "))
            .brief = true;
        m_columns.back().typicalText = "column_offset";
        add("hint_text", "Hint in full", "What kind of error it is, and what to check", Look::Text,
            joined(&Hint::text, " "));
    }

    void addKinds() {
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
        add("note", "Why", "Why the pair failed or was not measured, and what was left out of it", Look::Text,
            [](Row row) {
                std::vector<std::string> parts{row.explanation(), row.leftOutText()};
                std::erase(parts, "");
                return textCell(join(parts, "; "));
            })
            .brief = true;
        m_columns.back().typicalText = "1,000,000 NaN in the target";
    }

    void addDetails() {
        add("baseline_shape", "Baseline shape", "The baseline's shape", Look::Text,
            [](Row row) { return row.baseline ? Cell(toText(*row.shapeOf(Side::Baseline))) : Cell(); });
        add("target_shape", "Target shape", "The target's shape", Look::Text,
            [](Row row) { return row.target ? Cell(toText(*row.shapeOf(Side::Target))) : Cell(); });
        add("target_name", "Target name", "The name in the target", Look::Text, [](Row row) { return row.targetName; });
    }

    void addPairing() {
        add("paired_by", "Paired by", "name, map, convention, value or template", Look::Text,
            [](Row row) { return row.pairedBy ? Cell(keyOf(*row.pairedBy)) : Cell(); });
        add("view", "View", "How the two were lined up", Look::Text, [](Row row) { return textCell(row.viewText); });
        Column& found =
            add("found", "Partner", "The target's tensor, where no name or map gave it, and how it was found",
                Look::Text, [](Row row) {
                    return row.pairedBy > PairedBy::Map
                               ? Cell(row.targetName.value_or("") + ", by " + std::string(keyOf(*row.pairedBy)))
                               : Cell();
                });
        found.brief = found.mayBeUnused = true;
    }

    void addLogits() {
        const auto figure = [](double LogitFigures::* member) {
            return [member](Row row) {
                return row.logits() && row.logits()->tokens > 0 ? Cell(row.logits()->*member) : Cell();
            };
        };
        add("top1_agreement", "Top-1", "Of logits: the share of positions that choose the same token", Look::Ratio,
            figure(&LogitFigures::top1Agreement))
            .lowIsWorse = true;
        add("top5_overlap", "Top-5",
            "Of logits: the share of the baseline's five likeliest that are among the target's", Look::Ratio,
            figure(&LogitFigures::top5Overlap))
            .lowIsWorse = true;
        add("kl_mean", "Mean KL", "Of logits: the mean KL divergence from the baseline, in nats", Look::Error,
            figure(&LogitFigures::klMean));
        add("kl_max", "Max KL", "Of logits: the largest KL divergence of a position", Look::Error,
            figure(&LogitFigures::klMax));
        add("first_mismatch", "First other choice", "Of logits: the first position that chooses another token",
            Look::Text, [](Row row) {
                const std::optional<Flip> flip = row.logits() ? row.logits()->firstMismatch : std::nullopt;
                return flip ? Cell(toText(flip->at) + ": " + flip->choicesText()) : Cell();
            });
    }

    const std::vector<PairRow>& m_rows;
    std::vector<Column> m_columns;
};

} // namespace

Table pairTable(const std::vector<PairRow>& rows) {
    return {.name = "Pairs", .columns = PairColumns(rows).take(), .rows = allRows(rows.size()), .frozenColumns = 1};
}

} // namespace ts
