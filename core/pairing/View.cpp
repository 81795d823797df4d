#include "core/pairing/View.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/tensor/Assembled.h"
#include "core/tensor/StoredTensor.h"
#include "core/tensor/Views.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace ts {
namespace {

constexpr std::string_view baselineMark = "baseline: ";

std::size_t axisOf(const View::Part& part, const Shape& shape) {
    return part.axis == View::Part::lastAxis ? shape.size() - 1 : part.axis;
}

std::vector<std::size_t> fullOrder(const View& view, std::size_t axes) {
    std::vector<std::size_t> order(axes);
    std::iota(order.begin(), order.end(), 0);
    if (view.isTransposed)
        std::swap(order[axes - 2], order[axes - 1]);
    return view.order.empty() ? order : view.order;
}

/// As [heads, the slower index of a stored head, its faster index, what lies within].
Shape headsOf(const View::Rope& rope, const Shape& shape) {
    const Index inner = rope.isOfRows ? countOf(shape) / shape.front() : 1;
    const Index heads = countOf(shape) / inner / rope.width;
    return rope.isInterleaved ? Shape{heads, rope.width / 2, 2, inner} : Shape{heads, 2, rope.width / 2, inner};
}

bool readStep(const std::string& step, View& view) {
    static const re2::RE2 slices(R"((?i)(?:(rows)|columns|axis (\d{1,2}) from) (\d{1,15}) to (\d{1,15}))");
    static const re2::RE2 axes(R"((?i)axes in the order((?: \d{1,2})+))");
    static const re2::RE2 layout(R"((?i)(?:(rows)|columns) from RoPE's (?:(interleaved)|half) heads of (\d{1,9}))");
    std::string first;
    std::string second;
    std::string from;
    std::string to;
    const auto number = [](std::string_view digits) { return parseNumber<Index>(digits).value_or(0); };
    if (re2::RE2::FullMatch(step, slices, &first, &second, &from, &to)) {
        const int axis = first.empty() && second.empty() ? View::Part::lastAxis : static_cast<int>(number(second));
        view.part = {axis, number(from), number(to) + 1 - number(from)};
    } else if (re2::RE2::FullMatch(step, axes, &first)) {
        for (const std::string_view axis : split(trimmed(first), " "))
            view.order.push_back(number(axis));
    } else if (re2::RE2::FullMatch(step, layout, &first, &second, &from)) {
        view.rope = {!first.empty(), number(from), !second.empty()};
    } else {
        const std::string word = lowerCase(step);
        view.isTransposed = view.isTransposed || word == "transposed";
        view.isLessOne = view.isLessOne || word == "less 1";
        view.isReshaped = view.isReshaped || word == "reshaped";
        return word == "transposed" || word == "less 1" || word == "reshaped";
    }
    return true;
}

/// Whether joining neighbouring axes of `fine` gives `coarse`, dimensions of size 1 aside.
bool refines(const Shape& fine, const Shape& coarse) {
    if (countOf(fine) != countOf(coarse))
        return false;
    auto next = fine.begin();
    return std::ranges::all_of(coarse, [&](Index extent) {
        Index joined = 1;
        while (joined < extent && next != fine.end())
            joined *= *next++;
        return joined == extent;
    });
}

} // namespace

View View::parse(std::string_view text) {
    View view{.isOfBaseline = lowerCase(text).starts_with(baselineMark)};
    for (const std::string_view step : split(text.substr(view.isOfBaseline ? baselineMark.size() : 0), ","))
        if (!readStep(std::string(trimmed(step)), view))
            throw Error({.cause = "'" + std::string(trimmed(step)) + "' is no view",
                         .remedy = "write one like 'transposed', 'rows 0 to 63' or 'axes in the order 0 2 1 3'"});
    return view;
}

std::string View::text(std::string_view viewedName) const {
    std::vector<std::string> steps;
    if (part)
        steps.push_back(fmt::format("{} {} to {}{}{}",
                                    part->axis == 0                ? "rows"
                                    : part->axis == Part::lastAxis ? "columns"
                                                                   : fmt::format("axis {} from", part->axis),
                                    part->first, part->first + part->length - 1, viewedName.empty() ? "" : " of ",
                                    viewedName));
    if (isTransposed)
        steps.emplace_back("transposed");
    if (!order.empty())
        steps.push_back(fmt::format("axes in the order {}", fmt::join(order, " ")));
    if (rope)
        steps.push_back(fmt::format("{} from RoPE's {} heads of {}", rope->isOfRows ? "rows" : "columns",
                                    rope->isInterleaved ? "interleaved" : "half", rope->width));
    if (isLessOne)
        steps.emplace_back("less 1");
    if (isReshaped)
        steps.emplace_back("reshaped");
    return std::string(isOfBaseline && !steps.empty() ? baselineMark : "") + join(steps, ", ");
}

int View::intricacy() const {
    const std::array steps{part.has_value(), isTransposed, !order.empty(), rope.has_value(), isLessOne};
    return 2 * static_cast<int>(std::ranges::count(steps, true)) + (isReshaped ? 1 : 0);
}

std::optional<Shape> View::shapeAfter(Shape shape) const {
    if (!isEmpty() && (shape.empty() || countOf(shape) == 0))
        return std::nullopt;
    if (part) {
        const std::size_t axis = axisOf(*part, shape);
        if (axis >= shape.size() || part->length < 1 || part->first + part->length > shape[axis])
            return std::nullopt;
        shape[axis] = part->length;
    }
    if ((isTransposed && (shape.size() < 2 || !order.empty())) ||
        !std::ranges::is_permutation(fullOrder(*this, shape.size()), fullOrder({}, shape.size())))
        return std::nullopt;
    Shape moved;
    for (const std::size_t axis : fullOrder(*this, shape.size()))
        moved.push_back(shape[axis]);
    if (rope &&
        (rope->width < 2 || rope->width % 2 != 0 || (rope->isOfRows ? moved.front() : moved.back()) % rope->width != 0))
        return std::nullopt;
    return moved;
}

bool View::fits(const Shape& baseline, const Shape& target) const {
    const std::optional<Shape> viewed = shapeAfter(isOfBaseline ? baseline : target);
    const Shape& other = isOfBaseline ? target : baseline;
    return viewed &&
           (isEmpty() ? squeezed(*viewed) == squeezed(other) : refines(*viewed, other) || refines(other, *viewed));
}

void View::applyTo(TensorPtr& baseline, TensorPtr& target) const {
    if (isEmpty())
        return;
    TensorPtr& viewed = isOfBaseline ? baseline : target;
    if (part)
        viewed = narrowed(viewed, axisOf(*part, viewed->shape()), part->first, part->length);
    viewed = permuted(viewed, fullOrder(*this, viewed->shape().size()));
    if (rope)
        viewed = permuted(reshaped(viewed, headsOf(*rope, viewed->shape())), {0, 2, 1, 3});
    if (isLessOne) {
        const TensorPtr ones = storedTensor(bytesInMemory({"\0\0\x80\x3F", 4}),
                                            {DType::F32, viewed->shape(), Shape(viewed->shape().size(), 0)});
        viewed = differenceOf(ones, viewed);
    }
    viewed = reshaped(viewed, (isOfBaseline ? target : baseline)->shape());
}

std::vector<Index> View::sourcesOf(std::vector<Index> positions, const Shape& shape) const {
    if (!part && !isTransposed && order.empty() && !rope)
        return positions;
    const Shape moved = *shapeAfter(shape);
    const Shape strides = rowMajorStrides(shape);
    const std::vector<std::size_t> axes = fullOrder(*this, shape.size());
    const Shape heads = rope ? headsOf(*rope, moved) : Shape();
    for (Index& position : positions) {
        if (rope) {
            const Index inHead = position / heads[3] % rope->width;
            position += (inHead % heads[1] * heads[2] + inHead / heads[1] - inHead) * heads[3];
        }
        Index rest = std::exchange(position, part ? part->first * strides[axisOf(*part, shape)] : 0);
        for (std::size_t axis = moved.size(); axis-- > 0; rest /= moved[axis])
            position += rest % moved[axis] * strides[axes[axis]];
    }
    return positions;
}

} // namespace ts
