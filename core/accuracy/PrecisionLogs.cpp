#include "core/accuracy/PrecisionLogs.h"

#include "core/accuracy/RecordSyntax.h"
#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <atomic>
#include <filesystem>

namespace ts {
namespace {

/// Cuts a log into records as it arrives, holding no more than one chunk and one record.
class LogReader {
public:
    explicit LogReader(Worker& worker) : m_worker(worker) {}

    void read(const Bytes& file, const Control& control, const std::function<void(std::uint64_t)>& advance) {
        constexpr std::uint64_t chunk = 1 << 20;
        std::string pending;
        TextDecoder decoder(file.head(TextDecoder::longestSignature));
        for (std::uint64_t offset = 0; offset < file.size(); offset += chunk) {
            control.check();
            const std::uint64_t count = std::min(chunk, file.size() - offset);
            decoder.decode(file.read(offset, count), offset + count == file.size(), pending);
            pending.erase(0, consume(pending, offset + count == file.size()));
            advance(count);
        }
    }

    Index firstDamagedLine() const { return m_firstDamagedLine; }

private:
    /// Takes every record that is known to be complete, and returns how much of the text is done with.
    std::size_t consume(std::string_view text, bool isLast) {
        constexpr std::size_t longestRecord = 1 << 16;
        std::size_t counted = 0;
        const auto countLinesTo = [&](std::size_t end) {
            m_line += std::count(text.begin() + counted, text.begin() + end, '\n');
            return counted = end;
        };
        for (std::size_t marker = text.find(recordMarker); marker != std::string_view::npos;) {
            countLinesTo(marker);
            const std::size_t start = marker + recordMarker.size();
            marker = text.find(recordMarker, start);
            const std::string_view rest = text.substr(start, std::min(marker - start, longestRecord));
            const std::size_t lineEnd = rest.find('\n');
            const bool endsItsLine = lineEnd != std::string_view::npos;
            if (!endsItsLine && marker == std::string_view::npos && !isLast && rest.size() < longestRecord)
                return counted;
            add(parseRecord(rest.substr(0, lineEnd), endsItsLine, m_worker.names));
            counted = start;
        }
        // The end may be the start of a marker.
        return countLinesTo(std::max(counted, text.size() - std::min(text.size(), recordMarker.size())));
    }

    void add(const std::optional<Record>& record) {
        if (record)
            m_worker.records.emplace_back(*record).line = m_line;
        else if (m_worker.skipped++ == 0)
            m_firstDamagedLine = m_line;
    }

    Worker& m_worker;
    Index m_line = 1;
    Index m_firstDamagedLine = 0;
};

} // namespace

NoRecords::NoRecords(const std::string& path, Index damaged)
    : Error({.file = path,
             .cause = damaged > 0 ? "it has no sound [PRECISION] record, only " + counted(damaged, "damaged one")
                                  : "it is no tensor dump, and has no [PRECISION] record",
             .remedy = "to log them, run Paddle with FLAGS_check_nan_inf=1 FLAGS_check_nan_inf_level=3"}) {}

RunRecordsPtr readPrecisionLogs(const std::string& path, const std::vector<std::string>& files,
                                const Control& control) {
    auto run = std::make_shared<RunRecords>(RunRecords{.path = path, .files = files});
    run->workers.resize(files.size());
    std::vector<BytesPtr> contents;
    std::uint64_t total = 0;
    for (const std::string& file : files)
        total += contents.emplace_back(openInputFile(file))->size();

    std::atomic<std::uint64_t> done = 0;
    std::vector<Index> firstDamagedLines(files.size());
    parallelFor(files.size(), [&](std::size_t i) {
        run->workers[i].name = std::filesystem::path(files[i]).filename();
        LogReader reader(run->workers[i]);
        reader.read(*contents[i], control, [&](std::uint64_t count) {
            control.report(static_cast<double>(done += count) / static_cast<double>(total));
        });
        firstDamagedLines[i] = reader.firstDamagedLine();
    });

    Index sound = 0;
    Index damaged = 0;
    bool hasNames = false;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Worker& worker = run->workers[i];
        sound += std::ssize(worker.records);
        damaged += worker.skipped;
        hasNames = hasNames ||
                   std::ranges::any_of(worker.records, [](const Record& record) { return !record.tensor->empty(); });
        if (worker.skipped > 0)
            run->warnings.push_back({.file = files[i],
                                     .place = "line " + std::to_string(firstDamagedLines[i]),
                                     .cause = "skipped " + counted(worker.skipped, "damaged record") +
                                              (worker.skipped > 1 ? ", the first one here" : "")});
    }
    if (sound == 0)
        throw NoRecords(path, damaged);
    if (damaged > 0)
        run->omissions.push_back(counted(damaged, "damaged record") + " could not be read");
    if (!hasNames)
        run->warnings.push_back({.file = path,
                                 .cause = "no record has a tensor name, as is usual in dynamic-graph mode, so rows are "
                                          "told apart by op and order alone"});
    return run;
}

DType precisionOfRun(const RunRecords& run) {
    DType found = DType::F32;
    for (const Worker& worker : run.workers) {
        for (const Record& record : worker.records) {
            if (record.dtype && *record.dtype == "f16")
                return DType::F16;
            if (record.dtype && *record.dtype == "bf16")
                found = DType::BF16;
        }
    }
    return found;
}

} // namespace ts
