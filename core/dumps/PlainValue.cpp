#include "core/dumps/PlainValue.h"

#include "core/base/Text.h"
#include "core/tensor/Values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace ts {
namespace {

using Item = PlainValue::Item;

Wide numberIn(const Item& item) {
    return std::visit(
        []<class T>(const T& value) -> Wide {
            if constexpr (std::is_arithmetic_v<T>)
                return value;
            else
                return 0;
        },
        item);
}

bool itemsAgree(const Item& a, const Item& b) {
    if (std::holds_alternative<std::string>(a) || std::holds_alternative<std::string>(b))
        return a == b;
    const Wide x = numberIn(a);
    const Wide y = numberIn(b);
    if (std::isnan(x) || std::isnan(y))
        return std::isnan(x) && std::isnan(y);
    const bool isSingle = std::holds_alternative<float>(a) || std::holds_alternative<float>(b);
    return isSingle ? static_cast<float>(x) == static_cast<float>(y) : x == y;
}

Json jsonOf(const Item& item) {
    if (const auto* single = std::get_if<float>(&item)) // 0.1, and not 0.10000000149
        return parseNumber<double>(exactText(*single, DType::F32)).value_or(*single);
    return std::visit([](const auto& value) { return Json(value); }, item);
}

} // namespace

bool PlainValue::agreesWith(const PlainValue& other) const {
    return isList == other.isList && std::ranges::equal(items, other.items, itemsAgree);
}

Json PlainValue::json() const {
    std::vector<Json> all(items.size());
    std::ranges::transform(items, all.begin(), jsonOf);
    return isList ? Json::list(std::move(all)) : all.front();
}

PlainValue::Item plainItemOf(const Tensor& scalar) {
    const Wide value = scalar.valuesIn(0, 1).front();
    if (scalar.type() == DType::Bool)
        return value != 0;
    if (isComplex(scalar.type())) {
        std::array<std::byte, 16> stored{};
        scalar.readRange(0, 1, stored.data());
        const std::complex<double> parts = complexAt({stored.data(), scalar.type(), 1}, 0);
        return exactText(parts.real(), DType::F64) + (parts.imag() < 0 ? "" : "+") +
               exactText(parts.imag(), DType::F64) + "j";
    }
    if (!isInteger(scalar.type()))
        return fitsFloat(scalar.type()) ? PlainValue::Item(static_cast<float>(value)) : static_cast<double>(value);
    if (value > std::numeric_limits<std::int64_t>::max())
        return exactText(value, scalar.type());
    return static_cast<std::int64_t>(value);
}

std::string plainText(const Json& value) {
    constexpr std::size_t mostShown = 12;
    if (value.type() != Json::Type::List)
        return value.spelling();
    std::vector<std::string> parts(std::min(value.items().size(), mostShown));
    for (std::size_t at = 0; at < parts.size(); ++at)
        parts[at] = value[at].spelling();
    if (value.items().size() > mostShown)
        parts.push_back("… " + counted(std::ssize(value.items()), "item"));
    return "[" + join(parts, ", ") + "]";
}

} // namespace ts
