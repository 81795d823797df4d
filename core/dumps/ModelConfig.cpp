#include "core/dumps/ModelConfig.h"

#include "core/base/InputFile.h"
#include "core/text/Unicode.h"

namespace ts {
namespace {

Json readConfigFile(const std::string& path, ModelConfig& config) try {
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        return {};
    config.files.push_back(path);
    const BytesPtr file = openInputFile(path);
    if (file->size() > 16 << 20)
        throw Error({.cause = "it is over 16 MiB long"});
    return Json::parseForeign(decodedText(file->readAll()), path);
} catch (const Error& error) {
    config.warnings.push_back(problemOf(error, path));
    config.warnings.back().remedy = "the weights are dequantised without it, by their shapes alone";
    return {};
}

} // namespace

ModelConfig readModelConfig(const std::filesystem::path& folder) {
    ModelConfig config;
    config.model = readConfigFile(folder / "config.json", config);
    const Json& model = config.model;
    for (const Json* settings : {&model["quantization"], &model["quantization_config"], &model["compression_config"],
                                 &model["text_config"]["quantization_config"]})
        if (config.quantisation.isNull() && settings->type() == Json::Type::Object)
            config.quantisation = *settings;
    for (const std::string_view type : {"gpt2", "openai-gpt", "imagegpt", "decision_transformer"})
        config.hasConv1D = config.hasConv1D || model["model_type"].spelling() == type;
    // The GPTQ libraries keep a file of their own.
    const Json own = readConfigFile(folder / "quantize_config.json", config);
    for (const std::string_view key : {"bits", "group_size", "checkpoint_format", "format"})
        if (own.has(key) && !config.quantisation.has(key))
            config.quantisation.set(key, own[key]);
    return config;
}

} // namespace ts
