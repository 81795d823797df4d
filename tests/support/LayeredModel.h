#pragma once

#include "tests/support/Files.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <algorithm>

namespace ts::test {

/// The activations of a made-up transformer: 6 layers, 4 heads of 16 channels, 8 tokens and 12 words.
struct LayeredModel {
    static constexpr Index tokens = 8;
    static constexpr Index width = 64;
    static constexpr Index words = 12;

    /// A port is bf16. It swaps heads 1 and 2 of layer 3's queries, all that follows inherits an error of 20%, and
    /// after token 5 it prefers word 0 to word 6. Each `mlp` has one massive activation, at [0, 0, 7].
    static Tensors pass(bool isPort) {
        Tensors all{{"input_ids", tensorOf({1, tokens}, counting(tokens), DType::I64)}};
        bool hasError = false;
        const auto add = [&](const std::string& name, const Shape& shape) {
            std::vector<double> values = gaussian(countOf(shape), all.size());
            const std::vector<double> noise = gaussian(countOf(shape), 1000 + all.size());
            for (std::size_t at = 0; hasError && at < values.size(); ++at)
                values[at] += 0.2 * noise[at];
            if (isPort && name == "model.layers.3.self_attn.q_proj") {
                for (auto row = values.begin(); row != values.end(); row += width)
                    std::swap_ranges(row + 16, row + 32, row + 32);
                hasError = true;
            }
            if (name.ends_with("mlp"))
                values[7] = 30'000;
            for (Index token = 0; name == "lm_head" && token < tokens; ++token)
                values[token * words + (isPort && token == 5 ? 0 : token + 1)] = 9;
            all.push_back({name, tensorOf(shape, values, isPort ? DType::BF16 : DType::F32)});
        };
        add("model.embed_tokens", {1, tokens, width});
        for (int layer = 0; layer < 6; ++layer) {
            const std::string name = "model.layers." + std::to_string(layer);
            add(name + ".input_layernorm", {1, tokens, width});
            add(name + ".self_attn.q_proj", {1, tokens, width});
            add(name + ".self_attn.weights", {1, 4, tokens, tokens});
            add(name + ".self_attn.o_proj", {1, tokens, width});
            add(name + ".mlp", {1, tokens, width});
            add(name, {1, tokens, width});
        }
        add("lm_head", {1, tokens, words});
        return all;
    }

    /// Writes a folder with the texts of the tokens in it, and returns its path.
    static std::string write(const Scratch& folder, const std::string& name, bool isPort) {
        folder.write(name + "/TP0_PP0_Rank0_pid1/Pass00000.pt", torchFile(pass(isPort)));
        folder.write(name + "/token_texts.json",
                     R"(["Ice"," flows"," down"," to"," the"," open"," sea",".","a","b","c","d"])");
        return folder.path(name);
    }
};

} // namespace ts::test
