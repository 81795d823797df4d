#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/logs/Json.h"
#include "core/logs/Numbers.h"
#include "core/logs/Readers.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace ts::logs {
namespace {

using simdjson::dom::element;
using simdjson::dom::object;

constexpr double usualFirstEpoch = 1e-6;

std::optional<double> numberUnder(const object& row, std::string_view key) {
    element value;
    return row[key].get(value) == simdjson::SUCCESS ? numberIn(value) : std::nullopt;
}

std::string_view textUnder(const object& row, std::string_view key) {
    std::string_view text;
    return row[key].get(text) == simdjson::SUCCESS ? text : "";
}

std::vector<element> listUnder(const object& row, std::string_view key) {
    std::vector<element> items;
    if (simdjson::dom::array list; row[key].get(list) == simdjson::SUCCESS)
        for (const element item : list)
            items.push_back(item);
    return items;
}

std::vector<std::string> textsUnder(const object& row, std::string_view key) {
    std::vector<std::string> texts;
    for (const element item : listUnder(row, key))
        texts.push_back(item.is_string() ? std::string(item.get_string().value_unsafe()) : simdjson::minify(item));
    return texts;
}

class OpenPifPafReader final : public LineReader {
public:
    explicit OpenPifPafReader(double firstEpoch) : m_firstEpoch(firstEpoch) {}

    void read(const Lines& lines, RawRun& run) override {
        lines.forEach([&](std::string_view line, Index number) {
            const std::string_view json = jsonPartOf(line);
            if (const std::optional<object> row = json.empty() ? std::nullopt : m_parser.parse(json))
                addRow(*row, number, run);
            else if (!json.empty())
                run.warnAtLine(number, "skipped a line of broken JSON");
        });
    }

private:
    void addRow(const object& row, Index line, RawRun& run) {
        const std::string type(textUnder(row, "type"));
        if (type == "config" && !m_fields)
            m_fields = textsUnder(row, "field_names");
        double epoch = numberUnder(row, "epoch").value_or(absent);
        if (const std::optional<double> batch = numberUnder(row, "batch"))
            epoch += *batch / numberUnder(row, "n_batches").value_or(std::numeric_limits<double>::infinity());
        if (type != "train" && type != "train-epoch" && type != "val-epoch")
            return;
        if (!std::isfinite(epoch))
            return run.warnAtLine(line, "skipped a row that has no epoch");
        if (epoch < m_firstEpoch) {
            if (!std::isfinite(numberUnder(row, "loss").value_or(0)))
                run.warnAtLine(line, "left out a loss that is not finite, as it comes before --first-epoch");
            return;
        }

        const double time = firstDateIn(textUnder(row, "asctime")).value_or(absent);
        run.startRow({.epoch = epoch, .time = time});
        const double lossIndex = type == "train" ? numberUnder(row, "loss_index").value_or(0) : 0;
        for (const auto [key, value] : row)
            if (const std::optional<double> number = value.is_null() ? missingValue : numberIn(value);
                number && key != "epoch" && key != "batch" && key != "n_batches" && key != "loss_index")
                run.add(type + "/" + std::string(key) +
                            (key == "loss" && lossIndex != 0 ? "_" + std::to_string(std::lround(lossIndex)) : ""),
                        *number);
        addFields(listUnder(row, "head_losses"), type + "/head/", run);
        if (type == "train") {
            addFields(listUnder(row, "mtl_sigmas"), "train/sigma/", run);
            if (const auto total = numberUnder(row, "time"), loading = numberUnder(row, "data_time");
                loading && total.value_or(0) != 0)
                run.add("train/preprocess_percent", 100 * *loading / *total);
        }
        if (!std::isnan(time))
            addDurations(type, std::floor(time), run);
    }

    /// A head that a batch has no data for is null.
    void addFields(const std::vector<element>& values, const std::string& prefix, RawRun& run) const {
        for (std::size_t i = 0; i < values.size(); ++i)
            if (const std::optional<double> number = numberIn(values[i]))
                run.add(prefix + (m_fields && i < m_fields->size() ? (*m_fields)[i] : "field " + std::to_string(i)),
                        *number);
    }

    void addDurations(const std::string& type, double seconds, RawRun& run) {
        if (type == "train") {
            m_start = m_start.value_or(seconds);
            m_epochStart = m_epochStart.value_or(seconds);
            run.add("train/hours", (seconds - *m_start) / 3600);
        } else if (type == "train-epoch") {
            if (const std::optional<double> before = std::exchange(m_epochStart, seconds))
                run.add("train-epoch/minutes", (seconds - *before) / 60);
        }
    }

    double m_firstEpoch;
    JsonParser m_parser;
    std::optional<std::vector<std::string>> m_fields;
    std::optional<double> m_start;
    std::optional<double> m_epochStart;
};

std::vector<std::string> usualLabels(std::size_t count) {
    if (count == 10)
        return {"AP", "AP0.5", "AP0.75", "APM", "APL", "AR", "AR0.5", "AR0.75", "ARM", "ARL"};
    if (count == 12)
        return {"AP", "AP0.5", "AP0.75", "APS", "APM", "APL", "ART1", "ART10", "AR", "ARS", "ARM", "ARL"};
    return {};
}

} // namespace

std::unique_ptr<LineReader> openPifPafReader(const ReadOptions& options) {
    return std::make_unique<OpenPifPafReader>(options.firstEpoch.value_or(usualFirstEpoch));
}

std::vector<StatsFile> statsFilesOf(const std::vector<std::string>& logs, const ReadOptions& options) {
    static const re2::RE2 ending(R"(\.epoch(\d{1,9})\.(?:evalcoco-edge(\d{1,9})(-.+)?|(eval-.+))\.stats\.json)");
    std::vector<StatsFile> files;
    for (const std::filesystem::path log : logs) {
        const std::string stem = log.extension() == ".log" ? log.stem() : log.filename();
        std::error_code unreadable;
        for (const auto& entry :
             std::filesystem::directory_iterator(log.has_parent_path() ? log.parent_path() : ".", unreadable)) {
            const std::string name = entry.path().filename();
            std::string epoch, edge, modifiers, group;
            if (name.starts_with(stem) &&
                re2::RE2::FullMatch(name.substr(stem.size()), ending, &epoch, &edge, &modifiers, &group) &&
                (edge.empty() || parseNumber<Index>(edge) == options.evalEdge) &&
                numberOf(epoch) >= options.firstEpoch.value_or(usualFirstEpoch))
                files.push_back({entry.path(), *numberOf(epoch), edge.empty() ? group : "eval" + modifiers});
        }
    }
    std::ranges::stable_sort(files, {}, [](const StatsFile& file) { return std::tie(file.epoch, file.group); });
    return files;
}

void readStatsFile(const StatsFile& file, RawRun& run) try {
    const BytesPtr bytes = openInputFile(file.path);
    const std::string text = bytes->readAll().append(TextStream::padding, ' ');
    JsonParser parser;
    const std::optional<object> root = parser.parse(std::string_view(text).substr(0, bytes->size()));
    const std::vector<element> stats = root ? listUnder(*root, "stats") : std::vector<element>();
    std::vector<std::string> labels = root ? textsUnder(*root, "text_labels") : std::vector<std::string>();
    labels = labels.empty() ? usualLabels(stats.size()) : labels;
    if (stats.empty() || labels.size() < stats.size())
        return run.warn(file.path, {}, "skipped: it is not JSON with a list of stats and their labels");
    run.startRow({.epoch = file.epoch});
    for (std::size_t i = 0; i < stats.size(); ++i)
        if (const std::optional<double> number = numberIn(stats[i]))
            run.add(file.group + "/" + labels[i], *number);
    const std::vector<element> counts = listUnder(*root, "count_ops");
    for (std::size_t i = 0; i < std::min<std::size_t>(counts.size(), 2); ++i)
        if (numberIn(counts[i]) > 0)
            run.add(file.group + (i == 0 ? "/gmacs" : "/mparams"), *numberIn(counts[i]) / (i == 0 ? 1e9 : 1e6));
} catch (const Error& error) {
    run.warn(file.path, {}, "skipped: " + error.problem().cause);
}

} // namespace ts::logs
