#include "core/watch/Reader.h"

#include "core/base/Text.h"
#include "core/dumps/Base64Bytes.h"
#include "core/json/Json.h"
#include "core/watch/Growth.h"
#include "core/watch/History.h"
#include "core/watch/LineCursor.h"

#include <unistd.h>

#include <algorithm>
#include <cfloat>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

namespace ts::watch {
namespace {

namespace fs = std::filesystem;

constexpr Index knownVersion = 1;

bool isRankFile(const fs::path& path) {
    constexpr std::string_view prefix = "watch-rank";
    const std::string stem = path.stem();
    return path.extension() == ".jsonl" && stem.starts_with(prefix) &&
           parseNumber<unsigned>(stem.substr(prefix.size()));
}

Index countIn(const Json& line, std::string_view key) {
    const Index count = line.member(key).integer();
    return count >= 0 && count < Index{1} << 48 ? count : throw Json::Misfit{std::string(key)};
}

/// Of the findings of several ranks, the cause comes before what the others received from it.
auto precedenceOf(const Finding& finding) {
    return std::tuple(finding.step, finding.isBackward, !finding.op, !finding.dump, finding.rank);
}

} // namespace

/// All that has been read so far.
class Reader::Progress {
public:
    explicit Progress(const std::string& path) { m_record.path = path; }

    /// Returns false if the files no longer hold what was read.
    bool reopen(const std::vector<std::string>& files) {
        for (const std::string& file : files)
            if (!m_ranks[file].lines.reopen(file))
                return false;
        if (std::exchange(m_record.files, files) != files)
            m_published = nullptr;
        return m_ranks.size() == files.size();
    }

    /// The rank that is furthest behind reads on, so that a step is joined before it is pooled.
    RecordPtr readOn(const Control& control) {
        std::set<std::pair<Index, std::string>> waiting;
        for (const auto& [file, rank] : m_ranks)
            waiting.emplace(rank.lastStep, file);
        while (!waiting.empty()) {
            control.check();
            auto turn = waiting.extract(waiting.begin());
            Rank& rank = m_ranks.at(turn.value().second);
            if (std::optional<std::string> line = rank.lines.next()) {
                if (!trimmed(*line).empty() || rank.lines.lineNumber() == 1)
                    take(std::move(*line), turn.value().second, rank);
                m_published = nullptr;
                control.report(rank.lines.fractionRead());
                turn.value().first = rank.lastStep;
                waiting.insert(std::move(turn));
            }
        }
        return m_published ? m_published : m_published = finished(control);
    }

private:
    struct Rank {
        LineCursor lines;
        Index number = 0;
        /// The tensor of each of its columns; nothing for one of a kind that came later than this reader.
        std::vector<std::optional<std::size_t>> columns;
        Index lastStep = -1;
        Index steps = 0;
        bool hasEnded = false;
    };

    void take(std::string text, const std::string& file, Rank& rank) {
        const auto refusal = [&](const std::string& cause, const std::string& remedy = {}) {
            return Error({file, "line " + std::to_string(rank.lines.lineNumber()), cause, remedy});
        };
        try {
            const Json line = Json::parseForeign(std::move(text), file);
            const std::string& type = line.member("type").text();
            if ((type == "watch") != (rank.lines.lineNumber() == 1))
                throw Error({.cause = type == "watch" ? "a second run starts here" : "it is not the start of a watch"});
            if (type == "watch")
                takeHeader(line, rank);
            else if (type == "tensor")
                takeTensor(line, rank);
            else if (type == "step")
                takeStep(line, rank);
            else if (type == "first_nonfinite")
                takeFinding(line, file, rank);
            else if (type == "warning")
                takeWarning(line, file, rank);
            else if (type == "end")
                rank.hasEnded = true;
        } catch (const Json::Misfit& misfit) {
            throw refusal("'" + misfit.key + "' is missing, or has a value that it cannot have");
        } catch (const Error& error) {
            throw refusal(error.problem().cause, error.problem().remedy);
        }
    }

    void takeHeader(const Json& line, Rank& rank) {
        if (const Index version = countIn(line, "version"); version != knownVersion)
            throw Error({.cause = "it is a watch of version " + std::to_string(version) +
                                  ", and this Tensorscope knows version " + std::to_string(knownVersion),
                         .remedy = "open it with a newer Tensorscope"});
        rank.number = countIn(line, "rank");
        m_record.every = std::max(m_record.every, line["every"].asInteger().value_or(1));
    }

    void takeTensor(const Json& line, Rank& rank) {
        const std::optional<Kind> kind = line.member("kind").asChoice(Kind::ParameterGradient);
        rank.columns.emplace_back();
        if (!kind)
            return;
        Watched tensor{line.member("name").text(), line["module"].spelling(), *kind, line.member("dtype").text()};
        if (const std::optional<DType> type = findDType(&DTypeInfo::name, tensor.dtype); type && infoOf(*type).format)
            tensor.limit = infoOf(*type).format->largest;
        const auto [known, isNew] = m_places.try_emplace({tensor.name, *kind, tensor.dtype}, m_record.tensors.size());
        if (isNew)
            m_record.tensors.push_back(std::move(tensor));
        rank.columns.back() = known->second;
    }

    void takeStep(const Json& line, Rank& rank) {
        const Index step = countIn(line, "step");
        if (step < rank.lastStep)
            throw Error({.cause = "step " + std::to_string(step) + " follows step " + std::to_string(rank.lastStep)});
        rank.lastStep = step;
        rank.steps += line["unfinished"].isTrue() ? 0 : 1;
        m_record.steps = std::max(m_record.steps, rank.steps);
        m_record.end = std::max(m_record.end, step + 1);
        const bool isSkipped = line["skipped"].isTrue();
        if (isSkipped)
            m_skipped.insert(step);
        std::optional<double> scale = line["scale"].maybe(&Json::number);
        if (scale && !(*scale >= FLT_TRUE_MIN && *scale <= FLT_MAX)) // it is an f32, and halving ends at 0
            scale.reset();
        std::vector<Peak> peaks;
        if (!line["max_abs"].isNull())
            peaks = peaksIn(line["max_abs"].text(), rank, scale.value_or(1));
        for (std::size_t at = 0; at < peaks.size(); ++at)
            note(m_record.tensors[at], peaks[at], step, isSkipped && scale >= 1);
        m_history.add(step, scale, std::move(peaks));
    }

    std::vector<Peak> peaksIn(const std::string& base64, const Rank& rank, double scale) const {
        const BytesPtr bytes = base64.empty() ? bytesInMemory({}) : base64Bytes(bytesInMemory(base64));
        std::vector<float> values(rank.columns.size());
        if (bytes->size() != values.size() * sizeof(float))
            throw Error({.cause = "'max_abs' has " + counted(static_cast<Index>(bytes->size()), "byte") + " for " +
                                  counted(std::ssize(values), "tensor")});
        if (values.empty())
            return {};
        bytes->read(0, bytes->size(), values.data());
        std::vector<Peak> peaks(m_record.tensors.size());
        for (std::size_t at = 0; at < values.size(); ++at) {
            if (!rank.columns[at] || values[at] < 0)
                continue;
            const double value = values[at] / (m_record.tensors[*rank.columns[at]].isGradient() ? scale : 1);
            const double finite = std::isfinite(values[at]) ? std::min<double>(value, FLT_MAX) : -1;
            peaks[*rank.columns[at]].include({static_cast<float>(finite), std::isinf(values[at]), std::isnan(value)});
        }
        return peaks;
    }

    static void note(Watched& tensor, const Peak& peak, Index step, bool isRoutineSkip) {
        if (peak.isBroken() && !(isRoutineSkip && tensor.isGradient()))
            tensor.firstNonFiniteStep = std::min(tensor.firstNonFiniteStep.value_or(step), step);
        if (peak.finite < 0)
            return;
        if (!tensor.first || peak.finite > tensor.largest)
            std::tie(tensor.largest, tensor.largestStep) = std::pair(peak.finite, step);
        if (!tensor.first)
            tensor.first = peak.finite;
    }

    void takeFinding(const Json& line, const std::string& file, const Rank& rank) {
        const std::string& pass = line.member("pass").text();
        if (pass != "forward" && pass != "backward")
            throw Json::Misfit{"pass"};
        Finding finding{countIn(line, "step"),         rank.number,
                        line.member("name").text(),    pass == "backward",
                        line["op"].maybe(&Json::text), line["dump"].maybe(&Json::text),
                        line.member("text").text()};
        if (const std::optional<std::string> name = std::exchange(finding.dump, std::nullopt)) {
            if (name->find('/') != std::string::npos || name->find_first_not_of('.') == std::string::npos)
                throw Json::Misfit{"dump"};
            const fs::path dump = fs::absolute(file).parent_path() / *name;
            if (std::error_code absent; fs::exists(dump, absent))
                finding.dump = dump;
            else
                m_record.warnings.push_back({.file = dump, .cause = "the kept tensors are no longer there"});
        }
        if (m_record.finding && precedenceOf(*m_record.finding) <= precedenceOf(finding))
            return;
        m_history.keepApartAround(finding.step);
        m_record.finding = std::move(finding);
    }

    void takeWarning(const Json& line, const std::string& file, const Rank& rank) {
        if (m_said.insert(line.member("text").text()).second)
            m_record.warnings.push_back({.file = file, .cause = line["text"].text()});
        if (const Json& skip = line["incurable"]; !skip.isNull() && !m_record.incurable)
            m_record.incurable = {countIn(skip, "step"), rank.number, skip.member("name").text(), true,
                                  skip["op"].maybe(&Json::text)};
    }

    RecordPtr finished(const Control& control) const {
        const auto record = std::make_shared<Record>(m_record);
        record->spans = m_history.spans();
        record->skipped.assign(m_skipped.begin(), m_skipped.end());
        record->hasEnded = std::ranges::all_of(m_ranks, [](const auto& rank) { return rank.second.hasEnded; });
        for (std::size_t at = 0; at < record->tensors.size(); ++at)
            for (auto span = record->spans.rbegin(); span != record->spans.rend() && !record->tensors[at].last; ++span)
                if (const float value = span->peakOf(at).finite; value >= 0)
                    record->tensors[at].last = value;
        record->growing = growthIn(*record, control);
        return record;
    }

    Record m_record;
    History m_history;
    std::map<std::string, Rank> m_ranks;
    std::map<std::tuple<std::string, Kind, std::string>, std::size_t> m_places;
    std::set<Index> m_skipped;
    std::set<std::string> m_said;
    /// Null if there is news since it was made.
    RecordPtr m_published;
};

std::vector<std::string> rankFilesAt(const std::string& path) {
    std::vector<std::string> files;
    std::error_code error;
    if (isRankFile(path) && fs::is_regular_file(path, error))
        return {path};
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error))
        if (isRankFile(entry->path()))
            files.push_back(entry->path());
    std::ranges::sort(files, naturalLess);
    return files;
}

Reader::Reader(std::string path) : m_path(std::move(path)) {}

Reader::~Reader() = default;

RecordPtr Reader::update(const Control& control) {
    const std::lock_guard lock(m_mutex);
    std::unique_ptr<Progress> progress = std::move(m_progress);
    const std::vector<std::string> files = rankFilesAt(m_path);
    if (files.empty() && ::access(m_path.c_str(), R_OK) != 0)
        throw Error({.file = m_path, .cause = "cannot open: " + systemCause(errno)});
    if (files.empty())
        throw Error({.file = m_path,
                     .cause = "it is no watch folder, as it has no file such as watch-rank0.jsonl",
                     .remedy = "name the folder that tensorscope.watch(model, folder) has written"});
    if (!progress || !progress->reopen(files)) {
        progress = std::make_unique<Progress>(m_path);
        progress->reopen(files);
    }
    RecordPtr record = progress->readOn(control);
    m_progress = std::move(progress);
    return record;
}

} // namespace ts::watch
