#include "core/compare/TokenJson.h"

namespace ts {
namespace {

void writeChoices(JsonWriter& json, const Flip& flip) {
    json.field("baseline_token", flip.tokens[0]);
    json.field("target_token", flip.tokens[1]);
    json.field("baseline_text", flip.texts[0]);
    json.field("target_text", flip.texts[1]);
}

void writeFlip(JsonWriter& json, std::string_view key, const std::optional<Flip>& flip) {
    if (!flip)
        return json.field(key, {});
    json.key(key).object([&, &own = *flip] {
        json.key("at").array(own.at);
        writeChoices(json, own);
        json.field("margin", own.margin);
    });
}

Flip flipIn(const Json& json) {
    return {json["at"].integers(),
            {json.member("baseline_token").integer(), json.member("target_token").integer()},
            json["margin"].maybe(&Json::number).value_or(0),
            {json["baseline_text"].maybe(&Json::text), json["target_text"].maybe(&Json::text)}};
}

} // namespace

void writeLogits(JsonWriter& json, const LogitFigures* figures) {
    json.key("logits").objectIf(figures != nullptr, [&] {
        const bool hasAny = figures->tokens > 0;
        const auto figure = [&](std::string_view key, double value) { json.field(key, hasAny ? Cell(value) : Cell()); };
        json.field("tokens", figures->tokens);
        figure("top1_agreement", figures->top1Agreement);
        figure("top5_overlap", figures->top5Overlap);
        figure("kl_mean", figures->klMean);
        figure("kl_max", figures->klMax);
        json.key("kl_max_at").array(hasAny ? std::optional(figures->klMaxAt) : std::nullopt);
        writeFlip(json, "first_mismatch", figures->firstMismatch);
        writeFlip(json, "clear_mismatch", figures->clearFlip);
        figure("centred_rel_diff", figures->centredRelDiff);
    });
}

LogitFigures readLogits(const Json& json) {
    const auto figure = [&](std::string_view key) { return json[key].maybe(&Json::number).value_or(0); };
    const auto flip = [&](std::string_view key) {
        return json[key].isNull() ? std::nullopt : std::optional(flipIn(json[key]));
    };
    return {json.member("tokens").integer(),
            figure("top1_agreement"),
            figure("top5_overlap"),
            figure("kl_mean"),
            figure("kl_max"),
            json["kl_max_at"].integers(),
            flip("first_mismatch"),
            flip("clear_mismatch"),
            figure("centred_rel_diff")};
}

void writeFindings(JsonWriter& json, const PairingFindings& findings) {
    const Parting parting = findings.parting.value_or(Parting());
    json.key("parted_at").objectIf(findings.parting.has_value(), [&] {
        json.field("step", parting.step);
        writeChoices(json, parting.choice);
        json.field("choice", keyOf(parting.kind));
        json.field("margin", parting.kind == Parting::Kind::Unknown ? Cell() : Cell(parting.choice.margin));
        json.field("text", parting.text());
    });
    json.field("unpaired_from", findings.firstLost.empty() ? Cell() : Cell(findings.firstLost));
    json.field("run_kind", keyOf(findings.kind));
}

PairingFindings readFindings(const Json& json) {
    PairingFindings findings{.firstLost = json["unpaired_from"].spelling(),
                             .kind = json["run_kind"].asChoice(RunKind::Last).value_or(RunKind::Execution)};
    if (const Json& parting = json["parted_at"]; !parting.isNull())
        findings.parting = {parting.member("step").integer(), flipIn(parting),
                            parting.member("choice").choice(Parting::Kind::Unknown)};
    return findings;
}

} // namespace ts
