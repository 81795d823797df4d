#pragma once

#include "core/base/Text.h"
#include "core/pairing/View.h"

#include <array>

namespace ts {

enum class PairedBy { Names, Map, Convention, Value, Template };

inline std::string_view keyOf(PairedBy how) {
    constexpr std::array keys{"name", "map", "convention", "value", "template"};
    return keys[static_cast<std::size_t>(how)];
}

/// A name of one dump, with a tensor that stands for it.
struct Candidate {
    /// Without its file's stem and PyTorch's wrappers.
    std::string name;
    /// Null if it is not to be paired at all.
    TensorPtr tensor;
    /// It has no partner yet.
    bool isFree = true;
    /// The relative error that its dtype explains.
    double noise = 0;
    bool isLogits = false;
};

/// What the names of one module in different layers have in common.
inline std::string withoutDigits(std::string name) {
    std::erase_if(name, isDigit);
    return name;
}

/// In the dump's order.
using Candidates = std::vector<Candidate>;

/// Two names that pair, by their indices. A fused or tied tensor is in several.
struct Match {
    std::size_t baseline = 0;
    std::size_t target = 0;
    PairedBy by = PairedBy::Names;
    View view;
    /// Between their samples, if those were taken.
    double distance = 0;

    /// What has at most one partner: a name of the baseline, or a part of it.
    using Place = std::pair<std::size_t, std::optional<View::Part>>;
    Place place() const { return {baseline, view.isOfBaseline ? view.part : std::nullopt}; }
    Place placeInTarget() const { return {target, view.isOfBaseline ? std::nullopt : view.part}; }
};

} // namespace ts
