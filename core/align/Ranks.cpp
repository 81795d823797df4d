#include "core/align/Ranks.h"

#include "core/base/Text.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <set>

namespace ts {
namespace {

using Files = std::vector<const DumpEntry*>;

std::optional<Index> parallelNumber(const DumpEntry& file, const std::string& key) {
    if (!file.place)
        return std::nullopt;
    const auto found = file.place->parallel.find(key);
    return found == file.place->parallel.end() ? std::nullopt : std::optional(found->second);
}

/// A modifier whose axis has several ranks.
struct Split {
    const Dims::Modifier* modifier;
    std::size_t dim;
    Index size;
    /// There is no parallel info, so the axis is all of the dump's ranks.
    bool isByRank;
};

/// In the order of joining.
std::vector<Split> splitsOf(const DumpEntry& file, const Dims& dims, const RankContext& context) {
    const bool hasInfo = file.place && std::ranges::any_of(file.place->parallel, [](const auto& number) {
                             return number.first.ends_with("_size");
                         });
    std::vector<Split> splits;
    for (std::size_t dim = 0; dim < dims.dims.size(); ++dim) {
        const std::vector<Dims::Modifier>& modifiers = dims.dims[dim].modifiers;
        for (std::size_t left = modifiers.size(); left > 0; --left) {
            const Dims::Modifier* modifier = &modifiers[left - 1];
            if (const Index size =
                    hasInfo ? parallelNumber(file, modifier->axis + "_size").value_or(1) : std::ssize(context.ranks);
                size > 1)
                splits.push_back({modifier, dim, size, !hasInfo});
        }
    }
    if (!hasInfo && splits.size() > 1)
        throw Error({.cause = "the files do not say how their ranks are laid out, so the dims '" + dims.text +
                              "' may have only one modifier",
                     .remedy = "give others with --dims, or use --per-rank"});
    return splits;
}

void dropIdleRanks(Files& files, const Dims* dims) {
    const std::string axis = dims ? dims->dataParallelAxis : "dp";
    for (const Dims::Dim& dim : dims ? dims->dims : std::vector<Dims::Dim>())
        if (std::ranges::count(dim.modifiers, axis, &Dims::Modifier::axis) > 0)
            return;
    std::set<std::optional<Index>> busy;
    for (const DumpEntry* file : files)
        if (file->tensor->count() > 0)
            busy.insert(parallelNumber(*file, axis + "_rank"));
    if (!busy.empty())
        std::erase_if(files,
                      [&](const DumpEntry* file) { return !busy.contains(parallelNumber(*file, axis + "_rank")); });
}

std::string placeText(const Split& split, Index place) {
    return split.modifier->axis + " rank " + std::to_string(place) + " of " + std::to_string(split.size);
}

Coordinate placesOf(const DumpEntry& file, const std::vector<Split>& splits, const RankContext& context) {
    Coordinate places;
    for (const Split& split : splits) {
        const Index place = split.isByRank
                                ? std::ranges::lower_bound(context.ranks, file.place->rank) - context.ranks.begin()
                                : parallelNumber(file, split.modifier->axis + "_rank").value_or(-1);
        if (place < 0 || place >= split.size)
            throw Error({.cause = "rank " + std::to_string(file.place->rank) + " has no valid place on the axis " +
                                  split.modifier->axis,
                         .remedy = "use --per-rank"});
        places.push_back(place);
    }
    return places;
}

void requireAllPlaces(const std::map<Coordinate, TensorPtr>& pieces, const std::vector<Split>& splits) {
    Coordinate places(splits.size());
    while (pieces.contains(places)) {
        std::size_t at = 0;
        for (; at < splits.size() && ++places[at] == splits[at].size; ++at)
            places[at] = 0;
        if (at == splits.size())
            return;
    }
    std::vector<std::string> parts(splits.size());
    std::ranges::transform(splits, places, parts.begin(), placeText);
    throw Error(
        {.cause = join(parts, ", ") + " is missing", .remedy = "--per-rank compares the shards that are there"});
}

/// Adds the stretch of each piece from `first`, in the order of the whole.
void addInOrder(const std::vector<TensorPtr>& pieces, Index first, Index length, bool isZigzag,
                std::vector<Stretch>& stretches) {
    if (isZigzag && length % 2 != 0)
        throw Error(
            {.cause = "a zigzag shard has the odd length " + std::to_string(length), .remedy = "check the dims"});
    for (const TensorPtr& piece : pieces)
        stretches.push_back({piece, first, isZigzag ? length / 2 : length});
    for (auto piece = pieces.rbegin(); isZigzag && piece != pieces.rend(); ++piece)
        stretches.push_back({*piece, first + length / 2, length / 2});
}

TensorPtr joinAlong(const std::vector<TensorPtr>& pieces, const Split& split, const std::vector<Index>& sequenceEnds) {
    const std::string what = "the " + split.modifier->axis + " shards";
    requireJoinable(pieces, split.modifier->isPartial ? std::nullopt : std::optional(split.dim), what);
    if (split.modifier->isPartial && pieces.front()->type() == DType::F8E8M0)
        throw Error({.cause = what + " are bare exponents, which cannot be added"});
    if (split.modifier->isPartial)
        return summed(pieces);
    const auto [shortest, longest] =
        std::ranges::minmax(pieces, {}, [&](const TensorPtr& piece) { return piece->shape()[split.dim]; });
    const Index length = shortest->shape()[split.dim];
    std::vector<Stretch> stretches;
    Index done = 0;
    if (sequenceEnds.empty() && split.modifier->isZigzag) {
        if (length != longest->shape()[split.dim])
            throw Error({.cause = "zigzag shards have unequal lengths: " + toText(shortest->shape()) + " and " +
                                  toText(longest->shape())});
        addInOrder(pieces, 0, done = length, true, stretches);
    }
    for (const Index end : sequenceEnds) {
        if (end % split.size != 0 || end / split.size < done || end / split.size > length)
            throw Error({.cause = "cu_seqlens_q does not fit " + what + ": a sequence ends at " + std::to_string(end) +
                                  ", and each of " + std::to_string(split.size) + " ranks holds " +
                                  counted(length, "token")});
        addInOrder(pieces, done, end / split.size - done, split.modifier->isZigzag, stretches);
        done = end / split.size;
    }
    for (const TensorPtr& piece : pieces)
        stretches.push_back({piece, done, piece->shape()[split.dim] - done});
    return stitched(std::move(stretches), split.dim);
}

} // namespace

void requireJoinable(const std::vector<TensorPtr>& pieces, std::optional<std::size_t> axis, const std::string& what) {
    const Tensor& first = *pieces.front();
    Shape whole = first.shape();
    for (const TensorPtr& piece : std::span(pieces).subspan(1)) {
        Shape shape = piece->shape();
        if (axis && shape.size() == whole.size()) {
            whole[*axis] += shape[*axis];
            shape[*axis] = whole[*axis];
        }
        if (shape != whole || piece->dtypeName() != first.dtypeName() || !checkedCount(whole))
            throw Error({.cause = what + " do not fit together: " + std::string(first.dtypeName()) +
                                  toText(first.shape()) + " and " + std::string(piece->dtypeName()) +
                                  toText(piece->shape()),
                         .remedy = "check the dims"});
    }
}

JoinedRanks joinRanks(Files files, const Dims* dims, const RankContext& context) {
    dropIdleRanks(files, dims);
    const std::vector<Split> splits = dims ? splitsOf(*files.front(), *dims, context) : std::vector<Split>();
    JoinedRanks joined;
    std::map<Coordinate, TensorPtr> pieces;
    for (const DumpEntry* file : files) {
        if (const auto [piece, isNew] = pieces.emplace(placesOf(*file, splits, context), file->tensor); !isNew)
            joined.replicas.push_back({file->place ? file->place->rank : 0, file->tensor, piece->second});
        else if (dims)
            dims->requireCount(file->tensor->shape().size());
    }
    requireAllPlaces(pieces, splits);
    for (const Split& split : splits) {
        const bool isPacked =
            dims->dims[split.dim].is("t") && split.modifier->axis == "cp" && !split.modifier->isPartial;
        const std::vector<Index> sequenceEnds = isPacked ? context.sequenceEnds() : std::vector<Index>();
        std::map<Coordinate, std::vector<TensorPtr>> groups;
        for (const auto& [places, piece] : pieces)
            groups[{places.begin() + 1, places.end()}].push_back(piece);
        pieces.clear();
        for (const auto& [places, group] : groups)
            pieces[places] = joinAlong(group, split, sequenceEnds);
    }
    joined.tensor = pieces.begin()->second;
    return joined;
}

} // namespace ts
