#include "core/investigation/ModuleNames.h"

#include "core/base/Text.h"

#include <algorithm>
#include <set>

namespace ts {
namespace {

bool isLabelled(const DumpEntry& entry) {
    return entry.place && !entry.place->module.empty();
}

/// Whether the last part of a tensor's name suits a class, as "self_attn" does "LlamaAttention".
bool suits(const std::string& tensor, const std::string& type) {
    const std::string last = lowerCase(lastPart(tensor, "."));
    if (parseNumber<unsigned>(last))
        return type.ends_with("layer") || type.ends_with("block");
    if (type.ends_with("attention"))
        return last.ends_with("attn") || last.ends_with("attention");
    if (type.ends_with("norm"))
        return last.ends_with("norm") || last.starts_with("ln_");
    return last.size() > 2 && type.ends_with(last);
}

} // namespace

std::string tensorOfModule(const Dump& dump, std::string_view module) {
    if (std::ranges::any_of(dump.entries, isLabelled)) {
        const auto found =
            std::ranges::find_if(dump.entries, [&](const DumpEntry& entry) { return entry.place->module == module; });
        return found == dump.entries.end() ? "" : found->name;
    }
    const std::size_t bar = module.rfind('_');
    const std::string type = lowerCase(module.substr(0, bar));
    const std::optional<std::size_t> number = parseNumber<std::size_t>(module.substr(bar + 1));
    std::set<std::string_view> seen;
    for (const DumpEntry& entry : dump.entries)
        if (number && suits(entry.name, type) && seen.insert(entry.name).second && seen.size() == *number + 1)
            return entry.name;
    return {};
}

std::string moduleOfTensor(const Dump& dump, const traces::Trace& trace, const std::string& tensor) {
    const auto entry = std::ranges::find(dump.entries, tensor, &DumpEntry::name);
    for (const std::string& name : entry == dump.entries.end() ? std::span<const std::string>() : trace.names) {
        if (!name.starts_with(traces::modulePrefix))
            continue;
        std::string module = name.substr(traces::modulePrefix.size());
        if (isLabelled(*entry) ? entry->place->module == module
                               : suits(tensor, lowerCase(module.substr(0, module.rfind('_')))) &&
                                     tensorOfModule(dump, module) == tensor)
            return module;
    }
    return {};
}

} // namespace ts
