#include "core/compare/CompareRequest.h"

#include "core/compare/Padding.h"
#include "core/options/Fields.h"
#include <filesystem>

namespace ts {
namespace {

constexpr std::string_view commentMark = "# ";

std::string dimsFlag(std::optional<Side> side) {
    return side ? "--" + std::string(keyOf(*side)) + "-dims" : "--dims";
}

Field mapFile(CompareRequest& request) {
    Field file = field::hidden(field::single(
        "FILE", [&request] { return Json(request.map); },
        [&request](const Json& json) { request.map = json.spelling(); }));
    file.take = [&request](const Words& words) {
        request.map = words.front();
        request.mapText = request.map.empty() ? "" : NameMap::fromFile(request.map).text();
    };
    return file;
}

Field mapLines(CompareRequest& request) {
    Field lines = field::single(
        "REGEX REPLACEMENT", [&request] { return Json(request.mapText); },
        [&request](const Json& json) { request.mapText = json.spelling(); });
    lines.editor = Field::Editor::Lines;
    lines.setText = std::bind_front(&CompareRequest::setMapText, &request);
    lines.arguments = [&request](const std::string&) {
        return request.map.empty() ? Words() : Words{"--map", std::filesystem::absolute(request.map)};
    };
    return lines;
}

Field paddingName(CompareRequest& request) {
    return field::single(
        "NAME", [&request] { return Json(request.padding); },
        [&request](const Json& json) { request.padding = json.spelling().empty() ? usualPadding : json.text(); });
}

/// A choice of three in the window, and a switch on the command line.
Field dequantisingChoice(Dequantising& choice) {
    Field field = field::choice(
        {"auto", "yes", "no"}, [&choice] { return static_cast<std::size_t>(choice); },
        [&choice](std::optional<std::size_t> index) { choice = static_cast<Dequantising>(index.value_or(0)); });
    field.wordCount = 0;
    field.take = [&choice](const Words& words) {
        choice = words.front() == "true" ? Dequantising::Always : Dequantising::Never;
    };
    field.arguments = [&choice](const std::string& flag) {
        return choice == Dequantising::Auto ? Words()
                                            : Words{choice == Dequantising::Always ? flag : "--no-dequantise"};
    };
    return field;
}

Field pairingChoice(bool& goesBeyondNames) {
    return field::choice(
        {"names", "auto"}, [&goesBeyondNames] { return goesBeyondNames ? 1 : 0; },
        [&goesBeyondNames](std::optional<std::size_t> index) { goesBeyondNames = index.value_or(1) == 1; });
}

Field judgeChoice(bool& judgesByCause) {
    return field::choice(
        {"threshold", "cause"}, [&judgesByCause] { return judgesByCause ? 1 : 0; },
        [&judgesByCause](std::optional<std::size_t> index) { judgesByCause = index == 1; });
}

/// On a command line it also means --pair names, unless --pair is given.
Field strictSwitch(CompareRequest& request) {
    Field field = field::toggle(request.strict);
    field.arguments = [&request, plain = field.arguments](const std::string& flag) {
        return request.strict && request.goesBeyondNames ? Words{flag, "--pair", "auto"} : plain(flag);
    };
    return field;
}

/// A workspace or a part may be opened from another folder.
Field absoluteFile(std::optional<std::string>& path, std::string valueName) {
    return field::single(
        std::move(valueName), [&path] { return Json(path); },
        [&path](const Json& json) {
            path =
                json.spelling().empty() ? std::nullopt : std::optional(std::filesystem::absolute(json.text()).string());
        });
}

/// The three flags add to one list, as the first rule that matches wins. That of both sides stands for the list.
Field dimsList(CompareRequest& request, std::optional<Side> side) {
    Field list{.editor = side ? Field::Editor::None : Field::Editor::Lines, .valueName = "REGEX=DIMS", .isList = true};
    list.prompt = "REGEX=DIMS, one on each line; start it with baseline: or target: for one side";
    list.get = [&request] {
        Json items = Json::list();
        for (const auto& [rule, own] : request.dims)
            items.append(Json::list({rule, own ? Json(keyOf(*own)) : Json()}));
        return items;
    };
    list.set = [&request](const Json& json) {
        request.dims.clear();
        for (const Json& item : json.items())
            request.dims.emplace_back(item[0].text(),
                                      item[1].isNull() ? std::nullopt : std::optional(item[1].choice(Side::Target)));
    };
    list.text = [&request] { return request.dimsText(); };
    list.setText = std::bind_front(&CompareRequest::setDimsText, &request);
    list.take = [&request, side](const Words& words) { request.dims.emplace_back(words.front(), side); };
    list.arguments = [&request](const std::string&) {
        Words words;
        for (const auto& [rule, own] : request.dims)
            if (!rule.starts_with(commentMark))
                words.insert(words.end(), {dimsFlag(own), rule});
        return words;
    };
    return list;
}

} // namespace

Options optionsOf(CompareRequest& request) {
    using namespace field;
    return {
        {"--judge", "judge", "Judge by", judgeChoice(request.judgesByCause),
         "cause fails the rows that introduce or inherit an error, and is the default in the window and in report; "
         "threshold, the default of compare, fails those whose rel_diff is too large"},
        {"--known-good", "known_good", "Known-good run", absoluteFile(request.knownGood, "DUMP"),
         "A sound run of the target's precision: an error that is like its error is rounding"},
        {"--threshold", "threshold", "Threshold on rel_diff", fromZero(request.threshold, "X"),
         "The largest rel_diff that passes (default 1e-3, and none when judging by cause)"},
        {"--rtol", "rtol", "Relative tolerance", fromZero(request.measuring.rtol, "X"),
         "Fail a pair if any |target - baseline| > atol + rtol * |baseline|"},
        {"--atol", "atol", "Absolute tolerance", fromZero(request.measuring.atol, "X"),
         "The atol of that test; of the two, one that is not given keeps its dtype's default"},
        {"--per-token", "per_token", "Error of each token", toggle(request.measuring.perToken),
         "Also measure rel_diff for each token"},
        {"--rule", "rules", "Rules", pairs(request.rules, "REGEX RULE"),
         "Judge matching names by a rule, such as 'rel <= 0.0085 or max_abs <= 1e-3'"},
        {"--filter", "filter", "Only these names", text(request.filter, "REGEX"),
         "Keep only the rows whose name matches"},
        {"--exclude", "exclude", "Not these names", text(request.exclude, "REGEX"), "Drop the rows whose name matches"},
        {"--map", "map", "", mapFile(request),
         "Rename the baseline's tensors by lines of REGEX => REPLACEMENT, or pair them as --save-map writes"},
        {"", "map_text", "Name map", mapLines(request),
         "Rename the baseline's tensors by lines of REGEX => REPLACEMENT, or pair them as --save-map writes"},
        {"--step-offset", "step_offset", "Step offset", number(request.stepOffset, "N", "a whole number"),
         "Pair target step n with baseline step n + N", "0"},
        {"--strict", "strict", "Strict", strictSwitch(request),
         "Count an unmatched tensor, or a plain value that differs, as a difference"},
        {"--pair", "pair", "Pair", pairingChoice(request.goesBeyondNames),
         "auto pairs by convention, value and template what the names leave over; names stops at those, as --strict "
         "does unless this is given",
         "auto"},
        {"--adapt", "adapt", "Adapt layouts", toggle(request.adapts),
         "Transpose, reshape or crop a pair of equal names, or change its RoPE layout, where the values confirm it"},
        {"--dims", "dims", "Dims", dimsList(request, {}),
         "Name the dimensions of matching tensors and say how ranks share them: 'q=t h[tp]'"},
        {"--baseline-dims", "", "", dimsList(request, Side::Baseline), "The same for the baseline alone"},
        {"--target-dims", "", "", dimsList(request, Side::Target), "The same for the target alone"},
        {"--per-rank", "per_rank", "Rank by rank", toggle(request.perRank), "Compare rank by rank, and join nothing"},
        {"--concat-steps", "concat_steps", "Join steps", toggle(request.concatSteps),
         "Join each tensor's steps along its tokens"},
        {"--keep-masks", "keep_masks", "Keep masks", toggle(request.measuring.keepsMasks),
         "Count mask values such as -1e9 in the figures, as any others", "false"},
        {"--padding", "padding", "Padding", paddingName(request),
         "The tensor of 0 and 1 that marks padded tokens: auto, the default, takes one whose name ends in "
         "attention_mask, and none leaves nothing out",
         std::string(usualPadding)},
        {"--keep-positions", "keep_positions", "Keep positions", toggle(request.keepsPositions),
         "Take no notice of input_ids, and join steps that have no dims along their first axis", "false"},
        {"--logits", "logits", "Further logits", text(request.logits, "REGEX"),
         "Also treat the matching names as logits, besides logits, lm_head and result_output"},
        {"--plain-logits", "plain_logits", "Plain logits", toggle(request.plainLogits),
         "Judge logits as any other tensor, and not as distributions", "false"},
        {"--tokenizer", "tokenizer", "Tokenizer", absoluteFile(request.tokenizer, "FILE"),
         "Show tokens as text, from a tokenizer.json"},
        {"--ignore-settings", "ignore_settings", "Ignore settings", toggle(request.ignoresSettings),
         "Do not compare the model's settings in GGUF metadata and config.json", "false"},
        {"--dequantise", "dequantise", "Dequantise", dequantisingChoice(request.dequantising),
         "Show a quantised weight as its values, or else as its stored parts. Left to themselves, compare and report "
         "dequantise unless both sides store it alike, and the other commands do not",
         "auto", "--dequantize,!--no-dequantise,!--no-dequantize"},
    };
}

CompareOptions CompareRequest::options() const {
    CompareOptions result{.pairing = {.stepOffset = stepOffset,
                                      .perRank = perRank,
                                      .concatenatesSteps = concatSteps,
                                      .padding = padding,
                                      .goesBeyondNames = goesBeyondNames,
                                      .adapts = adapts,
                                      .keepsPositions = keepsPositions,
                                      .findsLogits = !plainLogits},
                          .request = *this};
    if (!map.empty() || !mapText.empty())
        result.pairing.map = NameMap(mapText, map.empty() ? "the name map" : map);
    if (filter)
        result.pairing.filter.emplace(*filter, "--filter");
    if (logits)
        result.pairing.logits.emplace(*logits, "--logits");
    if (exclude)
        result.pairing.exclude.emplace(*exclude, "--exclude");
    for (const auto& [text, side] : dims)
        if (!text.starts_with(commentMark))
            result.pairing.dims.push_back(DimsRule::parse(text, side, dimsFlag(side)));
    result.criteria.everyElementClose = measuring.rtol || measuring.atol;
    result.criteria.isByCause = judgesByCause;
    if (threshold || judgesByCause || result.criteria.everyElementClose)
        result.criteria.threshold = threshold;
    for (const auto& [names, condition] : rules)
        result.criteria.rules.emplace_back(names, condition);
    return result;
}

CompareRequest CompareRequest::judgingLike(const CompareRequest& other) const {
    CompareRequest copy = *this;
    copy.judgesByCause = other.judgesByCause;
    copy.threshold = other.threshold;
    copy.rules = other.rules;
    copy.strict = other.strict;
    return copy;
}

std::vector<std::string> CompareRequest::files() const {
    Words named{map, tokenizer.value_or(""), knownGood.value_or("")};
    if (!knownGood)
        return named;
    try {
        const auto dump = openDump(*knownGood);
        named.insert(named.end(), dump->files.begin(), dump->files.end());
        return named;
    } catch (const Error&) { // the comparison reports it
        return named;
    }
}

void CompareRequest::setMapText(const std::string& text) {
    if (text != mapText)
        map.clear();
    mapText = text;
}

void CompareRequest::pairByHand(const NameMap::Pair& pair) {
    setMapText(options().pairing.map.textWith(pair));
}

std::string CompareRequest::dimsText() const {
    Words lines;
    for (const auto& [rule, side] : dims)
        lines.push_back((side ? std::string(keyOf(*side)) + ": " : "") + rule);
    return join(lines, "\n");
}

void CompareRequest::setDimsText(const std::string& text) {
    decltype(dims) parsed;
    int number = 0;
    for (std::string_view line : split(text, "\n")) {
        ++number;
        line = trimmed(line);
        if (line.starts_with('#')) {
            parsed.emplace_back(std::string(commentMark).append(trimmed(line.substr(1))), std::nullopt);
        } else if (!line.empty()) {
            std::optional<Side> side;
            for (const Side each : {Side::Baseline, Side::Target})
                side = line.starts_with(std::string(keyOf(each)) + ":") ? each : side;
            parsed.emplace_back(side ? trimmed(line.substr(line.find(':') + 1)) : line, side);
            DimsRule::parse(parsed.back().first, side, "the dims, line " + std::to_string(number));
        }
    }
    dims = std::move(parsed);
}

} // namespace ts
