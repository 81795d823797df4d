#include "core/compare/MetricRows.h"
#include "core/compare/TokenJson.h"
#include "core/results/Stored.h"

#include <algorithm>

namespace ts::results {
namespace {

Problem problemIn(const Json& json) {
    return {json[0].text(), json[1].text(), json[2].text(), json[3].text()};
}

template <class Read> auto listOf(const Json& json, Read read) {
    std::vector<std::decay_t<std::invoke_result_t<Read, const Json&>>> list;
    list.reserve(json.items().size());
    for (const Json& item : json.items())
        list.push_back(std::invoke(read, item));
    return list;
}

void require(bool holds, std::string_view key) {
    if (!holds)
        throw Json::Misfit{std::string(key)};
}

CompareRequest requestIn(const Json& json) {
    CompareRequest request;
    if (const std::vector<Problem> problems = loadOptions(optionsOf(request), json); !problems.empty())
        throw Json::Misfit{problems.front().place};
    return request;
}

Hint hintIn(const Json& json, const Json& places, const Shape& shape) {
    using Type = Json::Type;
    Hint hint{json.member("kind").choice(HintKind::Last), json.member("text").text()};
    for (const Json& field : json.items())
        if (field.key() != "kind" && field.key() != "text")
            hint.fields.emplace_back(field.key(), field.type() == Type::List    ? Hint::Value(field.integers())
                                                  : field.type() == Type::Truth ? Hint::Value(field.isTrue())
                                                  : field.type() == Type::Text  ? Cell(field.text())
                                                                                : Cell(field.maybe(&Json::number)));
    for (const Json& place : places.items()) {
        const Box& box = hint.places.emplace_back(Box{coordinateIn(place[0], shape), place[1].integers()});
        require(box.extent.size() == shape.size(), "hint_places");
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            require(box.extent[axis] > 0 && box.extent[axis] <= shape[axis] - box.start[axis], "hint_places");
    }
    if (hint.kind == HintKind::Slices)
        require(hint.index("axis") && hint.index("axis") < std::ssize(shape) && !hint.places.empty(), "axis");
    return hint;
}

Omission gapsIn(const Json& json, Index positions) {
    constexpr Index mostGaps = Index{1} << 31;
    const Index length = json.member("length").integer();
    const Shape runs = json.member("runs").integers();
    require(length > 0 && positions % length == 0 && positions / length <= mostGaps && runs.size() % 2 == 0, "gaps");
    std::vector<Gap> gaps;
    for (std::size_t at = 0; at < runs.size(); at += 2) {
        const bool isAGap = (runs[at] >= 0 && runs[at] <= static_cast<Index>(Gap::InBoth)) ||
                            runs[at] == static_cast<Index>(Gap::Padding);
        require(isAGap && runs[at + 1] > 0 && runs[at + 1] <= positions / length - std::ssize(gaps), "gaps");
        gaps.insert(gaps.end(), runs[at + 1], static_cast<Gap>(runs[at]));
    }
    require(std::ssize(gaps) == positions / length, "gaps");
    return {.gaps = std::make_shared<const std::vector<Gap>>(std::move(gaps)), .gapLength = length};
}

PairRow rowIn(const Json& json) {
    const auto tensor = [&](std::string_view shape, std::string_view dtype) {
        require(checkedCount(json[shape].integers()).has_value(), shape);
        return json[shape].isNull() ? nullptr : standIn(json[shape].integers(), json.member(dtype).text());
    };
    PairRow row{json.member("name").text(),
                json["target_name"].maybe(&Json::text),
                json["step"].maybe(&Json::integer),
                json["rank"].maybe(&Json::integer),
                tensor("aligned_baseline_shape", "baseline_dtype"),
                tensor("shape", "target_dtype"),
                json.member("status").choice(Status::Passed),
                listOf(json["reasons"], [](const Json& reason) { return reason.choice(Reason::OfCause); })};
    const Shape shape = json["shape"].integers();
    if (!json["compared"].isNull()) {
        Metrics metrics = readMetrics(json, shape, json["exact"].isTrue());
        metrics.suspects = json["suspects"].maybe(&Json::integer);
        metrics.crest = json["crest"].maybe(&Json::number).value_or(0);
        metrics.rms = json["rms"].maybe(&Json::number).value_or(0);
        metrics.maskBelow = json["mask_below"].maybe(&Json::number).value_or(noMasks);
        metrics.firstMaskMismatch = json["first_mask_mismatch"].maybe(&Json::integer).value_or(0);
        require(metrics.maskMismatch == 0 ||
                    (metrics.firstMaskMismatch >= 0 && metrics.firstMaskMismatch < countOf(shape)),
                "first_mask_mismatch");
        if (!json["logits"].isNull())
            metrics.logits = readLogits(json["logits"]);
        row.metrics = std::make_shared<const Metrics>(std::move(metrics));
    }
    if (const Json& gaps = json["gaps"]; !gaps.isNull()) {
        row.known = gapsIn(gaps, countOf(shape));
        row.paddingName = gaps.member("name").text();
    }
    if (!json["problem"].isNull())
        row.problem = std::make_shared<const Problem>(problemIn(json["problem"]));
    if (row.baseline && row.target)
        row.alignment = std::make_shared<const Alignment>(
            Alignment{{json["baseline_shape"].integers(), json["target_shape"].integers()}});
    row.replicaMismatches = listOf(json["replica_mismatches"], [](const Json& replica) {
        return ReplicaMismatch{replica.member("side").choice(Side::Target), replica.member("rank").integer(),
                               replica["max_abs_diff"].maybe(&Json::number)};
    });
    for (const Json& hint : json["hints"].items())
        row.hints.push_back(hintIn(hint, json["hint_places"][row.hints.size()], shape));
    if (!json["cause"].isNull())
        row.cause = json.member("cause").choice(Cause::None);
    row.roundingLimit = json.member("rounding_limit").number();
    row.ownLimit = json["own_limit"].maybe(&Json::number);
    row.isErrorItsOwn = json["own_error"].isTrue();
    row.dilution = json["dilution"].maybe(&Json::number).value_or(1);
    row.hasFlippedGates = json["flipped_gates"].isTrue();
    row.holdsProbabilities = json["probabilities"].isTrue();
    row.knownGoodError = json["known_good_error"].maybe(&Json::number);
    row.excusedError = json["excused_error"].maybe(&Json::number).value_or(0);
    row.examinedAt = json["examined_at"].maybe(&Json::number);
    row.errorBefore = json.member("error_before").number();
    row.pairedBy = json["paired_by"].asChoice(PairedBy::Template);
    row.viewText = json["view"].spelling();
    row.isRepeat = json["repeat"].isTrue();
    row.baselineElements = json["baseline_elements"].maybe(&Json::integer);

    const bool isMeasured = row.status == Status::Passed || row.status == Status::Failed;
    require(isMeasured == (row.metrics != nullptr) && (!isMeasured || row.isComparable()) &&
                (row.status == Status::Error) == (row.problem != nullptr) &&
                (row.status == Status::Failed) != row.reasons.empty() &&
                (row.status != Status::ShapeMismatch || (row.alignment && !row.isComparable())) &&
                (row.status != Status::OnlyBaseline || row.baseline) &&
                (row.status != Status::OnlyTarget || row.target) &&
                (std::ranges::count(row.reasons, Reason::Replica) == 0 || !row.replicaMismatches.empty()) &&
                (row.hints.empty() || row.alignment),
            "status");
    return row;
}

DumpPtr dumpIn(const Json& json) {
    return std::make_shared<const Dump>(Dump{.path = json.member("path").text(),
                                             .format = json.member("format").text(),
                                             .warnings = listOf(json["warnings"], problemIn),
                                             .bytes = static_cast<std::uint64_t>(json.member("bytes").integer())});
}

} // namespace

SavedResult parseResult(std::string text, const std::string& path) {
    SavedResult result;
    Comparison& comparison = result.comparison;
    try {
        const Json json = Json::parse(std::move(text), path,
                                      {"pairs", [&](const Json& row) { comparison.rows.push_back(rowIn(row)); }});
        result.request = json.member("request");
        comparison.options = requestIn(result.request).options();
        comparison.options.pairing.baselineStep = result.request["baseline_step"].maybe(&Json::integer);
        comparison.options.pairing.targetStep = result.request["target_step"].maybe(&Json::integer);
        comparison.findings = readFindings(json);
        comparison.findings.elementsLeftOut = json["elements_left_out"].maybe(&Json::integer).value_or(0);
        for (PairRow& row : comparison.rows) // the first release paired in these two ways, and did not say which
            if (!row.pairedBy && row.baseline && row.target)
                row.pairedBy =
                    comparison.options.pairing.map.rename(row.name) == row.name ? PairedBy::Names : PairedBy::Map;
        result.folder = json["folder"].spelling();
        result.fingerprint = json["fingerprint"].spelling();
        if (const Json& shard = json["shard"]; !shard.isNull()) {
            result.shard = {shard.member("index").integer(), shard.member("count").integer()};
            result.rowCount = shard.member("rows").integer();
            result.places = shard["places"].integers();
            require(result.places.size() == comparison.rows.size(), "places");
        }
        comparison.baseline = dumpIn(json.member("dumps")[0]);
        comparison.target = dumpIn(json.member("dumps")[1]);
        comparison.warnings = listOf(json["warnings"], problemIn);
        comparison.plainDifferences = listOf(json["plain_differences"], [](const Json& item) {
            return PlainDifference{item.member("name").text(), item["step"].maybe(&Json::integer), item["baseline"],
                                   item["target"], item["setting"].isTrue()};
        });
    } catch (const Json::Misfit& misfit) {
        throwDamaged(path, "row " + std::to_string(comparison.rows.size()),
                     "its '" + misfit.key + "' is missing or makes no sense");
    }
    return result;
}

} // namespace ts::results
