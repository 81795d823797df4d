#pragma once

#include "core/logs/Options.h"
#include "core/logs/Run.h"

#include <map>
#include <utility>

namespace ts::logs {

/// The rows of a run as its readers find them, before steps are mended and restarts applied.
class RawRun {
public:
    using SeriesId = std::uint32_t;

    SeriesId seriesOf(std::string_view name);
    /// A row that gets no value leaves no trace.
    void startRow(const Stamp& stamp) { m_nextRow = stamp; }
    void add(SeriesId series, double value) {
        if (m_nextRow)
            m_stamps.push_back(*std::exchange(m_nextRow, {}));
        m_series[series].values.push_back(value);
        m_series[series].rows.push_back(static_cast<std::uint32_t>(m_stamps.size() - 1));
    }
    void add(std::string_view series, double value) { add(seriesOf(series), value); }
    /// Every series restarts at this step.
    void purge(double step) { m_purges.push_back({m_stamps.size(), step}); }
    /// Says that the series named "RUN - NAME" belong to a run of their own.
    void addInnerRun(const std::string& label);

    /// The warnings of one cause in one file become one.
    void warn(const std::string& file, const std::string& place, const std::string& cause);
    /// The file that is being read.
    void warnAtLine(Index line, const std::string& cause) { warn(m_file, "line " + std::to_string(line), cause); }
    void setFile(const std::string& file) { m_file = file; }
    const std::string& file() const { return m_file; }

    /// The analysed runs that have any series. That of a file with no inner runs has an empty label.
    Runs finish(const std::string& format, const ReadOptions& options) &&;

    struct Purge {
        /// The rows before it.
        std::size_t rows;
        double step;
    };

private:
    std::vector<Series> m_series;
    std::map<std::string, SeriesId, std::less<>> m_ids;
    std::vector<Stamp> m_stamps;
    std::optional<Stamp> m_nextRow;
    std::vector<Purge> m_purges;
    std::vector<std::string> m_innerRuns;
    std::string m_file;
    std::vector<std::pair<Problem, Index>> m_warnings;
};

} // namespace ts::logs
