#include "core/quantised/Parts.h"

#include "core/base/Text.h"
#include "core/quantised/Scaled.h"

namespace ts::quantised {
namespace {

std::string partName(std::string_view stem, std::string_view ending) {
    return std::string(lastPart(stem, ".")).append(ending);
}

} // namespace

TensorPtr Parts::need(std::string_view ending) const {
    TensorPtr part = find(ending);
    if (!part)
        misfit(partName(stem(), ending) + " is missing");
    if (isComplex(part->type()) || part->count() == 0)
        misfit(described(ending));
    return part;
}

TensorPtr Parts::need(std::string_view ending, std::size_t rank, std::optional<DType> type) const {
    TensorPtr part = need(ending);
    if (part->shape().size() != rank || (type && !has(ending, *type)))
        misfit(described(ending) + ", not " + (type ? std::string(nameOf(*type)) + " " : "") + "of rank " +
               std::to_string(rank));
    return part;
}

std::vector<float> Parts::numbers(std::string_view ending, Index count) const {
    const TensorPtr part = need(ending);
    if (part->count() != count)
        misfit(described(ending) + ", not of size " + std::to_string(count));
    return floatsIn(*part, Box::whole(part->shape()));
}

bool Parts::has(std::string_view ending, DType type) const {
    const TensorPtr part = find(ending);
    return part && part->dtypeName() == nameOf(type);
}

void Parts::misfit(const std::string& why) const {
    throw Error({.file = file(),
                 .cause = "its parts do not fit together: " + why,
                 .remedy = "--no-dequantise shows them as they are stored"});
}

std::string Parts::described(std::string_view ending) const {
    const TensorPtr part = find(ending);
    return partName(stem(), ending) + " is " + std::string(part->dtypeName()) + " " + toText(part->shape());
}

void Parts::requireShape(std::string_view ending, const Shape& shape, const std::string& reason) const {
    if (need(ending)->shape() != shape)
        misfit(described(ending) + ", but " + reason + ", which needs " + toText(shape));
}

} // namespace ts::quantised
