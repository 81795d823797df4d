#include "core/anatomy/Anatomy.h"

#include "core/base/Text.h"

namespace ts {

namespace {

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
    return holdsAnyOf(lowerCase(name), words);
}

bool isAttentionWeights(const PairRow& row, const Shape& shape) {
    return shape.size() == 4 && shape[1] > 1 && shape[2] == shape[3] && mentions(row.name, {"attn", "attention"});
}

std::optional<Index> settingOf(const Dump& dump, std::initializer_list<std::string_view> endings) {
    for (const PlainEntry& entry : dump.plain)
        for (const std::string_view ending : endings)
            if (entry.isSetting &&
                (entry.shortName() == ending || (ending.starts_with('.') && entry.name.ends_with(ending))))
                if (const std::optional<Index> value = entry.value.json().asInteger(); value > 0)
                    return value;
    return std::nullopt;
}

std::optional<Index> headSizeOf(const std::vector<PairRow>& rows, const std::array<DumpPtr, 2>& dumps) {
    for (const DumpPtr& dump : dumps) {
        if (!dump)
            continue;
        if (dump->headSize > 0)
            return dump->headSize;
        if (const std::optional<Index> size = settingOf(*dump, {"head_dim", ".attention.key_length"}))
            return size;
        const std::optional<Index> width = settingOf(*dump, {"hidden_size", "n_embd", ".embedding_length"});
        const std::optional<Index> count = settingOf(*dump, {"num_attention_heads", "n_head", ".attention.head_count"});
        if (width && count && *width % *count == 0)
            return *width / *count;
    }
    const auto weights =
        std::ranges::find_if(rows, [](const PairRow& row) { return isAttentionWeights(row, shapeOfRow(row)); });
    if (weights == rows.end())
        return std::nullopt;
    const Index count = shapeOfRow(*weights)[1];
    // The queries have one head for each; failing them, so has what the attention gives.
    for (const bool ofQueries : {true, false})
        for (const PairRow& row : std::span(rows.begin(), weights))
            if (const Shape shape = shapeOfRow(row);
                shape.size() == 3 && shape[2] > 0 && shape[2] % count == 0 &&
                (ofQueries
                     ? mentions(row.name, {"q_proj", "query", ".wq", "q_lin"}) && !mentions(row.name, {"query_key"})
                     : mentions(row.name, {"c_proj", "o_proj", "out_proj", "attention.dense"})))
                return shape[2] / count;
    return std::nullopt;
}

} // namespace

Shape shapeOfRow(const PairRow& row) {
    return row.target ? row.target->shape() : row.baseline ? row.baseline->shape() : Shape();
}

Anatomy::Anatomy(const Roster& roster, const std::array<DumpPtr, 2>& stored, const Control& control)
    : tree(roster.rows(), stored), grid(roster.rows()),
      tokens({stored[1], stored[0]}, roster.comparison->options.texts, control), // a row has the target's step
      headSize(headSizeOf(roster.rows(), stored)) {
    for (const PairRow& row : roster.rows())
        if (const TensorPtr& tensor = row.target ? row.target : row.baseline; tensor && !tensor->shape().empty())
            widths.insert(tensor->shape().back());
}

std::string Heads::nounOf(Index index) const {
    constexpr std::array thirds{"query head", "key head", "value head"};
    return !perThird ? "head" : *perThird == 0 ? "block" : thirds[index / *perThird];
}

std::optional<Heads> Anatomy::headsOf(const PairRow& row) const {
    const Shape shape = shapeOfRow(row);
    if (isAttentionWeights(row, shape))
        return Heads{1, 1};
    const bool isOutput =
        mentions(row.name, {"o_proj", "out_proj", "attn.c_proj", "attn_output", "output.dense", ".wo", "out_lin"});
    const bool isWeight = row.name.ends_with("weight") && shape.size() == 2;
    if (!headSize || shape.empty() ||
        !(isOutput
              ? isWeight
              : mentions(row.name, {"q_proj", "k_proj", "v_proj", "qkv", "c_attn", "query", ".key", ".value", "attn_q",
                                    "attn_k", "attn_v", "q_lin", "k_lin", "v_lin", ".wq", ".wk", ".wv"})))
        return std::nullopt;
    // A linear layer's weight has its outputs down the rows; GPT-2's is turned.
    const int axis = !isWeight                                              ? static_cast<int>(shape.size()) - 1
                     : isOutput != mentions(row.name, {"c_attn", "c_proj"}) ? 1
                                                                            : 0;
    if (shape[axis] <= *headSize || shape[axis] % *headSize != 0)
        return std::nullopt;
    if (isOutput || !mentions(row.name, {"qkv", "c_attn", "query_key"}))
        return Heads{axis, *headSize};
    // Where keys are fewer than queries, a third is not the model's width; and query_key_value may take turns by head.
    const bool hasThirds =
        shape[axis] % (3 * *headSize) == 0 && widths.contains(shape[axis] / 3) && !mentions(row.name, {"query_key"});
    return Heads{axis, *headSize, hasThirds ? shape[axis] / 3 / *headSize : 0};
}

} // namespace ts
