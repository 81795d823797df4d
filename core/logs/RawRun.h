#pragma once

#include "core/logs/Blanks.h"
#include "core/logs/Options.h"
#include "core/logs/Restarts.h"

#include <map>
#include <utility>

namespace ts::logs {

/// The rows of a run as its readers find them, before steps are mended and restarts applied.
class RawRun {
public:
    using SeriesId = std::uint32_t;

    /// How sure a reader is that what it has found is a series.
    enum class Trust { None, IfItRecurs, Full };

    SeriesId seriesOf(std::string_view name);
    /// A row that gets no value or blank leaves no trace.
    void startRow(const Stamp& stamp, const Origin& origin = {}) { m_nextRow = {stamp, origin}; }
    void add(SeriesId series, double value) {
        if (m_nextRow)
            keepRow();
        const auto row = static_cast<std::uint32_t>(m_stamps.size() - 1);
        if (isMissing(value))
            return m_blanks[series].add(row);
        m_series[series].values.push_back(value);
        m_series[series].rows.push_back(row);
    }
    void add(std::string_view series, double value) { add(seriesOf(series), value); }
    void replaceLast(SeriesId series, double value) { m_series[series].values.back() = value; }
    /// Makes room for so many times its rows, which spares copying them as they grow.
    void expect(double factor);
    /// A series has full trust unless this says otherwise.
    void setTrust(SeriesId series, Trust trust) { m_trust[series] = trust; }
    /// Every series restarts at this step.
    void purge(const Stamp& stamp, std::uint32_t writer) { m_purges.push_back({m_stamps.size(), stamp, writer}); }
    /// Says that the series named "RUN - NAME" belong to a run of their own.
    void addInnerRun(const std::string& label);

    /// The warnings of one cause in one file become one.
    void warn(const std::string& file, const std::string& place, const std::string& cause) {
        warn({file, place, cause}, 1);
    }
    void warn(const Problem& problem, Index times);
    /// The file that is being read.
    void warnAtLine(Index line, const std::string& cause) { warn(m_file, "line " + std::to_string(line), cause); }
    void setFile(const std::string& file) { m_file = file; }
    const std::string& file() const { return m_file; }

    /// The analysed runs that have any series. That of a file with no inner runs has an empty label.
    Runs finish(const std::string& format, const ReadOptions& options) &&;

private:
    void keepRow();
    /// An index in m_innerRuns, or its size.
    std::size_t innerRunOf(const Series& series) const;
    void settleBlanks();
    /// Those of this trust that do not earn their place.
    void dropUntrusted(Trust trust);
    /// Drops the rows that have no place among others that have, and those before the first epoch.
    void dropUnwanted(const ReadOptions& options);

    std::vector<Series> m_series;
    std::vector<Blanks> m_blanks;
    std::vector<Trust> m_trust;
    std::map<std::string, SeriesId, std::less<>> m_ids;
    std::vector<Stamp> m_stamps;
    Origins m_origins;
    std::optional<std::pair<Stamp, Origin>> m_nextRow;
    std::vector<Purge> m_purges;
    std::vector<std::string> m_innerRuns;
    std::string m_file;
    std::vector<std::pair<Problem, Index>> m_warnings;
};

} // namespace ts::logs
