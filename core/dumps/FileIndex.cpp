#include "core/dumps/FileIndex.h"

#include "core/base/Text.h"

#include <algorithm>

namespace ts {

void FileIndex::skip(const std::string& file, const std::string& name, const std::string& why) {
    warnings.push_back({.file = file, .place = placeOf(name), .cause = "skipped: " + why});
}

void FileIndex::skip(const std::string& file, NamedTensor tensor, const Unsupported& why, const std::string& remedy) {
    if (!why.isOfNumbers())
        return skip(file, tensor.name, why.what());
    tensor.problem = std::make_shared<const Problem>(
        Problem{file, placeOf(tensor.name), "skipped: " + std::string(why.what()), remedy});
    tensors.push_back(std::move(tensor));
}

void FileIndex::addUnder(const std::string& name, const std::string& place, FileIndex inner) {
    const auto relocate = [&](Problem problem) {
        problem.place = problem.place.empty() ? placeOf(name) : place + ", " + problem.place;
        return problem;
    };
    for (NamedTensor& tensor : inner.tensors)
        tensors.push_back({.name = tensor.named ? name + "." + tensor.name : name,
                           .tensor = std::move(tensor.tensor),
                           .problem = tensor.problem ? std::make_shared<Problem>(relocate(*tensor.problem)) : nullptr,
                           .subclass = tensor.subclass});
    for (NamedValue& value : inner.plain)
        plain.push_back({.name = value.named ? name + "." + value.name : name, .value = std::move(value.value)});
    std::ranges::transform(inner.warnings, std::back_inserter(warnings), relocate);
    localShards += inner.localShards;
}

Unsupported unsupportedNumpyType(std::string_view code) {
    const std::string_view bare = code.substr(std::min(code.find_first_not_of("<>=|"), code.size()));
    const bool isExtended = bare == "f16" || bare == "f12" || bare == "c32" || bare == "c24";
    const std::string why =
        "the numpy dtype '" + std::string(code) + "'" + (isExtended ? ", a long double," : "") + " is not supported";
    // Strings, times and objects.
    const bool isOther = !bare.starts_with("ml_dtypes.") && bare.find_first_of("SUaMmOT") == 0;
    return isOther ? Unsupported::noNumbers(why) : Unsupported(why);
}

void warnOfLocalShards(Dump& dump, Index count) {
    if (count > 0)
        dump.warnings.push_back({.file = dump.path,
                                 .cause = "of " + counted(count, "DTensor") + " it holds only one rank's shard",
                                 .remedy = "save full_tensor() for the whole"});
}

void sortByName(std::vector<NamedTensor>& tensors) {
    std::ranges::stable_sort(tensors, naturalLess, &NamedTensor::name);
}

} // namespace ts
