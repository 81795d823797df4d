#include "core/dumps/Settings.h"

#include "core/base/InputFile.h"
#include "core/dumps/ModelConfig.h"

#include <algorithm>
#include <span>

namespace ts {
namespace {

std::optional<PlainValue::Item> itemOfJson(const Json& json) {
    if (json.type() == Json::Type::Truth)
        return json.isTrue();
    if (json.type() == Json::Type::Text)
        return json.spelling();
    if (const std::optional<std::int64_t> integer = json.asInteger())
        return *integer;
    return json.asNumber();
}

void addSettings(Dump& dump, const Json& object, const std::string& prefix) {
    for (const Json& member : object.items()) {
        if (member.key() == "id2label" || member.key() == "label2id") // they may list thousands of classes
            continue;
        if (member.type() == Json::Type::Object) {
            addSettings(dump, member, prefix + member.key() + ".");
            continue;
        }
        PlainValue value{.isList = member.type() == Json::Type::List};
        const std::span<const Json> items = value.isList ? std::span(member.items()) : std::span(&member, 1);
        for (const Json& json : items)
            if (std::optional<PlainValue::Item> item = itemOfJson(json))
                value.items.push_back(std::move(*item));
        if (value.items.size() == items.size())
            dump.plain.push_back({.name = prefix + member.key(), .value = std::move(value), .isSetting = true});
    }
}

} // namespace

void addConfigBeside(Dump& dump) {
    const auto isWeight = [](const DumpEntry& entry) { return entry.name.find("weight") != std::string::npos; };
    if (std::ranges::any_of(dump.plain, &PlainEntry::isSetting) || std::ranges::none_of(dump.entries, isWeight))
        return;
    const std::filesystem::path path = dump.path;
    const ModelConfig config = readModelConfig(isFolder(path) ? path : path.parent_path());
    for (const std::string& file : config.files)
        if (std::ranges::count(dump.files, file) == 0)
            dump.files.push_back(file);
    if (config.model.has("model_type"))
        addSettings(dump, config.model, "");
    for (Problem problem : dump.weights.empty() ? config.warnings : std::vector<Problem>()) {
        problem.remedy = "the model's settings are not known";
        dump.warnings.push_back(std::move(problem));
    }
}

} // namespace ts
