#pragma once

#include "core/logs/Analysis.h"
#include "core/tables/Table.h"

namespace ts::logs {

struct OutputOptions {
    bool points = false;
    std::optional<double> smoothing;
    Tolerance tolerance;

    bool operator==(const OutputOptions&) const = default;
};

/// A picture that has been written.
struct Picture {
    std::string name;
    std::string file;
};

/// Something that happened in a series: one of its events, or its parting from the first run's.
struct Occurrence {
    std::size_t run = 0;
    SeriesPtr series;
    std::size_t point = 0;
    double x = 0;
    /// Nothing for a divergence.
    std::optional<Event::Kind> kind;
    std::string details;
    double value = 0;
    /// If a restart dropped its point, that point's stamp; `point` then means nothing.
    std::optional<Stamp> dropped;
};

/// A step or an epoch: whole if it can be, and empty if it is absent.
Cell placeCell(double place);
Index eventCount(const Series& series, Event::Kind kind, bool isDropped = false);
std::string detailsOf(const Event& event);
/// By x, with the divergences if there are exactly two runs.
std::vector<Occurrence> occurrencesOf(const std::vector<Run>& runs, const Tolerance& tolerance);

/// In a line: the first value that is not finite, or else a fall to zero or where the runs part.
Cell verdictOf(const std::vector<Run>& runs, const std::vector<Occurrence>& occurrences);

// Each table keeps alive what it shows.
Table seriesTable(const std::vector<Run>& runs);
Table pointTable(const std::vector<Run>& runs, std::optional<double> smoothing);
Table occurrenceTable(const std::vector<Run>& runs, std::vector<Occurrence> occurrences);

std::string logText(const Runs& runs, const OutputOptions& options, bool colour);
void writeLogJson(const Runs& runs, const OutputOptions& options, const std::vector<Picture>& pictures,
                  const std::function<void(std::string_view)>& write);
/// A line for each point and event that `now` has and `before` lacks.
std::string newsText(const std::vector<Run>& before, const std::vector<Run>& now);

} // namespace ts::logs
