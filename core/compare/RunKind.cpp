#include "core/compare/RunKind.h"

#include "core/base/Text.h"

#include <algorithm>
#include <set>

namespace ts {
namespace {

/// What PyTorch, Flax, Keras and Paddle call a parameter, a buffer or an optimiser's state. Attention's `weights` and a
/// router's `topk_weight` are activations.
bool namesAParameter(std::string_view name) {
    static const std::set<std::string_view> lastParts{
        "weight",       "bias",        "kernel",  "scale",     "embedding", "gamma",        "beta",
        "w_0",          "b_0",         "qweight", "qzeros",    "scales",    "weight_scale", "weight_scale_inv",
        "running_mean", "running_var", "exp_avg", "exp_avg_sq"};
    name = name.substr(0, name.rfind(':'));
    return lastParts.contains(lastPart(name, "./")) || holdsAnyOf(name, {"/vars/"});
}

/// The first number that follows a separator, as in "layers.12.mlp" and "block_3". That of "fc1" counts no layer.
std::optional<Index> layerIn(std::string_view name) {
    constexpr std::string_view digits = "0123456789";
    name.remove_prefix(name.starts_with("rank") || name.starts_with("step") ? name.find('/') + 1 : 0);
    for (std::size_t at = name.find_first_of(digits); at != std::string::npos;) {
        const std::size_t end = name.find_first_not_of(digits, at);
        const std::string_view before = name.substr(0, at);
        if (before.empty() || holdsAnyOf(before.substr(at - 1), {".", "_", "-", "/", "["}) ||
            before.ends_with("layer") || before.ends_with("block"))
            return parseNumber<Index>(name.substr(at, end - at));
        at = name.find_first_of(digits, end);
    }
    return std::nullopt;
}

/// A decoder follows its encoder. What has no layer comes after all that have one, unless it is named as an input.
std::pair<int, Index> roughPlaceOf(std::string_view name) {
    if (const std::optional<Index> layer = layerIn(name))
        return {holdsAnyOf(name, {"decoder"}) ? 2 : 1, *layer};
    return {holdsAnyOf(name, {"emb", "input", "wte", "wpe", "pos", "conv", "stem", "mask"}) ? 0 : 3, 0};
}

} // namespace

std::string_view keyOf(RunKind kind) {
    constexpr std::array keys{"execution", "replay", "layers", "unordered", "checkpoint"};
    return keys[static_cast<std::size_t>(kind)];
}

bool isListedByName(std::string_view format) {
    return format == "safetensors" || format == "hdf5" || format == "folder" || format == "index" || format == "dcp";
}

RunKind kindOf(const std::vector<PairRow>& rows, const Dump& baseline, const Dump& leader) {
    if (baseline.isReplayed)
        return RunKind::Replay;
    Index pairs = 0;
    Index parameters = 0;
    for (const PairRow& row : rows) {
        pairs += row.pairedBy ? 1 : 0;
        parameters += row.pairedBy && namesAParameter(row.name) ? 1 : 0;
    }
    if (2 * parameters > pairs)
        return RunKind::Checkpoint;
    if (!isListedByName(leader.format))
        return RunKind::Execution;
    std::set<Index> layers;
    Index numbered = 0;
    for (const PairRow& row : rows) {
        if (const std::optional<Index> layer = row.pairedBy ? layerIn(row.name) : std::nullopt) {
            layers.insert(*layer);
            ++numbered;
        }
    }
    return layers.size() > 1 && 2 * numbered >= pairs ? RunKind::Layers : RunKind::Unordered;
}

void sortAsRun(std::vector<std::size_t>& indices, const std::vector<PairRow>& rows, RunKind kind) {
    if (kind == RunKind::Execution || kind == RunKind::Replay)
        return;
    // An error keeps its pattern only where it enters, so within a layer a row that has one comes first.
    using Key = std::tuple<std::pair<int, Index>, bool, bool, double, std::size_t>;
    std::vector<Key> keys;
    keys.reserve(indices.size());
    for (const std::size_t index : indices) {
        const PairRow& row = rows[index];
        const bool isBroken = !row.metrics || row.metrics->nonFiniteMismatch > 0;
        const bool hasLayers = kind == RunKind::Layers;
        keys.emplace_back(hasLayers ? roughPlaceOf(row.name) : std::pair(0, Index{0}), !isBroken,
                          hasLayers && row.hints.empty(), -row.diagnosedError(), index);
    }
    std::ranges::sort(keys);
    std::ranges::transform(keys, indices.begin(), [](const Key& key) { return std::get<4>(key); });
}

} // namespace ts
