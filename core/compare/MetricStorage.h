#pragma once

// How a metric of each type is shown, written and read back.
#include "core/compare/MetricRows.h"

namespace ts::metric {

using Percentiles = decltype(Differences::percentiles);
using PerToken = decltype(Metrics::perToken);

template <class T> Cell cellOf(const Metrics& metrics, const T& value) {
    if constexpr (std::is_same_v<T, Wide>)
        return pairValue(metrics, value);
    else if constexpr (std::is_same_v<T, std::optional<std::uint64_t>>)
        return value ? Cell(Whole{static_cast<Wide>(*value)}) : Cell();
    else if constexpr (std::is_same_v<T, std::optional<DType>>)
        return value ? Cell(nameOf(*value)) : Cell();
    else if constexpr (std::is_same_v<T, Coordinate>)
        return toText(value);
    else if constexpr (std::is_arithmetic_v<T>)
        return value;
    else
        return {};
}

template <class T> void write(JsonWriter& json, const Metrics& metrics, const T& value) {
    if constexpr (std::is_same_v<T, Coordinate> || std::is_same_v<T, PerToken>)
        json.array(value);
    else if constexpr (std::is_same_v<T, std::vector<Coordinate>>)
        json.array(value, [&](const Coordinate& coordinate) { json.array(coordinate); });
    else if constexpr (std::is_same_v<T, Percentiles>)
        json.object([&] {
            for (std::size_t i = 0; i < value.size(); ++i)
                json.field(std::to_string(Differences::percents[i]), value[i]);
        });
    else
        json.value(cellOf(metrics, value));
}

template <class T> void read(const Json& json, const Metrics& metrics, const Shape& shape, T& value) {
    if constexpr (std::is_same_v<T, double>) {
        value = json.number();
    } else if constexpr (std::is_same_v<T, Index>) {
        value = json.integer();
    } else if constexpr (std::is_same_v<T, Wide>) {
        value = metrics.exact ? json.exactInteger() : json.number();
    } else if constexpr (std::is_same_v<T, std::optional<std::uint64_t>>) {
        if (const std::optional<Wide> count = json.maybe(&Json::exactInteger); count >= 0 && count < 0x1p64L)
            value = static_cast<std::uint64_t>(*count);
    } else if constexpr (std::is_same_v<T, std::optional<DType>>) {
        value = findDType(&DTypeInfo::name, json.spelling());
    } else if constexpr (std::is_same_v<T, Coordinate>) {
        value = coordinateIn(json, shape);
    } else if constexpr (std::is_same_v<T, std::vector<Coordinate>>) {
        for (const Json& item : json.items())
            value.push_back(coordinateIn(item, shape));
    } else if constexpr (std::is_same_v<T, Percentiles>) {
        for (std::size_t i = 0; i < value.size(); ++i)
            value[i] = json.member(std::to_string(Differences::percents[i])).number();
    } else {
        PerToken::value_type& tokens = value.emplace();
        for (const Json& token : json.items())
            tokens.push_back(token.maybe(&Json::number));
    }
}

/// A figure that is kept in a member of Metrics, or of Differences if it is one of the finite positions.
template <class Owner, class T, class Derive> Metric::Figure kept(T Owner::* member, Derive derive) {
    constexpr bool isOfFinite = std::is_same_v<Owner, Differences>;
    const auto in = [member](auto& metrics) -> auto& {
        if constexpr (isOfFinite)
            return (*metrics.finite).*member;
        else
            return metrics.*member;
    };
    return {isOfFinite, [in](const Metrics& metrics) { return cellOf(metrics, in(metrics)); },
            [in, derive](Metrics& metrics, const Metric::Pass& pass) {
                if constexpr (std::is_member_pointer_v<Derive>)
                    in(metrics) = pass.sums.*derive;
                else
                    in(metrics) = static_cast<T>(derive(pass));
            },
            [in](JsonWriter& json, const Metrics& metrics) { write(json, metrics, in(metrics)); },
            [in](Metrics& metrics, const Json& json, const Shape& shape) { read(json, metrics, shape, in(metrics)); }};
}

} // namespace ts::metric
