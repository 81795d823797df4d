#include "core/pairing/Conventions.h"

#include "core/base/Text.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <unordered_map>

namespace ts {
namespace {

/// Those whose q and k llama.cpp's converter interleaves.
constexpr std::string_view interleavingArchitectures =
    "llama arcee arctic baichuan deci deepseek granite granitemoe internlm2 minicpm mistral3 olmo smollm3 xverse";
/// Those that have the usual names and keep their weights as they are, or add 1 to those of their norms.
constexpr std::string_view plainArchitectures = "qwen2 qwen2moe qwen3 qwen3moe phi3 olmo2 olmoe command-r";
constexpr std::string_view offsetArchitectures = "gemma gemma2 gemma3";

/// Only the names that occur once.
class UniqueNames {
public:
    explicit UniqueNames(const Candidates& candidates) {
        for (std::size_t at = 0; at < candidates.size(); ++at)
            if (const auto [known, isNew] = m_places.emplace(candidates[at].name, at); !isNew || !candidates[at].tensor)
                known->second.reset();
    }

    std::optional<std::size_t> operator[](const std::string& name) const {
        const auto found = m_places.find(name);
        return found == m_places.end() ? std::nullopt : found->second;
    }
    bool has(const std::string& name) const { return m_places.contains(name); }

private:
    std::unordered_map<std::string_view, std::optional<std::size_t>> m_places;
};

/// The rows of a weight and the last axis of anything else.
std::vector<Match> partsOfFused(const Candidates& fused, std::size_t whole, const Candidates& separate,
                                const std::vector<std::size_t>& parts, bool isOfBaseline) {
    const Shape& shape = fused[whole].tensor->shape();
    const bool isOfRows = shape.size() == 1 || fused[whole].name.find("_proj.weight") != std::string::npos;
    std::vector<Match> matches;
    Index first = 0;
    for (const std::size_t part : parts) {
        const Shape& own = separate[part].tensor->shape();
        const Index length = own.empty() ? 1 : isOfRows ? own.front() : own.back();
        matches.push_back(
            {isOfBaseline ? whole : part,
             isOfBaseline ? part : whole,
             PairedBy::Convention,
             {.isOfBaseline = isOfBaseline, .part = {{isOfRows ? 0 : View::Part::lastAxis, first, length}}}});
        first += length;
    }
    if (shape.empty() || first != (isOfRows ? shape.front() : shape.back()))
        for (Match& match : matches) // their shapes then differ
            match.view = {};
    return matches;
}

} // namespace

GgufConvention::GgufConvention(const Dump& baseline, const Dump& target) {
    const PlainValue* ofBaseline = baseline.setting("general.architecture");
    const PlainValue* ofTarget = target.setting("general.architecture");
    if ((ofBaseline == nullptr) == (ofTarget == nullptr))
        return;
    m_isBaseline = ofBaseline != nullptr;
    const std::string architecture = (m_isBaseline ? ofBaseline : ofTarget)->json().spelling();
    for (const std::string_view known : {interleavingArchitectures, plainArchitectures, offsetArchitectures})
        m_architecture = isAmong(architecture, known) ? architecture : m_architecture;
    const auto count = [&](const char* key, Index otherwise) {
        const PlainValue* value = (m_isBaseline ? baseline : target).setting(architecture + key);
        return value ? value->json().asInteger().value_or(0) : otherwise;
    };
    m_heads = count(".attention.head_count", 0);
    m_keyHeads = count(".attention.head_count_kv", m_heads);
}

std::optional<std::string> GgufConvention::nameInFile(const std::string& checkpointName) const {
    static const re2::RE2 parts(R"((?:model\.|language_model\.){0,2}(?:layers\.(\d+)\.)?(.+)\.(weight|bias))");
    static const std::map<std::string_view, std::string_view> outside{
        {"embed_tokens", "token_embd"}, {"norm", "output_norm"}, {"lm_head", "output"}};
    static const std::map<std::string_view, std::string_view> inside{
        {"input_layernorm", "attn_norm"},
        {"self_attn.q_proj", "attn_q"},
        {"self_attn.k_proj", "attn_k"},
        {"self_attn.v_proj", "attn_v"},
        {"self_attn.qkv_proj", "attn_qkv"},
        {"self_attn.o_proj", "attn_output"},
        {"self_attn.q_norm", "attn_q_norm"},
        {"self_attn.k_norm", "attn_k_norm"},
        {"post_attention_layernorm", "ffn_norm"},
        {"pre_feedforward_layernorm", "ffn_norm"},
        {"post_feedforward_layernorm", "post_ffw_norm"},
        {"mlp.gate", "ffn_gate_inp"},
        {"block_sparse_moe.gate", "ffn_gate_inp"},
        {"mlp.gate_proj", "ffn_gate"},
        {"mlp.up_proj", "ffn_up"},
        {"mlp.gate_up_proj", "ffn_up"},
        {"mlp.down_proj", "ffn_down"},
    };
    std::string layer;
    std::string module;
    std::string kind;
    if (!re2::RE2::FullMatch(checkpointName, parts, &layer, &module, &kind))
        return std::nullopt;
    const auto& names = layer.empty() ? outside : inside;
    const auto found = names.find(module);
    if (found == names.end() || (module == "mlp.gate_up_proj" && m_architecture != "phi3"))
        return std::nullopt;
    const bool followsAttention =
        module == "post_attention_layernorm" && isAmong(m_architecture, "gemma2 gemma3 olmo2");
    return (layer.empty() ? "" : "blk." + layer + ".") +
           std::string(followsAttention ? "post_attention_norm" : found->second) + "." + kind;
}

View GgufConvention::viewOf(const Candidate& baseline, const Candidate& target) const {
    const Candidate& stored = m_isBaseline ? baseline : target;
    const std::optional<std::string> name = nameInFile((m_isBaseline ? target : baseline).name);
    if (!applies() || !name || !stored.name.ends_with(name->substr(name->rfind('.', name->rfind('.') - 1) + 1)) ||
        !stored.tensor || stored.tensor->shape().empty())
        return {};
    if (isAmong(m_architecture, offsetArchitectures) && name->ends_with("norm.weight"))
        return {.isOfBaseline = m_isBaseline, .isLessOne = true};
    const Index heads = name->find(".attn_q.") != std::string::npos   ? m_heads
                        : name->find(".attn_k.") != std::string::npos ? m_keyHeads
                                                                      : 0;
    if (heads < 1 || !isAmong(m_architecture, interleavingArchitectures))
        return {};
    return {.isOfBaseline = m_isBaseline, .rope = {{true, stored.tensor->shape().front() / heads, true}}};
}

std::vector<Match> GgufConvention::matches(const Candidates& baseline, const Candidates& target) const {
    if (!applies())
        return {};
    const std::string embedding = "token_embd.weight";
    const std::string output = "output.weight";
    const Candidates& checkpoint = m_isBaseline ? target : baseline;
    const Candidates& file = m_isBaseline ? baseline : target;
    const UniqueNames stored(file);
    std::vector<Match> found;
    const auto add = [&](std::size_t weight, std::size_t inFile) {
        Match& match = found.emplace_back(
            Match{m_isBaseline ? inFile : weight, m_isBaseline ? weight : inFile, PairedBy::Convention});
        match.view = viewOf(baseline[match.baseline], target[match.target]);
    };
    std::map<std::string, std::size_t> weights;
    for (std::size_t at = 0; at < checkpoint.size(); ++at) {
        const std::optional<std::string> name = checkpoint[at].tensor ? nameInFile(checkpoint[at].name) : std::nullopt;
        if (!name || !weights.emplace(*name, at).second || !checkpoint[at].isFree)
            continue;
        if (*name == output && !stored.has(output) && stored[embedding])
            add(at, *stored[embedding]);
        else if (stored[*name] && file[*stored[*name]].isFree)
            add(at, *stored[*name]);
    }
    if (weights.contains(embedding) && !weights.contains(output) && stored[output] && file[*stored[output]].isFree)
        add(weights[embedding], *stored[output]);
    return found;
}

std::vector<Match> matchFusedParts(const Candidates& baseline, const Candidates& target) {
    static const std::map<std::string_view, std::vector<std::string_view>> fusions{
        {"qkv_proj", {"q_proj", "k_proj", "v_proj"}}, {"gate_up_proj", {"gate_proj", "up_proj"}}};
    std::vector<Match> found;
    for (const bool isOfBaseline : {false, true}) {
        const Candidates& fused = isOfBaseline ? baseline : target;
        const Candidates& separate = isOfBaseline ? target : baseline;
        const UniqueNames names(separate);
        for (std::size_t whole = 0; whole < fused.size(); ++whole) {
            for (const auto& [word, partWords] : fusions) {
                const std::size_t at = fused[whole].name.rfind(word);
                if (at == std::string::npos || !fused[whole].isFree || !fused[whole].tensor ||
                    fused[whole].name.find(".input", at) != std::string::npos) // all the parts have the same input
                    continue;
                std::vector<std::size_t> parts;
                for (const std::string_view partWord : partWords)
                    if (const auto part = names[std::string(fused[whole].name).replace(at, word.size(), partWord)];
                        part && separate[*part].isFree)
                        parts.push_back(*part);
                if (parts.size() == partWords.size())
                    std::ranges::move(partsOfFused(fused, whole, separate, parts, isOfBaseline),
                                      std::back_inserter(found));
            }
        }
    }
    return found;
}

} // namespace ts
