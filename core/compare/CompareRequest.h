#pragma once

#include "core/compare/Dequantising.h"
#include "core/compare/Pairing.h"
#include "core/options/Option.h"
#include "core/tokens/TokenTexts.h"

namespace ts {

struct CompareOptions;

/// How two dumps are to be compared: plain values that can be stored and asked again.
struct CompareRequest {
    /// The diagnosis decides which rows fail, and the threshold counts only if it is given.
    bool judgesByCause = false;
    std::optional<double> threshold;
    MeasureOptions measuring;
    std::vector<std::pair<std::string, std::string>> rules;
    std::optional<std::string> filter;
    std::optional<std::string> exclude;
    /// The name map's text, and the file that it came from, if any.
    std::string map;
    std::string mapText;
    std::int32_t stepOffset = 0;
    /// An unmatched tensor is a difference, and so is a plain value that differs.
    bool strict = false;
    /// REGEX=DIMS in the order given, each with its side if it has one. One that starts with "# " is a comment.
    std::vector<std::pair<std::string, std::optional<Side>>> dims;
    bool perRank = false;
    bool concatSteps = false;
    /// The name of the tensor that marks padding, or "auto" or "none".
    std::string padding = "none";
    /// The other analyses of tensors follow it too.
    Dequantising dequantising = Dequantising::Never;
    /// Pair by convention, value and template too.
    bool goesBeyondNames = false;
    bool adapts = false;
    bool keepsPositions = true;
    bool ignoresSettings = true;
    /// Logits are tensors like any other.
    bool plainLogits = true;
    std::optional<std::string> logits;
    /// The path of a tokenizer.json.
    std::optional<std::string> tokenizer;
    /// The path of a dump of the target's precision that is trusted.
    std::optional<std::string> knownGood;

    /// Compiles the expressions and rules. Throws an Error that names the bad option.
    CompareOptions options() const;
    /// Whether the two give the same rows and figures, and differ at most in how they judge them.
    bool measuresLike(const CompareRequest& other) const { return judgingLike(other) == other; }
    /// A copy with the other's judge, threshold, rules and strictness.
    CompareRequest judgingLike(const CompareRequest& other) const;

    /// The map, the tokenizer and the files of the known-good run, which it opens to list them.
    std::vector<std::string> files() const;

    void setMapText(const std::string& text);
    /// Puts a line in the map that pairs two names, or that keeps the baseline's from any partner.
    void pairByHand(const NameMap::Pair& pair);
    /// The dims as lines of REGEX=DIMS, each perhaps after "baseline:" or "target:".
    std::string dimsText() const;
    /// Throws an Error with the line.
    void setDimsText(const std::string& text);

    bool operator==(const CompareRequest&) const = default;
};

Options optionsOf(CompareRequest& request);

/// A request made ready for use.
struct CompareOptions {
    PairingOptions pairing;
    Criteria criteria;
    CompareRequest request;
    /// Null if the tokens' texts are not known or not needed. Planning sets it.
    std::shared_ptr<const TokenTexts> texts;
};

} // namespace ts
