#include "core/logs/RunReader.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/logs/Json.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>

namespace ts::logs {
namespace {

/// Several times as fast as find() where the first character is common.
bool holds(std::string_view text, std::string_view part) {
    return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

std::string endingAt(const Bytes& file, std::uint64_t size) {
    const std::uint64_t count = std::min<std::uint64_t>(size, 256);
    return file.read(size - count, count);
}

/// A record's length has zeros in its high bytes, which tells a log from a table that is named after it.
bool mayBeBinary(const Bytes& file) {
    return file.size() < 8 || file.head(256).find('\0') != std::string::npos;
}

} // namespace

void FormatClues::read(const Lines& lines) {
    constexpr std::size_t headLines = 400; // 120 are looked at, but some may be only separators
    const bool mayHaveHeads = !m_hasHeadLosses && holds(lines.text, "\"head_losses\"");
    m_namesHistory = m_namesHistory || (m_lines < 10'000 && holds(lines.text, "\"log_history\""));
    lines.forEach([&](std::string_view line, Index number) {
        ++m_lines;
        if (m_head.size() < headLines)
            m_head.push_back({std::string(line.substr(0, 1 << 20)), number, lines.isUnfinished()});
        const std::string_view json = trimmed(jsonPartOf(line));
        if (!json.ends_with('}') || !(trimmed(json.substr(1)).starts_with('"') || json == "{}"))
            return;
        ++m_objects;
        m_hasHeadLosses =
            m_hasHeadLosses || (mayHaveHeads && holds(json, "\"head_losses\"") && holds(json, "\"type\""));
    });
}

bool FormatClues::isJsonArray() const {
    std::string start;
    for (std::size_t line = 0; line < std::min<std::size_t>(3, m_head.size()); ++line)
        start += m_head[line].text.substr(0, 80);
    std::erase_if(start, [](char c) { return c == ' ' || c == '\t'; });
    return start.starts_with("[{\"");
}

bool FormatClues::mayBeJsonColumns() const {
    static const Pattern start(R"(^\s*\{\s*"[^"]*"\s*:\s*(\[|\{\s*("\d+"|$)))", {});
    if (m_head.empty() || (m_lines > 1 && trimmed(m_head.front().text) != "{"))
        return false;
    return start.matches(m_head.front().text.substr(0, 200) + (m_lines > 1 ? m_head[1].text.substr(0, 200) : ""));
}

std::string FormatClues::format() const {
    return m_hasHeadLosses                             ? "openpifpaf"
           : m_objects > 0 && 2 * m_objects >= m_lines ? "jsonl"
           : csvHeader()                               ? "csv"
                                                       : "text";
}

RunReader::Identity RunReader::Identity::of(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0)
        return {path};
    return {path, status.st_ino, static_cast<std::uint64_t>(status.st_size),
            status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

bool RunReader::update(const std::vector<std::string>& paths, const Control& control) {
    std::vector<Identity> now(paths.size());
    std::ranges::transform(paths, now.begin(), Identity::of);
    const bool changed = now != m_state.files;
    try {
        if (changed && !(canGoOn(now) && readFiles(now, control))) {
            m_state = {};
            readFiles(now, control);
        }
    } catch (...) {
        m_state = {};
        throw;
    }
    m_statsFiles = m_state.format == "openpifpaf" ? statsFilesOf(paths, m_options) : std::vector<StatsFile>();
    std::vector<Identity> stats(m_statsFiles.size());
    std::ranges::transform(m_statsFiles, stats.begin(), [](const StatsFile& file) { return Identity::of(file.path); });
    return std::exchange(m_statsIdentities, stats) != stats || changed;
}

bool RunReader::canGoOn(const std::vector<Identity>& now) const {
    const std::vector<Identity>& before = m_state.files;
    if (before.empty() || now.size() < before.size() || !std::equal(before.begin(), before.end() - 1, now.begin()))
        return false;
    const Identity& was = before.back();
    const Identity& is = now[before.size() - 1];
    return is == was || (is.path == was.path && is.inode == was.inode && is.size > was.size &&
                         m_state.cursor.format != "trainer-state" && m_state.cursor.format != "json" &&
                         endingAt(*openInputFile(is.path), was.size) == m_state.cursor.ending);
}

bool RunReader::readFiles(std::vector<Identity> now, const Control& control) {
    const std::size_t known = m_state.files.size();
    for (std::size_t i = std::max<std::size_t>(known, 1) - 1; i < now.size(); ++i) {
        if (i >= known) {
            if (m_state.cursor.format == "csv") // the next file has a header of its own
                std::exchange(m_state.reader, {})->finish(m_state.run);
            m_state.cursor = {};
            m_state.events.restart();
            m_state.visualDl.restart();
        }
        const BytesPtr file = openInputFile(now[i].path);
        now[i].size = file->size(); // it may have grown meanwhile
        const auto share = [&](std::size_t files) {
            return static_cast<double>(files) / static_cast<double>(now.size());
        };
        m_state.run.setFile(file->path());
        if (!readOn(*file, m_options.following && i + 1 == now.size(), control.part(share(i), share(i + 1))))
            return false;
        m_state.cursor.ending = endingAt(*file, file->size());
        if (m_state.format.empty())
            m_state.format = m_state.cursor.format;
    }
    m_state.files = std::move(now);
    return true;
}

bool RunReader::readOn(const Bytes& file, bool mayGrow, const Control& control) {
    Cursor& cursor = m_state.cursor;
    // A file of records that is damaged at its very start is still better called that than text.
    const std::string_view name = lastPart(file.path(), "/");
    const bool hasEvents = EventFileReader::recognises(file) || isNamedAsEvents(name);
    if (!hasEvents && !VisualDlReader::recognises(file) && !(isNamedAsVisualDl(name) && mayBeBinary(file)))
        return readText(file, mayGrow, control);
    const std::string format = hasEvents ? "tensorboard" : "visualdl";
    if (!cursor.format.empty() && cursor.format != format)
        return false;
    cursor.format = format;
    m_state.isBlank = m_state.isBlank && file.size() == 0;
    if (hasEvents)
        m_state.events.read(file, m_options.following, m_state.run, control);
    else
        m_state.visualDl.read(file, m_options.following, m_state.run, control);
    return true;
}

std::optional<RunReader::EarlyRun> RunReader::readClues(const Bytes& file, bool mayGrow, const Control& control) {
    FormatClues& clues = m_state.cursor.clues;
    const bool isAlone = m_state.format.empty() && m_options.patterns.empty() && !m_options.following;
    std::optional<EarlyRun> early;
    double share = 0;
    m_state.cursor.clueStream.read(file, !mayGrow, control.quiet(), [&](const Lines& lines) {
        const bool isStart = share == 0;
        share += static_cast<double>(lines.text.size()) / static_cast<double>(file.size());
        parallelFor(early ? 2 : 1,
                    [&](std::size_t job) { job == 0 ? clues.read(lines) : early->reader->read(lines, early->run); });
        if (isStart && isAlone && share < 0.5 && clues.format() == "jsonl") {
            early = EarlyRun();
            early->run.setFile(file.path());
            early->reader->read(lines, early->run);
            early->run.expect(1.05 / share);
        }
        control.report(std::min(share, 1.0) * (early ? 1 : 0.2));
    });
    return early;
}

bool RunReader::readText(const Bytes& file, bool mayGrow, const Control& control) {
    Cursor& cursor = m_state.cursor;
    std::optional<EarlyRun> early = readClues(file, mayGrow, control);
    // Written on one line with no end, a whole document looks like an unfinished line.
    const char last = cursor.clues.isBlank() && file.size() > 0 ? endingAt(file, file.size()).back() : '\0';
    const bool isArray = last == ']' || cursor.clues.isJsonArray();
    if (m_options.patterns.empty() &&
        (isArray || last == '}' || cursor.clues.mayBeTrainerState() || cursor.clues.mayBeJsonColumns()) &&
        readJsonDocument(file, m_state.run, control.quiet())) {
        m_state.isBlank = false;
        return std::exchange(cursor.format,
                             isArray || (cursor.clues.mayBeJsonColumns() && !cursor.clues.mayBeTrainerState())
                                 ? "json"
                                 : "trainer-state")
            .empty();
    }
    if (cursor.clues.isBlank())
        return true;
    m_state.isBlank = false;

    // A later part of an OpenPifPaf run may have stopped before its first loss.
    const std::string found = m_options.patterns.empty() ? cursor.clues.format() : "text";
    const std::string format = m_state.format == "openpifpaf" && found == "jsonl" ? m_state.format : found;
    const std::optional<CsvHeader> header = format == "csv" ? cursor.clues.csvHeader() : std::nullopt;
    if (!cursor.format.empty() && (format != cursor.format || header != cursor.header))
        return false;
    if (cursor.format.empty() && (header || format != m_state.readerFormat)) {
        if (m_state.reader)
            m_state.reader->finish(m_state.run);
        m_state.reader = header              ? csvReader(*header)
                         : format == "jsonl" ? jsonLinesReader()
                         : format == "text"  ? consoleReader(m_options.patterns)
                                             : openPifPafReader(m_options);
    }
    if (cursor.format.empty() && format == "text" && m_options.patterns.empty() && cursor.clues.isJsonArray())
        m_state.run.warnAtLine(1, "a JSON array that is broken, or has no steps or epochs, is read as console text, "
                                  "which may misplace values");
    cursor.format = m_state.readerFormat = format;
    cursor.header = header;
    if (early && format == "jsonl" && !cursor.clueStream.droppedLine()) {
        m_state.reader = std::move(early->reader);
        m_state.run = std::move(early->run);
        return true;
    }
    early.reset();
    const bool hadDropped = cursor.stream.droppedLine().has_value();
    cursor.stream.read(file, !mayGrow, control.part(0.2, 1),
                       [this](const Lines& lines) { m_state.reader->read(lines, m_state.run); });
    if (cursor.stream.droppedLine() && !hadDropped)
        m_state.run.warnAtLine(*cursor.stream.droppedLine(),
                               "skipped a line of over " + byteSize(TextStream::longestLine));
    return true;
}

Runs RunReader::result() {
    RawRun run = m_options.following ? m_state.run : std::move(m_state.run);
    if (m_state.reader)
        m_state.reader->finish(run);
    for (const StatsFile& file : m_statsFiles)
        readStatsFile(file, run);
    Runs runs = std::move(run).finish(m_state.format, m_options);
    for (const auto* identities : {&m_state.files, &m_statsIdentities})
        for (const Identity& identity : *identities)
            runs.files.push_back(identity.path);
    return runs;
}

} // namespace ts::logs
