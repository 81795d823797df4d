#pragma once

#include "core/base/Error.h"
#include "core/json/Json.h"

#include <filesystem>

namespace ts {

/// What the files beside a model's weights say of it and of their quantisation.
struct ModelConfig {
    /// All of config.json; null if there is none.
    Json model;
    /// Null if they say nothing.
    Json quantisation;
    /// Its modules c_attn, q_attn, c_fc and c_proj are Conv1D, as in GPT-2.
    bool hasConv1D = false;
    std::vector<std::string> files;
    /// Of files that cannot be read.
    std::vector<Problem> warnings;
};

ModelConfig readModelConfig(const std::filesystem::path& folder);

} // namespace ts
