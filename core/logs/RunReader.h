#pragma once

#include "core/logs/Readers.h"

namespace ts::logs {

/// What a text file's lines, so far, say of its format.
class FormatClues {
public:
    void read(const Lines& lines);

    bool isBlank() const { return m_lines == 0; }
    bool mayBeTrainerState() const { return m_namesHistory && m_head.front().text.find('{') != std::string::npos; }
    bool isJsonArray() const;
    /// It starts as one object whose first member is a list or an object.
    bool mayBeJsonColumns() const;
    /// Any format but those that are one JSON document.
    std::string format() const;
    std::optional<CsvHeader> csvHeader() const { return findCsvHeader(m_head); }
    std::optional<Problem> tableFault() const { return faultOfTable(m_head); }

private:
    Index m_lines = 0;
    Index m_objects = 0;
    bool m_namesHistory = false;
    bool m_hasHeadLosses = false;
    std::vector<NumberedLine> m_head;
};

/// Reads the files of one run in order, and later only what has been added to the last of them.
class RunReader {
public:
    explicit RunReader(ReadOptions options) : m_options(std::move(options)) {}

    /// Returns whether anything has changed. After an Error or Cancelled, the next call starts afresh.
    bool update(const std::vector<std::string>& paths, const Control& control);
    /// Unless it is following, this uses up the reader.
    Runs result();

    const std::string& format() const { return m_state.format; }
    bool isBlank() const { return m_state.isBlank; }
    /// Why the last file, which looks like a table, was not read as one.
    std::optional<Problem> tableFault() const {
        return m_state.format == "text" && m_options.patterns.empty() ? m_state.cursor.clues.tableFault()
                                                                      : std::nullopt;
    }

private:
    /// What tells that a file is another, or has changed.
    struct Identity {
        std::string path;
        std::uint64_t inode = 0;
        std::uint64_t size = 0;
        std::int64_t modified = 0;

        static Identity of(const std::string& path);
        bool operator==(const Identity&) const = default;
    };

    /// The file that is being read.
    struct Cursor {
        std::string format;
        std::optional<CsvHeader> header;
        FormatClues clues;
        TextStream clueStream;
        TextStream stream;
        /// The last bytes that were read, which a rewrite would change.
        std::string ending;
    };

    struct State {
        std::vector<Identity> files;
        Cursor cursor;
        std::string format;
        bool isBlank = true;
        RawRun run;
        std::string readerFormat;
        std::unique_ptr<LineReader> reader;
        EventFileReader events;
        VisualDlReader visualDl;
    };

    /// A run, as it is if its first file turns out to be JSON Lines.
    struct EarlyRun {
        std::unique_ptr<LineReader> reader = jsonLinesReader();
        RawRun run;
    };

    /// It parses a file that starts as JSON Lines in the same pass, unless other lines came before or may come later.
    std::optional<EarlyRun> readClues(const Bytes& file, bool mayGrow, const Control& control);
    bool canGoOn(const std::vector<Identity>& now) const;
    /// Returns false if the new lines change what the earlier ones mean.
    bool readOn(const Bytes& file, bool mayGrow, const Control& control);
    bool readText(const Bytes& file, bool mayGrow, const Control& control);
    bool readFiles(std::vector<Identity> now, const Control& control);

    ReadOptions m_options;
    State m_state;
    std::vector<StatsFile> m_statsFiles;
    std::vector<Identity> m_statsIdentities;
};

} // namespace ts::logs
