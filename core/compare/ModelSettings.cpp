#include "core/compare/ModelSettings.h"

#include "core/base/Text.h"

#include <algorithm>

namespace ts {
namespace {

/// One setting: its key in GGUF after the architecture's name, and those that a config.json may have.
struct Meaning {
    std::string_view gguf;
    std::string_view config;
};

constexpr Meaning scalingType{"rope.scaling.type",
                              "rope_parameters.rope_type rope_scaling.rope_type rope_scaling.type"};
constexpr std::array<Meaning, 15> meanings{{
    {"rope.freq_base", "rope_parameters.rope_theta rope_theta rotary_emb_base"},
    scalingType,
    {"rope.scaling.factor", "rope_parameters.factor rope_scaling.factor"},
    {"rope.scaling.original_context_length",
     "rope_parameters.original_max_position_embeddings rope_scaling.original_max_position_embeddings"},
    {"attention.layer_norm_rms_epsilon", "rms_norm_eps"},
    {"attention.layer_norm_epsilon", "layer_norm_eps layer_norm_epsilon"},
    {"block_count", "num_hidden_layers n_layer"},
    {"attention.head_count", "num_attention_heads n_head"},
    {"attention.head_count_kv", "num_key_value_heads"},
    {"attention.key_length", "head_dim"},
    {"embedding_length", "hidden_size n_embd"},
    {"feed_forward_length", "intermediate_size"},
    {"vocab_size", "vocab_size"},
    {"expert_count", "num_local_experts num_experts n_routed_experts"},
    {"expert_used_count", "num_experts_per_tok"},
}};

class ModelSettings {
public:
    explicit ModelSettings(const Dump& dump) : m_dump(dump) {
        if (const PlainValue* architecture = dump.setting("general.architecture"))
            m_architecture = architecture->json().spelling();
    }

    bool isEmpty() const { return std::ranges::none_of(m_dump.plain, &PlainEntry::isSetting); }
    bool isGguf() const { return !m_architecture.empty(); }

    /// Where it is, or would be.
    std::string keyOf(const Meaning& meaning) const {
        if (isGguf())
            return m_architecture + "." + std::string(meaning.gguf);
        for (const std::string prefix : {"text_config.", ""})
            for (const std::string_view key : split(meaning.config, " "))
                if (m_dump.setting(prefix + std::string(key)))
                    return prefix + std::string(key);
        return std::string(split(meaning.config, " ").front());
    }

    /// Numbers are in f32, as GGUF has them.
    std::optional<PlainValue> valueOf(const Meaning& meaning) const {
        const PlainValue* value = m_dump.setting(keyOf(meaning));
        // With latent attention, llama.cpp describes its cache and not the model's heads.
        const bool isOfCache =
            m_architecture == "deepseek2" && (meaning.gguf.ends_with("_kv") || meaning.gguf.ends_with("key_length"));
        if (meaning.gguf == scalingType.gguf) {
            const std::string type = value ? value->json().spelling() : "";
            return PlainValue{{type.empty() || type == "default" ? "none" : type}};
        }
        if (!value || value->isList || isOfCache)
            return std::nullopt;
        const double* number = std::get_if<double>(&value->items.front());
        return number ? PlainValue{{static_cast<float>(*number)}} : *value;
    }

private:
    const Dump& m_dump;
    std::string m_architecture;
};

/// GGUF holds the scalings of Llama 3 and LongRoPE as tensors, and names none.
bool isScalingInTensors(const Json& type) {
    return type.spelling() != "none" && type.spelling() != "linear" && type.spelling() != "yarn";
}

} // namespace

std::vector<PlainDifference> settingDifferences(const Dump& baseline, const Dump& target,
                                                const PairingOptions& options) {
    const ModelSettings xs(baseline);
    const ModelSettings ys(target);
    std::vector<PlainDifference> found;
    if (xs.isEmpty() || ys.isEmpty())
        return found;
    for (const Meaning& meaning : meanings) {
        const std::optional<PlainValue> x = xs.valueOf(meaning);
        const std::optional<PlainValue> y = ys.valueOf(meaning);
        if (!x || !y || x->agreesWith(*y) || !options.keeps(xs.keyOf(meaning)))
            continue;
        if (meaning.gguf != scalingType.gguf || xs.isGguf() == ys.isGguf() ||
            !isScalingInTensors((xs.isGguf() ? *y : *x).json()))
            found.push_back({xs.keyOf(meaning), std::nullopt, x->json(), y->json(), true});
    }
    return found;
}

} // namespace ts
