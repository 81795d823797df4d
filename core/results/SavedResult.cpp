#include "core/results/SavedResult.h"

#include "core/base/SplitMix.h"
#include "core/compare/ComparisonOutput.h"
#include "core/exchange/Hdf5Writer.h"
#include "core/results/InMemory.h"
#include "core/results/Replanning.h"
#include "core/results/Seal.h"
#include "core/results/Stored.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace ts::results {
namespace {

constexpr const char* versionName = "tensorscope_result";
/// Tells a file that has lost its checksum from one that was saved before there were any.
constexpr const char* sealedName = "has_checksum";
constexpr const char* arrayName = "job_array";

/// What a tensor with that dtype reads as.
DType typeNamed(const std::string& dtypeName) {
    const auto* narrow = quantised::findNarrowType(&quantised::NarrowType::name, dtypeName);
    return narrow ? narrow->wide : findDType(&DTypeInfo::name, dtypeName).value_or(DType::F32);
}

class StandIn final : public Tensor {
public:
    StandIn(const Shape& shape, const std::string& dtypeName, std::function<TensorPtr()> original)
        : Tensor(typeNamed(dtypeName), shape), m_dtypeName(dtypeName), m_original(std::move(original)) {}

    std::string_view dtypeName() const override { return m_dtypeName; }
    void readRange(Index first, Index count, std::byte* out) const override {
        if (!m_original)
            throw Error({.cause = "a saved result holds no values", .remedy = "open the dumps"});
        m_original()->readRange(first, count, out);
    }

private:
    std::string m_dtypeName;
    std::function<TensorPtr()> m_original;
};

std::string fingerprintOf(const Json& request, const Comparison& comparison) {
    std::uint64_t hash = 0;
    const auto add = [&hash](std::string_view text) {
        for (const char byte : text)
            hash = splitMix(hash, static_cast<unsigned char>(byte));
    };
    JsonWriter text;
    text.write(request);
    add(text.finish());
    for (const PairRow& row : comparison.rows)
        add(row.label() + toText(row.shapeOf(Side::Baseline).value_or(Shape())) +
            toText(row.shapeOf(Side::Target).value_or(Shape())));
    for (const DumpPtr& dump : {comparison.baseline, comparison.target, comparison.knownGood}) {
        for (const std::string& file : dump ? std::span(dump->files) : std::span<const std::string>()) {
            std::error_code ignored;
            add(fmt::format("{} {};", std::filesystem::file_size(file, ignored),
                            std::filesystem::last_write_time(file, ignored).time_since_epoch().count()));
        }
    }
    return fmt::format("{:016x}", hash);
}

/// The table again, a dataset a column, for other programs.
void addColumns(const Table& table, std::vector<NamedTensor>& numbers, std::vector<NamedTexts>& texts) {
    for (const Column& column : table.columns) {
        std::vector<double> values;
        NamedTexts words{"pairs/" + column.key};
        for (const std::size_t row : table.rows) {
            if (const Cell cell = column.cell(row); column.look == Look::Text)
                words.texts.push_back(printable(exactText(cell)));
            else
                values.push_back(cell.number().value_or(std::nan("")));
        }
        if (column.look == Look::Text)
            texts.push_back(std::move(words));
        else
            numbers.push_back({words.name, inMemory(DType::F64, {std::ssize(table.rows)}, values)});
    }
}

DumpPtr openSide(const Json& request, const std::string& folder, std::string_view side) {
    return openDump(std::filesystem::path(folder) / request[side].spelling(),
                    parseRawOptions(request["dtype"].spelling(), request["shape"].spelling()));
}

} // namespace

TensorPtr standIn(const Shape& shape, const std::string& dtypeName, std::function<TensorPtr()> original) {
    return std::make_shared<StandIn>(shape, dtypeName, std::move(original));
}

SavedResult startResult(Comparison planned, const std::string& dtype, const std::string& shape) {
    Json request = Json::object(
        {{"baseline", planned.baseline->path}, {"target", planned.target->path}, {"dtype", dtype}, {"shape", shape}});
    saveOptions(optionsOf(planned.options.request), request);
    const PairingOptions& pairing = planned.options.pairing;
    for (const auto& [key, step] :
         {std::pair("baseline_step", pairing.baselineStep), {"target_step", pairing.targetStep}})
        if (step)
            request.set(key, step);
    SavedResult result{request, std::filesystem::current_path().string(), fingerprintOf(request, planned),
                       std::move(planned)};
    result.previews.resize(result.comparison.rows.size());
    return result;
}

Comparison planAgain(const SavedResult& result, const std::vector<PairRow>& rows) {
    const Json& request = result.request;
    const DumpPtr baseline = openSide(request, result.folder, "baseline");
    const DumpPtr target = openSide(request, result.folder, "target");
    for (const bool isOfFirstRelease : {false, true}) {
        Comparison comparison =
            isOfFirstRelease
                ? planComparison(asFirstReleaseRead(*baseline), asFirstReleaseRead(*target), result.comparison.options)
                : planComparison(baseline, target, result.comparison.options);
        if (isOfFirstRelease)
            comparison.rows = arrangedLike(rows, comparison.rows);
        if (fingerprintOf(request, comparison) == result.fingerprint)
            return comparison;
    }
    throw Error(
        {.file = request["target"].spelling(),
         .cause = "the dumps have changed since the parts were made, or the release that made them misread them",
         .remedy = "run the shards again"});
}

std::vector<std::string> filesNamedBy(const Json& request, const std::string& folder) {
    std::vector<std::string> files{std::filesystem::path(folder) / request["map"].spelling(),
                                   std::filesystem::path(folder) / request["tokenizer"].spelling()};
    for (const std::string_view side : {"baseline", "target", "known_good"}) {
        if (request[side].isNull())
            continue;
        try {
            std::ranges::copy(openSide(request, folder, side)->files, std::back_inserter(files));
        } catch (const Error&) { // it is gone, or is a file that can no longer be read
            files.push_back(std::filesystem::path(folder) / request[side].spelling());
        }
    }
    return files;
}

void writeResult(OutputFile& file, const SavedResult& result, const Control& control) {
    const std::string json = resultJson(result);
    const Index rows = std::ssize(result.previews);
    std::vector<NamedTensor> tensors{{versionName, inMemory(DType::I64, {}, Shape{formatVersion})},
                                     {"comparison", inMemory(DType::U8, {std::ssize(json)}, json)},
                                     {sealedName, inMemory(DType::I64, {}, Shape{1})}};
    if (const std::optional<JobArray>& array = result.array)
        tensors.push_back({arrayName, inMemory(DType::I64, {3}, Shape{array->first, array->step, array->count})});
    std::vector<double> ranges;
    Shape counts;
    Shape cells;
    for (Index row = 0; const Preview& preview : result.previews) {
        ranges.insert(ranges.end(),
                      {preview.values.low, preview.values.high, preview.differences.low, preview.differences.high});
        for (Shape histogram : preview.histograms) {
            histogram.resize(Preview::bins);
            std::ranges::copy(histogram, std::back_inserter(counts));
        }
        std::ranges::copy(preview.cell, std::back_inserter(cells));
        if (preview.heatmaps)
            tensors.push_back({"heatmaps/" + std::to_string(row), preview.heatmaps});
        ++row;
    }
    tensors.push_back({"histograms/ranges", inMemory(DType::F64, {rows, 2, 2}, ranges)});
    tensors.push_back({"histograms/counts", inMemory(DType::I64, {rows, 3, Preview::bins}, counts)});
    tensors.push_back({"heatmaps/cell", inMemory(DType::I64, {rows, 2}, cells)});
    std::vector<NamedTexts> texts;
    addColumns(pairTable(result.comparison.rows), tensors, texts);
    writeHdf5(file, tensors, texts, control);
    seal(file);
    file.commit();
}

bool isResult(const Dump& dump) {
    return dump.format == "hdf5" &&
           (std::ranges::count(dump.entries, versionName, &DumpEntry::name) > 0 || hasSeal(dump.path));
}

SavedResult readResult(const Dump& file) {
    std::unordered_map<std::string_view, TensorPtr> datasets;
    for (const DumpEntry& entry : file.entries)
        datasets[entry.name] = entry.tensor;
    const auto read = [&]<class Values>(const std::string& name, DType type, std::optional<Index> count,
                                        Values values) {
        const TensorPtr& tensor = datasets[name];
        if (!tensor || tensor->type() != type || tensor->count() != count.value_or(tensor->count()) ||
            tensor->count() * sizeOf(type) > file.bytes)
            throwDamaged(file.path, "/" + name, "it is missing, or has another type or size");
        values.resize(tensor->count());
        if (!values.empty())
            tensor->readRange(0, tensor->count(), reinterpret_cast<std::byte*>(values.data()));
        return values;
    };
    if (!isResult(file))
        throw Error({.file = file.path, .cause = "it is no saved result"});
    if (const Index version = read(versionName, DType::I64, 1, Shape()).front(); version != formatVersion)
        throw Error({.file = file.path,
                     .cause = fmt::format("it is a saved result of version {}, and this Tensorscope knows version {}",
                                          version, formatVersion),
                     .remedy = "open it with a newer Tensorscope"});
    if ((datasets.contains(sealedName) || hasSeal(file.path)) && !matchesSeal(file.path))
        throw Error({.file = file.path,
                     .cause = "the file is damaged, or another program changed it: its checksum does not match",
                     .remedy = "copy it again, or repeat the command that saved it"});
    SavedResult result = parseResult(read("comparison", DType::U8, {}, std::string()), file.path);
    if (datasets.contains(arrayName)) {
        const Shape ids = read(arrayName, DType::I64, 3, Shape());
        if (ids[0] < 0 || ids[1] < 1 || ids[2] < 1 || std::ranges::max(ids) > std::numeric_limits<std::int32_t>::max())
            throwDamaged(file.path, std::string("/") + arrayName, "these are no ids of tasks");
        result.array = JobArray{ids[0], ids[1], ids[2]};
    }
    const Index rows = std::ssize(result.comparison.rows);
    const auto ranges = read("histograms/ranges", DType::F64, rows * 4, std::vector<double>());
    const Shape counts = read("histograms/counts", DType::I64, rows * 3 * Preview::bins, Shape());
    const Shape cells = read("heatmaps/cell", DType::I64, rows * 2, Shape());
    for (Index row = 0; row < rows; ++row) {
        Preview preview{{ranges[4 * row], ranges[4 * row + 1]}, {ranges[4 * row + 2], ranges[4 * row + 3]}};
        for (Index channel = 0; channel < 3 && result.comparison.rows[row].metrics; ++channel)
            preview.histograms[channel].assign(counts.begin() + (3 * row + channel) * Preview::bins,
                                               counts.begin() + (3 * row + channel + 1) * Preview::bins);
        preview.cell = {std::max<Index>(cells[2 * row], 1), std::max<Index>(cells[2 * row + 1], 1)};
        if (const auto found = datasets.find("heatmaps/" + std::to_string(row)); found != datasets.end())
            preview.heatmaps = found->second;
        if (preview.heatmaps && (preview.heatmaps->shape().size() != 3 || preview.heatmaps->shape()[0] != 2))
            throwDamaged(file.path, "/heatmaps/" + std::to_string(row), "it is no pair of pictures");
        result.previews.push_back(std::move(preview));
    }
    return result;
}

} // namespace ts::results
