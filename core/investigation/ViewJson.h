#pragma once

// Ranges in the view of a page.
#include "core/compute/Scan.h"
#include "core/json/Json.h"

namespace ts {

inline Json toJson(const std::optional<Interval>& range) {
    return range ? Json::list({range->low, range->high}) : Json();
}

/// Nothing unless it is a range with a length.
inline std::optional<Interval> intervalIn(const Json& json) {
    const Interval range{json[0].asNumber().value_or(0), json[1].asNumber().value_or(0)};
    return range.low < range.high && std::isfinite(range.length()) ? std::optional(range) : std::nullopt;
}

/// Nothing unless it is a range of a nanosecond or more.
inline std::optional<Interval> timesIn(const Json& json) {
    const std::optional<Interval> times = intervalIn(json);
    return times && times->length() >= 1 ? times : std::nullopt;
}

/// The value of an enum with this number; nothing unless it is from 0 to `last`.
template <class Enum> std::optional<Enum> numberedIn(const Json& json, Enum last) {
    const std::optional<Index> number = json.asInteger();
    return number >= 0 && number <= static_cast<Index>(last) ? std::optional(static_cast<Enum>(*number)) : std::nullopt;
}

} // namespace ts
