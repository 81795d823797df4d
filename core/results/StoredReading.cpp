#include "core/results/Json.h"
#include "core/results/Stored.h"

#include <algorithm>

namespace ts::results {
namespace {

Problem problemIn(const Json& json) {
    return {json.at(0).text(), json.at(1).text(), json.at(2).text(), json.at(3).text()};
}

template <class Read> auto listOf(const Json& json, Read read) {
    std::vector<std::invoke_result_t<Read, const Json&>> list;
    list.reserve(json.items().size());
    for (const Json& item : json.items())
        list.push_back(std::invoke(read, item));
    return list;
}

void require(bool holds, std::string_view key) {
    if (!holds)
        throw Json::Misfit{key};
}

CompareRequest requestIn(const Json& json) {
    return {json["baseline"].text(),
            json["target"].text(),
            json["dtype"].text(),
            json["shape"].text(),
            json["threshold"].maybe(&Json::number),
            {json["rtol"].maybe(&Json::number), json["atol"].maybe(&Json::number), json["per_token"].truth()},
            listOf(json["rules"], [](const Json& rule) { return std::pair(rule.at(0).text(), rule.at(1).text()); }),
            json["filter"].maybe(&Json::text),
            json["exclude"].maybe(&Json::text),
            json["map"].text(),
            json["map_text"].text(),
            static_cast<std::int32_t>(json["step_offset"].integer()),
            json["strict"].truth(),
            listOf(json["dims"],
                   [](const Json& rule) {
                       return std::pair(rule.at(0).text(), rule.at(1).isNull()
                                                               ? std::nullopt
                                                               : std::optional(rule.at(1).choice(Side::Target)));
                   }),
            json["per_rank"].truth(),
            json["concat_steps"].truth()};
}

Coordinate coordinateIn(const Json& json, const Shape& shape) {
    Coordinate coordinate = json.integers();
    require(std::ranges::equal(coordinate, shape, [](Index at, Index length) { return at >= 0 && at < length; }),
            json.key());
    return coordinate;
}

std::shared_ptr<const Metrics> metricsIn(const Json& json, const Shape& shape) {
    Metrics metrics{json["exact"].truth(),
                    json["baseline_nan"].integer(),
                    json["baseline_inf"].integer(),
                    json["target_nan"].integer(),
                    json["target_inf"].integer(),
                    json["nonfinite_equal"].integer(),
                    json["nonfinite_mismatch"].integer(),
                    listOf(json["nonfinite_coords"], [&](const Json& item) { return coordinateIn(item, shape); }),
                    json["compared"].integer(),
                    json["mismatched"].integer(),
                    findDType(&DTypeInfo::name, json["ulp_dtype"].maybe(&Json::text).value_or("?"))};
    require((metrics.nonFiniteMismatch > 0) != metrics.nonFiniteCoordinates.empty(), "nonfinite_coords");
    const auto value = [&](std::string_view key) {
        return metrics.exact ? json[key].exactInteger() : json[key].number();
    };
    if (!json["rel_diff"].isNull()) {
        Differences& finite = metrics.finite.emplace(Differences{json["rel_diff"].number(),
                                                                 value("max_abs_diff"),
                                                                 json["mean_abs_diff"].number(),
                                                                 json["rmse"].number(),
                                                                 coordinateIn(json["max_diff_coord"], shape),
                                                                 value("baseline_at_max"),
                                                                 value("target_at_max"),
                                                                 {},
                                                                 json["cosine"].number(),
                                                                 json["sqnr_db"].number()});
        for (std::size_t i = 0; i < finite.percentiles.size(); ++i)
            finite.percentiles[i] = json["abs_diff_percentiles"].at(i).number();
        if (const std::optional<Wide> ulps = json["max_ulp"].maybe(&Json::exactInteger); ulps >= 0 && ulps < 0x1p64L)
            finite.maxUlp = static_cast<std::uint64_t>(*ulps);
    }
    if (!json["per_token_rel_diff"].isNull())
        metrics.perToken =
            listOf(json["per_token_rel_diff"], [](const Json& token) { return token.maybe(&Json::number); });
    metrics.suspects = json["suspects"].maybe(&Json::integer);
    return std::make_shared<const Metrics>(std::move(metrics));
}

Hint hintIn(const Json& json, const Json& places, const Shape& shape) {
    using Type = traces::Token::Type;
    Hint hint{json["kind"].text(), json["text"].text()};
    for (const Json& field : json.items())
        if (field.key() != "kind" && field.key() != "text")
            hint.fields.emplace_back(field.key(), field.type() == Type::Compound ? Hint::Value(field.integers())
                                                  : field.type() == Type::Word   ? Hint::Value(field.truth())
                                                  : field.type() == Type::String ? Cell(field.text())
                                                                                 : Cell(field.maybe(&Json::number)));
    for (const Json& place : places.items()) {
        const Box& box = hint.places.emplace_back(Box{coordinateIn(place.at(0), shape), place.at(1).integers()});
        require(box.extent.size() == shape.size(), "hint_places");
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            require(box.extent[axis] > 0 && box.extent[axis] <= shape[axis] - box.start[axis], "hint_places");
    }
    if (hint.kind == "slices")
        require(json.at(2).key() == "axis" && json["axis"].integer() >= 0 &&
                    json["axis"].integer() < std::ssize(shape) && !hint.places.empty(),
                "axis");
    return hint;
}

PairRow rowIn(const Json& json) {
    const auto tensor = [&](std::string_view shape, std::string_view dtype) {
        require(checkedCount(json[shape].integers()).has_value(), shape);
        return json[shape].isNull() ? nullptr : standIn(json[shape].integers(), json[dtype].text());
    };
    PairRow row{json["name"].text(),
                json["target_name"].maybe(&Json::text),
                json["step"].maybe(&Json::integer),
                json["rank"].maybe(&Json::integer),
                tensor("aligned_baseline_shape", "baseline_dtype"),
                tensor("shape", "target_dtype"),
                json["status"].choice(Status::Passed),
                listOf(json["reasons"], [](const Json& reason) { return reason.choice(Reason::Tolerance); })};
    const Shape shape = json["shape"].integers();
    if (!json["compared"].isNull())
        row.metrics = metricsIn(json, shape);
    if (!json["problem"].isNull())
        row.problem = std::make_shared<const Problem>(problemIn(json["problem"]));
    if (row.baseline && row.target)
        row.alignment = std::make_shared<const Alignment>(
            Alignment{{json["baseline_shape"].integers(), json["target_shape"].integers()}});
    row.replicaMismatches = listOf(json["replica_mismatches"], [](const Json& replica) {
        return ReplicaMismatch{replica["side"].choice(Side::Target), replica["rank"].integer(),
                               replica["max_abs_diff"].maybe(&Json::number)};
    });
    for (const Json& hint : json["hints"].items())
        row.hints.push_back(hintIn(hint, json["hint_places"].at(row.hints.size()), shape));
    if (!json["cause"].isNull())
        row.cause = json["cause"].choice(Cause::None);
    row.roundingLimit = json["rounding_limit"].number();
    row.examinedAt = json["examined_at"].maybe(&Json::number);
    row.errorBefore = json["error_before"].number();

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
    return std::make_shared<const Dump>(Dump{.path = json["path"].text(),
                                             .format = json["format"].text(),
                                             .warnings = listOf(json["warnings"], problemIn),
                                             .bytes = static_cast<std::uint64_t>(json["bytes"].integer())});
}

} // namespace

SavedResult parseResult(std::string text, const std::string& path) {
    const std::size_t size = text.size();
    text.append(traces::JsonCursor::padding, '\0');
    traces::JsonCursor cursor(std::string_view(text).substr(0, size));
    SavedResult result;
    Comparison& comparison = result.comparison;
    try {
        cursor.members([&](std::string_view key) {
            if (key == "pairs")
                return cursor.items([&] { comparison.rows.push_back(rowIn(Json(cursor))); });
            const Json value(cursor, key);
            if (key == "request") {
                result.request = requestIn(value);
            } else if (key == "folder" || key == "fingerprint") {
                (key == "folder" ? result.folder : result.fingerprint) = value.text();
            } else if (key == "shard" && !value.isNull()) {
                result.shard = {value["index"].integer(), value["count"].integer()};
                result.rowCount = value["rows"].integer();
                result.places = value["places"].integers();
            } else if (key == "dumps") {
                comparison.baseline = dumpIn(value.at(0));
                comparison.target = dumpIn(value.at(1));
            } else if (key == "warnings") {
                comparison.warnings = listOf(value, problemIn);
            }
        });
        require(comparison.target != nullptr, "dumps");
        require(!result.shard || result.places.size() == comparison.rows.size(), "places");
    } catch (const Json::Misfit& misfit) {
        throwDamaged(path, "row " + std::to_string(comparison.rows.size()),
                     "its '" + std::string(misfit.key) + "' is missing or makes no sense");
    } catch (const traces::JsonCursor::Fault&) {
        throwDamaged(path, "byte " + std::to_string(cursor.position()) + " of /comparison", "it is no JSON");
    }
    comparison.options = result.request.options();
    return result;
}

} // namespace ts::results
