#include "core/dumps/Dump.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/dumps/Folder.h"
#include "core/dumps/Formats.h"
#include "core/dumps/Settings.h"
#include "core/dumps/Sglang.h"
#include "core/dumps/Weights.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace ts {
namespace {

Dump openFile(const std::string& path, const RawOptions& raw, const Control& control) {
    FileIndex index = readFileIndex(path, {.raw = raw, .mayBeRaw = true, .control = control});
    Dump dump{.path = path, .format = index.format, .warnings = std::move(index.warnings), .bytes = index.bytes};
    dump.files = std::move(index.shards);
    dump.files.push_back(path);
    const std::string stem = std::filesystem::path(path).stem();
    const auto file = std::make_shared<const std::string>(path);
    for (NamedTensor& tensor : index.tensors)
        dump.entries.push_back({.name = tensor.named ? tensor.name : stem,
                                .tensor = std::move(tensor.tensor),
                                .problem = tensor.problem,
                                .isNameless = !tensor.named,
                                .file = file,
                                .subclass = tensor.subclass});
    for (NamedValue& value : index.plain)
        dump.plain.push_back(
            {value.named ? value.name : stem, std::move(value.value), {}, 0, {}, index.format == "gguf"});
    warnOfLocalShards(dump, index.localShards);
    return dump;
}

void warnOfLosses(Dump& dump) {
    std::unordered_set<const Problem*> seen; // the tensors of a model shard share its problem
    for (const DumpEntry& entry : dump.entries)
        if (entry.problem && seen.insert(entry.problem.get()).second)
            dump.warnings.push_back(*entry.problem);
}

void numberRepeatedNames(Dump& dump) {
    std::unordered_map<std::string, int> uses;
    for (const DumpEntry& entry : dump.entries)
        uses.emplace(entry.name, 0);
    for (DumpEntry& entry : dump.entries) {
        int& count = uses[entry.name];
        if (++count == 1)
            continue;
        while (uses.contains(entry.name + "#" + std::to_string(count)))
            ++count;
        const std::string renamed = entry.name + "#" + std::to_string(count);
        dump.warnings.push_back(
            {.file = dump.path, .cause = "the name '" + entry.name + "' recurs; a later one is '" + renamed + "'"});
        entry.name = renamed;
    }
}

/// A folder that is one checkpoint, and is refused, says so itself.
bool isOneLoss(const Dump& dump) {
    return dump.entries.size() == 1 && dump.entries.front().isWholeFile &&
           std::filesystem::path(dump.entries.front().problem->file) / "" == std::filesystem::path(dump.path) / "";
}

} // namespace

const Tensor* Dump::tensorAt(std::size_t index) const {
    if (index < entries.size())
        return entries[index].tensor.get();
    return index - entries.size() < weights.size() ? weights[index - entries.size()].entry.tensor.get() : nullptr;
}

const PlainValue* Dump::setting(std::string_view key) const {
    const auto found = std::ranges::find_if(
        plain, [key](const PlainEntry& entry) { return entry.isSetting && entry.shortName() == key; });
    return found == plain.end() ? nullptr : &found->value;
}

std::vector<Index> Dump::steps() const {
    std::set<Index> found;
    for (const DumpEntry& entry : entries)
        if (entry.place)
            found.insert(entry.place->step);
    return {found.begin(), found.end()};
}

std::string Dump::lossText(Index failedReads) const {
    const auto wholeFiles = std::ranges::count(entries, true, &DumpEntry::isWholeFile);
    const auto tensors = std::ranges::count(entries, nullptr, &DumpEntry::tensor) - wholeFiles + failedReads;
    std::vector<std::string> parts;
    if (tensors > 0)
        parts.push_back(counted(tensors, "tensor"));
    if (wholeFiles > 0)
        parts.push_back(counted(wholeFiles, "file"));
    return parts.empty() ? "" : join(parts, " and ") + " could not be read";
}

std::string RawOptions::dtypeText() const {
    return std::string(narrow ? narrow->name : dtype ? nameOf(*dtype) : "");
}

std::string RawOptions::shapeText() const {
    std::string text;
    for (const Index extent : dtype ? shape : Shape())
        text += (text.empty() ? "" : ",") + std::to_string(extent);
    return text;
}

RawOptions parseRawOptions(const std::string& dtype, const std::string& shape) {
    RawOptions raw{.narrow = quantised::findNarrowType(&quantised::NarrowType::name, dtype)};
    raw.dtype = raw.narrow ? DType::U8 : findDType(&DTypeInfo::name, dtype);
    if (!dtype.empty() && !raw.dtype) {
        std::vector<std::string> names;
        for (const DTypeInfo& info : allDTypes())
            names.emplace_back(info.name);
        for (const quantised::NarrowType& type : quantised::allNarrowTypes())
            names.emplace_back(type.name);
        throw Error(
            {.place = "--dtype", .cause = "unknown dtype '" + dtype + "'", .remedy = "use " + join(names, ", ")});
    }
    if (shape.empty())
        return raw;
    if (!raw.dtype)
        throw Error({.place = "--shape", .cause = "it describes raw data, which also needs --dtype"});
    raw.shape.clear();
    for (const std::string_view part : split(shape, ","))
        raw.shape.push_back(parseNumber<Index>(trimmed(part)).value_or(-2));
    if (std::ranges::min(raw.shape) < -1 || std::ranges::count(raw.shape, -1) > 1)
        throw Error({.place = "--shape",
                     .cause = "'" + shape + "' is not a shape",
                     .remedy = "write extents like 4,8, of which one may be -1"});
    return raw;
}

NoTensors::NoTensors(const Dump& dump)
    : Error(isOneLoss(dump) ? *dump.entries.front().problem
                            : Problem{.file = dump.path, .cause = "no tensors were found"}),
      m_warnings(dump.warnings) {
    std::erase(m_warnings, problem());
}

DumpPtr openDump(const std::string& path, const RawOptions& raw, const Control& control) {
    Dump dump;
    if (!isFolder(path))
        dump = openFile(path, raw, control);
    else if (std::optional<Dump> sglang = openSglangFolder(path, control))
        dump = std::move(*sglang);
    else
        dump = openPlainFolder(path, raw, control);
    return finishDump(std::move(dump), control);
}

DumpPtr finishDump(Dump dump, const Control& control) {
    warnOfLosses(dump);
    if (std::ranges::none_of(dump.entries, [](const DumpEntry& entry) { return entry.tensor != nullptr; }))
        throw NoTensors(dump);
    if (!dump.hasSteps()) {
        numberRepeatedNames(dump);
        findQuantisedWeights(dump, control);
        if (!dump.files.empty())
            addConfigBeside(dump);
    }
    return std::make_shared<Dump>(std::move(dump));
}

} // namespace ts
