#pragma once

// The parts of a page's state.
#include "core/compute/Scan.h"

#include <QJsonArray>
#include <QJsonObject>

namespace ts::gui {

inline QJsonValue toJson(const std::optional<Interval>& range) {
    return range ? QJsonValue(QJsonArray{range->low, range->high}) : QJsonValue();
}

/// Nothing unless it is a range with a length.
inline std::optional<Interval> intervalIn(const QJsonValue& json) {
    const Interval range{json[0].toDouble(), json[1].toDouble()};
    return range.low < range.high && std::isfinite(range.length()) ? std::optional(range) : std::nullopt;
}

inline QJsonValue toJson(std::optional<Index> number) {
    return number ? QJsonValue(qint64{*number}) : QJsonValue();
}

inline std::optional<Index> integerIn(const QJsonValue& json) {
    return json.isDouble() ? std::optional<Index>(json.toInteger()) : std::nullopt;
}

} // namespace ts::gui
