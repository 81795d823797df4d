#pragma once

#include "core/base/OutputFile.h"
#include "core/compare/Comparison.h"

#include <set>

namespace ts::results {

inline constexpr Index formatVersion = 1;

/// What can be drawn of a pair without its dumps.
struct Preview {
    static constexpr int bins = 64;
    static constexpr Index longestSide = 256;

    Interval values{0, 1};
    Interval differences{0, 1};
    /// By Channel; empty if the pair was not measured.
    std::array<std::vector<Index>, 3> histograms;
    /// f64 of the shape [2, rows, columns], or null. Each cell has the baseline's and the target's value at the worst
    /// of the `cell` rows and columns that it stands for.
    TensorPtr heatmaps;
    Shape cell{1, 1};
};

/// One of the shares of a comparison that several processes make.
struct Shard {
    Index index = 0;
    Index count = 1;

    bool operator==(const Shard&) const = default;
};

/// The ids of the tasks of a Slurm job array.
struct JobArray {
    Index first = 0;
    Index step = 1;
    Index count = 1;
};

struct SavedResult {
    /// The dumps' paths and the options, as they are stored. The fingerprint is of this very text, so it holds
    /// whatever options are added later.
    Json request;
    /// The folder that its relative paths start from.
    std::string folder;
    /// Of the request, the rows and the dumps' files.
    std::string fingerprint;
    /// Read back, its dumps have no entries and its tensors no values.
    Comparison comparison;
    /// One for each row.
    std::vector<Preview> previews;
    /// Set in a part, which has only some rows; `places` then has the index of each among all `rowCount`.
    std::optional<Shard> shard;
    Shape places;
    Index rowCount = 0;
    /// Set in a part that a task of one made.
    std::optional<JobArray> array;
};

/// A result that has its plan and no figures yet. `dtype` and `shape` are those of raw files, as they were typed.
SavedResult startResult(Comparison planned, const std::string& dtype, const std::string& shape);
/// Opens a result's dumps and pairs them again. Throws an Error if they have changed. `rows` are those that it was made
/// with, as the release that made it may have read less of the same files.
Comparison planAgain(const SavedResult& result, const std::vector<PairRow>& rows);
/// The files that a result was made from, as far as they are still there. It opens the dumps.
std::vector<std::string> filesNamedBy(const Json& request, const std::string& folder);
/// Counts the histograms of each measured row.
void addHistograms(SavedResult& result, const Backend& backend, const Control& control = {});
/// Sets the heatmaps of a measured row that is not empty.
void pool(const PairRow& row, Preview& preview, const Control& control);
/// Pools the origin and then the failing rows, in order, until the budget is spent.
void addHeatmaps(SavedResult& result, std::uint64_t budgetBytes, const Control& control = {});

/// Ends the file with a checksum, and commits it.
void writeResult(OutputFile& file, const SavedResult& result, const Control& control = {});
bool isResult(const Dump& dump);
/// Throws an Error if it is damaged, or of a later version.
SavedResult readResult(const Dump& file);

/// A tensor of a saved row. Reading it calls `original`, which by default throws an Error.
TensorPtr standIn(const Shape& shape, const std::string& dtypeName, std::function<TensorPtr()> original = {});

} // namespace ts::results
