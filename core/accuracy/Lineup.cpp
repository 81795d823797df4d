#include "core/accuracy/Lineup.h"

#include "core/accuracy/PrecisionLogs.h"
#include "core/base/Text.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace ts {
namespace {

bool namesAGradient(std::string_view text) {
    const auto isWordAt = [&](std::size_t at) { // past either end is no word
        return at < text.size() && (isLetter(text[at]) || isDigit(text[at]));
    };
    for (std::size_t at = text.find("grad"); at != std::string_view::npos; at = text.find("grad", at + 1))
        if (!isWordAt(at - 1) && !isWordAt(at + 4))
            return true;
    return false;
}

/// The part of a logged name that is the same in both runs.
std::string stableName(std::string name) {
    // Paddle 3's static graphs name intermediates by an address, the time, and a number that each cast shifts.
    if (name.starts_with("0x") && name.find("_inner_var_") != std::string::npos)
        return {};
    for (const std::string_view cast : {".cast_fp16", ".cast_bf16", ".cast_fp32"})
        name = withReplaced(std::move(name), cast, "");
    return name;
}

RunNames runNamesOf(const Lineup& lineup) {
    const auto [first, second] = lineup.precisions;
    const auto word = [](DType type) { return type == DType::F16 ? "fp16" : type == DType::BF16 ? "bf16" : "fp32"; };
    if (!lineup.fp16 || first != second)
        return {word(first), word(second)};
    // A log may leave its dtypes out.
    return first == DType::F32 && !lineup.isOfDumps() ? RunNames{"fp32", "fp16"} : RunNames{"baseline", "target"};
}

/// Adds the rows of one worker.
class WorkerPairing {
public:
    WorkerPairing(Lineup& lineup, const Control& control) : m_lineup(lineup), m_control(control) {}

    void add(std::string name, const Worker* fp32, const Worker* fp16) {
        const std::span<const Record> wide = fp32 ? fp32->records : std::span<const Record>();
        const std::span<const Record> narrow = fp16 ? fp16->records : std::span<const Record>();
        const std::size_t first = m_lineup.rows.size();
        m_pairsByPlace = !wide.empty() && !narrow.empty() && wide.front().place && narrow.front().place;
        std::vector<std::pair<const Series*, std::uint32_t>> places;
        places.reserve(wide.size());
        for (const Record& record : wide) {
            Series& series = seriesOf(record);
            places.emplace_back(&series, series.fp32.size());
            series.fp32.push_back(&record);
        }
        for (const Record& record : narrow) {
            Series& series = seriesOf(record);
            const std::uint32_t index = series.fp16Count++;
            addRow(series, index, index < series.fp32.size() ? series.fp32[index] : nullptr, &record);
        }
        for (const auto& [series, index] : places)
            if (index >= series->fp16Count)
                addRow(*series, index, series->fp32[index], nullptr);
        m_lineup.workers.push_back(
            {std::move(name), first, m_lineup.rows.size(), (fp32 ? fp32->skipped : 0) + (fp16 ? fp16->skipped : 0)});
    }

private:
    /// The records of one op and tensor.
    struct Series {
        Name tensor = nullptr;
        bool isGradient = false;
        std::vector<const Record*> fp32;
        std::uint32_t fp16Count = 0;
    };
    using Key = std::pair<Name, Name>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const {
            return std::hash<Name>()(key.first) * 31 + std::hash<Name>()(key.second);
        }
    };

    Series& seriesOf(const Record& record) {
        m_control.check();
        const Name scope = m_pairsByPlace ? record.place : record.op;
        Series*& known = m_bySpelling[{scope, record.tensor}];
        if (known)
            return *known;
        const Name op = record.op ? m_lineup.names.intern(*record.op) : nullptr;
        const Name tensor = m_lineup.names.intern(op ? stableName(*record.tensor) : *record.tensor);
        known = &m_series[{scope ? m_lineup.names.intern(*scope) : nullptr, tensor}];
        known->tensor = tensor;
        known->isGradient =
            tensor->find("GRAD") != std::string::npos || namesAGradient(*tensor) || (op && namesAGradient(*op));
        return *known;
    }

    void addRow(const Series& series, std::uint32_t index, const Record* fp32, const Record* fp16) {
        m_lineup.rows.push_back(
            {fp32, fp16, series.tensor, index, static_cast<std::uint32_t>(m_lineup.workers.size()), series.isGradient});
    }

    Lineup& m_lineup;
    const Control& m_control;
    /// Dumps of several steps or ranks pair like with like, also where one of them lacks some.
    bool m_pairsByPlace = false;
    std::unordered_map<Key, Series, KeyHash> m_series;
    /// By the names in the records' own pools, which saves looking at their text again.
    std::unordered_map<Key, Series*, KeyHash> m_bySpelling;
};

} // namespace

std::string AccuracyRow::name() const {
    return either().op ? *tensor + "#" + std::to_string(index) : *tensor;
}

std::string AccuracyRow::label() const {
    return either().op ? *either().op + " " + name() : either().place ? name() + ", " + *either().place : name();
}

std::optional<double> Lineup::likelyLossScale() const {
    std::map<double, Index> votes;
    Index voters = 0;
    for (const AccuracyRow& row : rows) {
        const double exponent = row.isGradient && row.isComparable()
                                    ? std::log2(row.fp16->largestMagnitude() / row.fp32->largestMagnitude())
                                    : std::nan("");
        if (!std::isfinite(exponent))
            continue;
        ++voters;
        votes[std::round(exponent)] += std::abs(exponent - std::round(exponent)) < 0.07; // 5%
    }
    const auto winner = std::ranges::find_if(votes, [voters](const auto& vote) { return 2 * vote.second > voters; });
    return winner == votes.end() ? std::nullopt : std::optional(std::exp2(winner->first));
}

LineupPtr lineUp(RunRecordsPtr fp32, RunRecordsPtr fp16, const Control& control, ValueChecks checks) {
    auto lineup = std::make_shared<Lineup>(Lineup{.fp32 = std::move(fp32), .fp16 = std::move(fp16)});
    const std::array runs{lineup->fp32.get(), lineup->fp16.get()};
    const bool oneEach = runs[1] && runs[0]->workers.size() == 1 && runs[1]->workers.size() == 1;
    std::map<std::string, std::array<const Worker*, 2>, decltype(&naturalLess)> workers(naturalLess);
    for (std::size_t side = 0; side < runs.size() && runs[side]; ++side) {
        for (const Worker& worker : runs[side]->workers)
            workers[oneEach ? runs[0]->workers.front().name : worker.name][side] = &worker;
        for (const Problem& warning : runs[side]->warnings)
            if (side == 0 || runs[0]->path != runs[1]->path)
                lineup->warnings.push_back(warning);
        lineup->precisions[side] = precisionOfRun(*runs[side]);
    }
    lineup->valueChecks = std::move(checks);
    lineup->runNames = runNamesOf(*lineup);
    if (lineup->isReversed())
        lineup->warnings.push_back({.file = runs[0]->path,
                                    .cause = "it is taken as the baseline, but it alone has 16-bit tensors",
                                    .remedy = "swap the two"});
    for (const auto& [name, sides] : workers) {
        WorkerPairing(*lineup, control).add(name, sides[0], sides[1]);
        if (runs[1] && (!sides[0] || !sides[1]))
            lineup->warnings.push_back(
                {.file = runs[sides[0] ? 1 : 0]->path,
                 .cause = "it has no worker '" + name + "', so that one's rows have no partner"});
    }
    return lineup;
}

} // namespace ts
