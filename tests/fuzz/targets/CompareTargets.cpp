#include "core/compare/ComparisonOutput.h"
#include "core/compute/HostBackend.h"
#include "core/investigation/Workspace.h"
#include "core/json/JsonWriter.h"
#include "core/results/Stored.h"
#include "core/tokens/TokenTexts.h"
#include "tests/fuzz/targets/Outputs.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/support/Files.h"
#include "tests/support/Tensors.h"

namespace ts::fuzz {
namespace {

/// Four ranks, each with a tensor of one to four dimensions.
DumpPtr shardedDump() {
    Dump dump;
    for (Index rank = 0; rank < 4; ++rank) {
        const RunPlace place{
            .rank = rank, .parallel = {{"tp_rank", rank % 2}, {"tp_size", 2}, {"cp_rank", rank / 2}, {"cp_size", 2}}};
        for (const Shape& shape : {Shape{8}, Shape{4, 2}, Shape{2, 1, 4}, Shape{1, 2, 2, 2}})
            dump.entries.push_back(
                {"a" + std::to_string(shape.size()), test::tensorOf(shape, test::counting(8)), {}, place});
    }
    return std::make_shared<const Dump>(std::move(dump));
}

void show(const Comparison& comparison) {
    requireJson(comparisonJson(comparison));
    requirePrintable(comparisonText(comparison, false));
}

DumpPtr modelWith(const std::string& folder, const std::string& config) {
    fileOf(folder + "/config.json", config);
    return openDump(fileOf(folder + "/model.safetensors",
                           test::safetensorsFile({{"q_proj.weight", test::tensorOf({4, 2}, test::counting(8))}})));
}

void compareWith(const CompareOptions& options) {
    static const DumpPtr dump = shardedDump();
    Comparison comparison = planComparison(dump, dump, options);
    measureAll(comparison, *plainBackend());
    show(comparison);
}

} // namespace

/// A line for each side.
void readDims(const std::string& input) {
    const std::size_t end = input.find('\n');
    compareWith({.pairing = {.dims = {DimsRule::parse(".=" + input.substr(0, end), Side::Baseline, "dims"),
                                      DimsRule::parse(".=" + input.substr(end + 1), Side::Target, "dims")}}});
}

/// A name map, lines of dims rules, or a rule's condition.
void readRules(const std::string& input) {
    CompareRequest request;
    if (input.find("=>") != std::string::npos || input.find("pair") != std::string::npos)
        request.mapText = input;
    else if (input.find_first_of("<>") == std::string::npos)
        request.setDimsText(input);
    else
        request.rules = {{".", input}};
    compareWith(request.options());
}

/// The config.json beside a model's weights.
void readConfig(const std::string& input) {
    static const DumpPtr baseline =
        modelWith("baseline", R"({"model_type": "llama", "rope_theta": 1e4, "num_attention_heads": 2, "head_dim": 2})");
    Comparison comparison = planComparison(baseline, modelWith("target", input), {});
    measureAll(comparison, *plainBackend());
    show(comparison);
}

void readVocabulary(const std::string& input) {
    const TokenTexts texts(fileOf("tokenizer.json", input));
    Json list = Json::list();
    for (Index id = -1; id <= texts.count(); ++id)
        list.append(texts.textOf(id));
    JsonWriter json;
    json.write(list);
    requireJson(json.finish());
}

/// A workspace without the window. What is saved of it must open again, with no option lost. Its views keep their
/// numbers as they were spelt, so it may hold one such as 1e999, which is too large for requireJson.
void readInvestigation(const std::string& input) {
    const std::string path = fileOf("w.tensorscope", input);
    std::vector<Problem> warnings;
    const std::string saved = workspaceText(readWorkspace(path, warnings), path);
    warnings.clear();
    try {
        readWorkspace(fileOf("w.tensorscope", saved), warnings);
    } catch (const Error& error) {
        warnings.push_back(error.problem());
    }
    if (!warnings.empty())
        throw std::logic_error("a saved workspace does not open as it was: " + warnings.front().cause);
}

/// The JSON inside a saved result; what holds it is libhdf5's to parse.
void readResult(const std::string& input) {
    const results::SavedResult result = results::parseResult(input, "result.h5");
    show(result.comparison);
    requireSound(pairTable(result.comparison.rows));
    requireJson(results::resultJson(result));
}

} // namespace ts::fuzz
