#pragma once

// One reader for each format. A reader keeps what it needs of earlier lines, and goes on when the file has grown.

#include "core/logs/CsvHeader.h"
#include "core/logs/RawRun.h"
#include "core/logs/TextStream.h"

namespace ts::logs {

class LineReader {
public:
    virtual ~LineReader() = default;
    virtual void read(const Lines& lines, RawRun& run) = 0;
    /// Adds what it is holding back for lines that, as things stand, have not come, and its last warnings.
    virtual void finish(RawRun&) const {}
};

std::unique_ptr<LineReader> csvReader(const CsvHeader& header);
std::unique_ptr<LineReader> jsonLinesReader();
std::unique_ptr<LineReader> consoleReader(const std::vector<Pattern>& patterns);
std::unique_ptr<LineReader> openPifPafReader(const ReadOptions& options);

/// The evaluation files beside OpenPifPaf's logs, in the order of their epochs.
struct StatsFile {
    std::string path;
    double epoch = 0;
    std::string group;
};
std::vector<StatsFile> statsFilesOf(const std::vector<std::string>& logs, const ReadOptions& options);
void readStatsFile(const StatsFile& file, RawRun& run);

/// Reads a whole trainer_state.json, array of rows or object of columns, or returns false if the file is something
/// else. Throws an Error if the first is broken.
bool readJsonDocument(const Bytes& file, RawRun& run, const Control& control);

class EventFileReader {
public:
    static bool recognises(const Bytes& file);

    /// With `waits`, an unfinished record is left for the next call.
    void read(const Bytes& file, bool waits, RawRun& run, const Control& control);
    /// Goes on to the run's next file.
    void restart() {
        m_offset = 0;
        ++m_file;
    }

private:
    void readEvent(std::string_view data, RawRun& run);
    void readValue(std::string_view data, RawRun& run);

    /// Nothing once the file cannot be followed further.
    std::optional<std::uint64_t> m_offset = 0;
    /// Counts from 1.
    std::uint32_t m_file = 0;
    /// Only a tag's first value need name its plugin.
    std::map<std::string, bool, std::less<>> m_isScalar;
};

/// The `vdlrecords` files of VisualDL.
class VisualDlReader {
public:
    static bool recognises(const Bytes& file);

    /// With `waits`, an unfinished record is left for the next call.
    void read(const Bytes& file, bool waits, RawRun& run, const Control& control);
    /// Goes on to the run's next file.
    void restart() {
        m_offset = 0;
        ++m_file;
    }

private:
    void readValue(std::string_view data, RawRun& run) const;

    /// Nothing once the file cannot be followed further.
    std::optional<std::uint64_t> m_offset = 0;
    /// Counts from 1.
    std::uint32_t m_file = 0;
};

/// By the parts of their names that TensorBoard and VisualDL look for.
inline bool isNamedAsEvents(std::string_view name) {
    return name.find("tfevents") != std::string_view::npos;
}
inline bool isNamedAsVisualDl(std::string_view name) {
    return name.find("vdlrecords") != std::string_view::npos;
}

} // namespace ts::logs
