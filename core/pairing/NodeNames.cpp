#include "core/pairing/NodeNames.h"

#include "core/pairing/Layouts.h"
#include "core/pairing/Sample.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace ts {
namespace {

using NodeIndex = std::unordered_map<std::string, std::size_t>;
using Nodes = std::vector<std::size_t>;

bool isOpen(const Candidate& candidate) {
    return candidate.isFree && candidate.tensor && !isInteger(candidate.tensor->type());
}

/// The names that llama.cpp may give to the output of a module of transformers.
std::vector<std::string> llamaCppNodesOf(const std::string& module) {
    static const re2::RE2 inLayer(R"((?:model\.)?layers\.(\d+)\.?(.*))");
    static const std::multimap<std::string_view, std::string_view> names{
        {"embed_tokens", "embd"},
        {"embed_tokens", "inp_embd"},
        {"norm", "result_norm"},
        {"", "l_out"},
        {"input_layernorm", "attn_norm"},
        {"self_attn.q_proj", "Qcur"},
        {"self_attn.k_proj", "Kcur"},
        {"self_attn.v_proj", "Vcur"},
        {"self_attn.o_proj", "attn_out"},
        {"post_attention_layernorm", "ffn_norm"},
        {"post_attention_layernorm", "attn_post_norm"},
        {"pre_feedforward_layernorm", "ffn_norm"},
        {"mlp.gate_proj", "ffn_gate"},
        {"mlp.up_proj", "ffn_up"},
        {"mlp.down_proj", "ffn_out"},
    };
    std::string layer;
    std::string part = module.substr(module.starts_with("model.") ? 6 : 0);
    re2::RE2::FullMatch(module, inLayer, &layer, &part);
    std::vector<std::string> nodes;
    for (auto [name, end] = names.equal_range(part); name != end; ++name)
        for (const char* repeat : {"", "#2"}) // a bias is added under the same name
            nodes.push_back(std::string(name->second) + (layer.empty() ? "" : "-" + layer) + repeat);
    return nodes;
}

/// PyTorch's TorchScript exporter names a node after the modules around it, and a module's output is its last node.
NodeIndex lastNodesOfScopes(const Candidates& nodes) {
    NodeIndex last;
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        const std::string& name = nodes[at].name; // its slashes have become dots
        if (!name.starts_with('.') || name.find("_output_") == std::string::npos)
            continue;
        // An output of the graph has lost its scope, and may be the true end of those before it.
        const bool mayGoOn = at + 1 < nodes.size() && !nodes[at + 1].name.starts_with('.');
        for (std::size_t end = name.rfind('.'); end > 0; end = name.rfind('.', end - 1))
            for (std::size_t start = 0, skipped = 0; start < end && skipped < 2;
                 start = name.find('.', start + 1), ++skipped)
                last[name.substr(start + 1, end - start - 1)] = mayGoOn ? nodes.size() : at;
    }
    std::erase_if(last, [&](const auto& scope) { return scope.second == nodes.size(); });
    return last;
}

/// The nodes of an engine that may hold the output of one of PyTorch's modules.
class NodeFinder {
public:
    explicit NodeFinder(const Candidates& nodes)
        : m_nodes(nodes), m_isLlamaCpp(std::ranges::any_of(nodes, isLlamaCppNode, &Candidate::name)),
          m_scopes(lastNodesOfScopes(nodes)) {
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            m_byName.emplace(nodes[at].name, at);
            if (isOpen(nodes[at]) && nodes[at].isLogits)
                m_logits.push_back(at);
        }
    }

    Nodes nodesOf(const Candidates& modules, std::size_t at) const {
        const std::string& module = modules[at].name;
        constexpr std::string_view ofModel = "output.";
        constexpr std::size_t mostLogits = 2; // a head, and the model's output
        Nodes found;
        std::vector<std::string> names = m_isLlamaCpp ? llamaCppNodesOf(module) : std::vector<std::string>();
        if (module.starts_with(ofModel))
            names.push_back(module.substr(ofModel.size()));
        for (const std::string& name : names)
            if (const auto node = m_byName.find(name); node != m_byName.end())
                found.push_back(node->second);
        // The exporter folds a batch norm into the convolution before it, whose node then holds the norm's output.
        const bool isNextFolded = at + 1 < modules.size() && !m_scopes.contains(modules[at + 1].name);
        if (const auto scope = m_scopes.find(module);
            scope != m_scopes.end() &&
            !(isNextFolded && m_nodes[scope->second].name.find(".Conv_") != std::string::npos))
            found.push_back(scope->second);
        return found.empty() && modules[at].isLogits && m_logits.size() <= mostLogits ? m_logits : found;
    }

private:
    const Candidates& m_nodes;
    bool m_isLlamaCpp;
    NodeIndex m_scopes;
    NodeIndex m_byName;
    Nodes m_logits;
};

/// A view or a later node is taken only if the values speak for it.
std::optional<Match> likeliestOf(const std::vector<Match>& possible, const Candidates& baseline,
                                 const Candidates& target) {
    std::optional<Match> best;
    for (const Match& match : possible) {
        if (!isOpen(baseline[match.baseline]) || !isOpen(target[match.target]))
            continue;
        const Tensor& x = *baseline[match.baseline].tensor;
        const Tensor& y = *target[match.target].tensor;
        if (const std::optional<View> plain = best ? std::nullopt : plainViewBetween(x.shape(), y.shape()))
            best = {match.baseline, match.target, match.by, *plain, distanceUnder(*plain, x, y)};
        if (!best)
            continue;
        if (best->distance < 0.3) // no wrong layout comes so near
            break;
        if (const std::vector<WeighedView> views = viewsBetween(x, y);
            !views.empty() && views.front().distance < 0.75 * std::min(best->distance, 1.2))
            best = {match.baseline, match.target, match.by, views.front().view, views.front().distance};
    }
    return best;
}

} // namespace

bool isLlamaCppNode(std::string_view name) {
    return name == "result_norm" || name.starts_with("attn_norm-") || name.starts_with("l_out-");
}

std::vector<Proposal> proposeByNodeNames(const Candidates& baseline, const Candidates& target,
                                         const std::vector<bool>& isBaselineSure) {
    std::map<std::pair<bool, std::string>, Proposal> byKind;
    for (const bool baselineHasModules : {true, false}) {
        const Candidates& modules = baselineHasModules ? baseline : target;
        const NodeFinder finder(baselineHasModules ? target : baseline);
        for (std::size_t module = 0; module < modules.size(); ++module) {
            std::vector<Match> possible;
            for (const std::size_t node : isOpen(modules[module]) ? finder.nodesOf(modules, module) : Nodes())
                possible.push_back(
                    {baselineHasModules ? module : node, baselineHasModules ? node : module, PairedBy::Convention});
            if (std::ranges::any_of(possible, [&](const Match& match) { return isBaselineSure[match.baseline]; }))
                continue;
            if (const std::optional<Match> match = likeliestOf(possible, baseline, target))
                byKind[{!baselineHasModules, withoutDigits(modules[module].name)}].matches.push_back(*match);
        }
    }
    std::vector<Proposal> proposals;
    proposals.reserve(byKind.size());
    for (auto& [_, proposal] : byKind)
        proposals.push_back(std::move(proposal));
    return proposals;
}

} // namespace ts
