#pragma once

#include "core/compare/PairRow.h"
#include "core/json/JsonWriter.h"

namespace ts {

/// One figure of a pair. Measuring, the JSON, saved results and every table all follow from these rows.
struct Metric {
    /// What the one pass over a pair gives.
    struct Pass {
        const DiffSums& sums;
        const Shape& shape;
        std::optional<DType> ulpType;
        bool hasTokens;
        Index padded;
    };
    /// How it is derived, and where it is kept. One that only shows a part of another has nothing but `cell`.
    struct Figure {
        bool isOfFinitePositions = false;
        std::function<Cell(const Metrics&)> cell;
        std::function<void(Metrics&, const Pass&)> derive;
        std::function<void(JsonWriter&, const Metrics&)> write;
        std::function<void(Metrics&, const Json&, const Shape&)> read;
    };
    /// Where among the table's other columns it stands.
    enum class Group { Lead, Errors, Counts, Details, LeftOut, NoColumn };

    std::string key;
    Group group;
    Figure figure;
    std::string title;
    std::string help;
    Look look = Look::Text;
    bool brief = false;
    bool lowIsWorse = false;
    /// It is marked as bad in a row that fails for one of these.
    std::vector<Reason> failsFor;

    /// Whether these metrics have a value for it.
    bool appliesTo(const Metrics& metrics) const;
};

const std::vector<Metric>& allMetrics();

/// Writes a member for each metric; all are null without `metrics`.
void writeMetrics(JsonWriter& json, const Metrics* metrics);
/// Reads them back from a saved row. Throws a Json::Misfit.
Metrics readMetrics(const Json& row, const Shape& shape, bool exact);
/// Throws a Json::Misfit unless it lies in the shape.
Coordinate coordinateIn(const Json& json, const Shape& shape);

/// A value of a pair, which is shown in full if both sides are integers.
Cell pairValue(const Metrics& metrics, Wide value);

} // namespace ts
