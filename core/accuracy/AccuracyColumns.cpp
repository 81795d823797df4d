#include "core/accuracy/AccuracyOutput.h"

#include "core/base/Text.h"
#include <algorithm>
#include <bit>

namespace ts {
namespace {

using Row = std::size_t;

struct Statistic {
    std::string name;
    double Record::* member;
};

const std::array<Statistic, 3> statistics{{{"max", &Record::max}, {"min", &Record::min}, {"mean", &Record::mean}}};

Tone badIf(bool holds) {
    return holds ? Tone::Bad : Tone::Plain;
}

Cell valueCell(const Accuracy& accuracy, std::optional<double> value) {
    return Cell(value).toned(badIf(value && !accuracy.fits(*value)));
}

class AccuracyColumns {
public:
    explicit AccuracyColumns(AccuracyPtr accuracy) : m_accuracy(std::move(accuracy)) {
        const Lineup& lineup = m_accuracy->lineup();
        addIdentity();
        addValues("fp32", &AccuracyRow::fp32);
        if (lineup.fp16)
            addValues("fp16", &AccuracyRow::fp16);
        if (lineup.hasForecast())
            addForecast();
        addScaled();
        if (lineup.fp16) {
            addRatios();
            addDetails("fp16", &AccuracyRow::fp16);
        }
        addDetails("fp32", &AccuracyRow::fp32);
        add("numel", "Elements", "The second run's count, if there is one", Look::Count,
            [](const Accuracy& a, Row row) {
                return Cell(a.rows()[row].either().numel).toned(badIf((a.flags(row) & flag::numel) != 0));
            });
        add("grad", "Gradient", "1 if the loss scale applies to the row", Look::Count, [](const Accuracy& a, Row row) {
            return Index{a.rows()[row].isGradient};
        }).brief = false;
        if (lineup.fp16)
            addErrors();
    }

    std::vector<Column> take() { return std::move(m_columns); }

private:
    using Side = const Record* AccuracyRow::*;

    template <class Make> Column& add(std::string key, std::string title, std::string help, Look look, Make make) {
        return m_columns.emplace_back(
            Column{std::move(key), std::move(title), std::move(help), look,
                   [accuracy = m_accuracy, make](Row row) -> Cell { return make(*accuracy, row); }, true});
    }

    template <class Make>
    Column& addOfSide(const std::string& name, Side side, const std::string& key, const std::string& title,
                      const char* help, Look look, Make make) {
        return add(name + "_" + key, m_accuracy->lineup().runNames[side == &AccuracyRow::fp32 ? 0 : 1] + " " + title,
                   help, look, [side, make](const Accuracy& a, Row row) {
                       const Record* record = a.rows()[row].*side;
                       return record ? Cell(make(a, *record)) : Cell();
                   });
    }

    void addIdentity() {
        const Lineup& lineup = m_accuracy->lineup();
        if (!lineup.isOfDumps())
            add("op", "Op", "The op that made the tensor", Look::Text,
                [](const Accuracy& a, Row row) { return *a.rows()[row].either().op; });
        add("tensor", "Tensor",
            lineup.isOfDumps() ? "The tensor's name" : "The name without casts, and which of its records this is",
            Look::Text, [](const Accuracy& a, Row row) { return a.rows()[row].name(); });
        if (std::ranges::any_of(lineup.rows, [](const AccuracyRow& row) { return row.either().place != nullptr; }))
            add("place", "Place", "The step and rank of the dump", Look::Text, [](const Accuracy& a, Row row) {
                const Name place = a.rows()[row].either().place;
                return place ? Cell(*place) : Cell();
            });
        add("worker", "Worker", "The log that the record is in", Look::Text, [](const Accuracy& a, Row row) {
            return a.lineup().workers[a.rows()[row].worker].name;
        }).brief = lineup.workers.size() > 1;
        Column& reasons = add("reasons", "Flags", "Why the row is abnormal; sorts from worst to best", Look::Text,
                              [](const Accuracy& a, Row row) {
                                  const Flags flags = a.flags(row);
                                  return flags == 0
                                             ? Cell()
                                             : Cell(join(keysOf(flags), ", "))
                                                   .toned((flags & flag::grave) != 0 ? Tone::Bad : Tone::Doubtful);
                              });
        reasons.lowIsWorse = true;
        reasons.sortKey = [accuracy = m_accuracy](Row row) { return -gravityOf(accuracy->flags(row)); };
        reasons.caption = [accuracy = m_accuracy](Row row) {
            const Flags flags = accuracy->flags(row);
            const std::string all = accuracy->explain(flags);
            const int more = std::popcount(flags) - 1;
            return flags == 0 ? all
                              : ((flags & flag::grave) != 0 ? "✗ " : "⚠ ") + all.substr(0, all.find(',')) +
                                    (more > 0 ? " +" + std::to_string(more) : "");
        };
        reasons.typicalText = "✗ " + lineup.runNames[0] + " out of range +2";
    }

    void addValues(const std::string& name, Side side) {
        for (const Statistic& statistic : statistics) {
            Column& column =
                addOfSide(name, side, statistic.name, statistic.name, "Red if it does not fit the format", Look::Value,
                          [member = statistic.member](const Accuracy& a, const Record& record) {
                              return valueCell(a, record.value(member));
                          });
            column.lowIsWorse = statistic.member == &Record::min;
            column.brief = statistic.member != &Record::mean;
            // The figure may be finite although the tensor holds NaN.
            column.sortKey = [accuracy = m_accuracy, side, member = statistic.member](Row row) {
                const Record* record = accuracy->rows()[row].*side;
                return !record ? std::nullopt : record->nans > 0 ? std::optional(std::nan("")) : record->value(member);
            };
        }
    }

    void addDetails(const std::string& name, Side side) {
        const bool brief = side == &AccuracyRow::fp16 || !m_accuracy->lineup().fp16;
        addOfSide(name, side, "num_inf", "Inf", "The number of infinities", Look::Count,
                  [](const Accuracy&, const Record& record) { return Cell(record.infs).toned(badIf(record.infs > 0)); })
            .brief = brief;
        addOfSide(name, side, "num_nan", "NaN", "The number of NaNs", Look::Count,
                  [](const Accuracy&, const Record& record) { return Cell(record.nans).toned(badIf(record.nans > 0)); })
            .brief = brief;
        addOfSide(
            name, side, "num_zero", "zeros", "The number of zeros", Look::Count,
            [](const Accuracy&, const Record& record) { return record.hasZeroCount ? Cell(record.zeros) : Cell(); });
        addOfSide(name, side, "dtype", "dtype", "The tensor's own dtype in that run", Look::Text,
                  [](const Accuracy&, const Record& record) { return record.dtype ? Cell(*record.dtype) : Cell(); })
            .brief = brief;
        if (!m_accuracy->lineup().isOfDumps())
            addOfSide(name, side, "line", "line", "The line of the log", Look::Count,
                      [](const Accuracy&, const Record& record) { return record.line; })
                .brief = false;
    }

    void addScaled() {
        for (const Statistic& statistic : std::span(statistics).first(2)) {
            Column& column = add("scaled_" + statistic.name, "Scaled " + statistic.name,
                                 "A gradient's value in the first run times the loss scale", Look::Value,
                                 [member = statistic.member](const Accuracy& a, Row row) {
                                     return valueCell(a, a.scaled(row, member));
                                 });
            column.lowIsWorse = statistic.member == &Record::min;
            column.brief = !m_accuracy->lineup().fp16 && m_accuracy->safeLossScaleLog2();
        }
    }

    void addRatios() {
        const RunNames& names = m_accuracy->lineup().runNames;
        for (const Statistic& statistic : statistics) {
            const auto cell = [member = statistic.member](const Accuracy& a, Row row) {
                const std::optional<double> ratio = a.ratio(row, member);
                const bool near = !ratio || (*ratio > 0.95 * a.factor(row) && *ratio < 1.05 * a.factor(row)) ||
                                  (a.settings().allowsForBf16 && !a.drifts(row, member));
                return Cell(ratio).toned(near ? Tone::Plain : Tone::Doubtful);
            };
            add("ratio_" + statistic.name, "Ratio of " + statistic.name,
                names[1] + " ÷ " + names[0] + ": near 1, or for a gradient near the loss scale", Look::Value, cell)
                .brief = statistic.member == &Record::max && m_accuracy->needsLossScale();
        }
    }

    void addErrors() {
        const auto doubtfulIf = [](const Accuracy& a, Row row, Flags flags) {
            return (a.flags(row) & flags) != 0 ? Tone::Doubtful : Tone::Plain;
        };
        const bool isOfDumps = m_accuracy->lineup().isOfDumps();
        if (isOfDumps)
            add("rel_error", "Error", "The RMS of the difference, over that of the values", Look::Percent,
                [doubtfulIf](const Accuracy& a, Row row) {
                    const ValueCheck* check = a.valueCheck(row);
                    return check ? Cell(check->error).toned(doubtfulIf(a, row, flag::valuesMismatch)) : Cell();
                });
        add("max_min_error", "Max/min error",
            std::string("The larger error of the max and the min, relative to ") +
                (m_accuracy->settings().allowsForBf16 ? "the tensor's largest magnitude" : "that figure"),
            Look::Percent,
            [doubtfulIf](const Accuracy& a, Row row) {
                const std::optional<double> error =
                    std::max(a.relativeError(row, &Record::max), a.relativeError(row, &Record::min));
                return Cell(error).toned(doubtfulIf(a, row, flag::maxMismatch | flag::minMismatch));
            })
            .brief = !isOfDumps;
    }

    void addForecast() {
        const auto addCount = [this](const char* key, const char* title, const char* help, Index Forecast::* count) {
            add(key, title, help, Look::Count, [count](const Accuracy& a, Row row) {
                const Forecast* forecast = a.forecast(row);
                return forecast
                           ? Cell(forecast->*count).toned(badIf(count == &Forecast::overflow && forecast->overflow > 0))
                           : Cell();
            });
        };
        addCount("overflow", "Overflow", "Elements that would go out of range", &Forecast::overflow);
        addCount("flush", "Flush", "Elements that are not zero and would become it", &Forecast::flush);
        addCount("subnormal", "Subnormal", "Elements that would keep only some of their digits", &Forecast::subnormal);
        add("max_scale_log2", "Headroom", "The largest k for which every element times 2^k fits", Look::Count,
            [](const Accuracy& a, Row row) { return std::optional<Index>(a.headroom(row)); })
            .lowIsWorse = true;
    }

    AccuracyPtr m_accuracy;
    std::vector<Column> m_columns;
};

} // namespace

Table accuracyTable(const AccuracyPtr& accuracy) {
    const Lineup& lineup = accuracy->lineup();
    return {.name = std::string("Accuracy of ") + (lineup.isOfDumps() ? "dump" : "log") + (lineup.fp16 ? "s" : ""),
            .columns = AccuracyColumns(accuracy).take(),
            .rows = allRows(lineup.rows.size()),
            .frozenColumns = lineup.isOfDumps() ? 1U : 2U};
}

} // namespace ts
