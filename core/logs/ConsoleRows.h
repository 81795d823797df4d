#pragma once

#include "core/logs/ConsoleLine.h"
#include "core/logs/RawRun.h"

namespace ts::logs {

/// Turns parsed lines into rows, with the rules that look back at earlier lines.
class ConsoleRows {
public:
    struct Source {
        Index number = 0;
        double time = absent;
        bool isUnfinished = false;
        /// A progress bar, which is drawn again and again.
        bool isBar = false;
        /// The user's pattern has said what is a metric.
        bool isTrusted = false;
    };

    /// Returns whether the line gave a value.
    bool add(ConsoleLine line, const Source& source, RawRun& run);

private:
    /// Where one writer is.
    struct Place {
        double epoch = absent;
        /// Counts the lines, so that the newer of two epochs can be told.
        Index epochAge = 0;
        /// It goes for the lines that name none.
        Phase phase = Phase::Unsaid;
        /// Since its last step or epoch.
        bool hasValues = false;
        /// A step that stood on a line of its own, for the lines below it.
        std::optional<std::pair<double, Origin>> heading;
    };
    /// The passes of a bar that names no epoch.
    struct Passes {
        double count = 0;
        double offset = 0;
    };
    struct Known {
        RawRun::Trust trust = RawRun::Trust::None;
        bool hasSteps = false;
        /// The characters of its last number.
        std::size_t length = 0;
        /// Its last point, if a bar gave it.
        std::optional<std::pair<Stamp, double>> barPoint;
        bool isBarRepeat = false;
        double historyEpochs = 0;
    };

    void settleCounts(ConsoleLine& line);
    Place& placeAfter(const ConsoleLine& line, std::uint32_t writer, bool hasValues);
    void keepCredible(ConsoleLine& line, const Source& source, std::vector<RawRun::Trust>& trust) const;
    void addHistory(const ConsoleLine& line, RawRun& run);
    void addValue(RawRun::SeriesId series, const ConsoleLine::Metric& metric, const Stamp& stamp, const Source& source,
                  RawRun& run);
    Known& knownOf(RawRun::SeriesId series);

    /// Writer 0, which names no rank, goes by whoever wrote last.
    std::map<std::uint32_t, Place> m_places;
    /// The last epoch that a line with no rank gave, which goes for every rank.
    Place m_shared;
    std::map<std::pair<std::uint32_t, double>, Passes> m_passes;
    std::vector<Known> m_known;
    Index m_lines = 0;
    bool m_sawPlace = false;
    bool m_sawNamedStep = false;
    bool m_sawNamedPlace = false;
    bool m_sawValue = false;
};

} // namespace ts::logs
