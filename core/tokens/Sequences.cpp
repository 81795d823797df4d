#include "core/tokens/Sequences.h"

#include "core/base/Text.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace ts {
namespace {

constexpr Index mostBatchTokens = 1 << 22;

std::vector<Index> wholeNumbersIn(const TensorPtr& tensor, std::optional<Index> count) {
    std::vector<Index> numbers;
    if (tensor && tensor->count() == count.value_or(tensor->count()) && tensor->count() <= mostBatchTokens)
        for (const Wide value : tensor->valuesIn(0, tensor->count()))
            numbers.push_back(value >= -0x1p62L && value <= 0x1p62L ? static_cast<Index>(value) : -1);
    return numbers;
}

/// The slices of the first axis at these places.
TensorPtr slicesOf(const TensorPtr& tensor, const std::vector<Index>& places) {
    std::vector<Stretch> stretches;
    for (const Index place : places) {
        if (stretches.empty() || stretches.back().first + stretches.back().length != place)
            stretches.push_back({tensor, place, 0});
        ++stretches.back().length;
    }
    return stitched(std::move(stretches), 0);
}

} // namespace

std::optional<Batch> Batch::read(const Marks& marks) {
    const Tensor& tensor = *marks.ids;
    if (!isInteger(tensor.type()) || tensor.shape().empty() || tensor.shape().size() > 2 || tensor.count() == 0 ||
        tensor.count() > mostBatchTokens)
        return std::nullopt;
    Batch batch{tensor.shape(), wholeNumbersIn(marks.ids, {})};
    std::vector<Index> mask = wholeNumbersIn(marks.mask, tensor.count());
    if (std::ranges::count(mask, 1) == 0) // an additive one
        mask.clear();
    const std::vector<Index> positions = wholeNumbersIn(marks.positions, tensor.count());
    const std::vector<Index> ends = wholeNumbersIn(marks.ends, {});
    const std::set<Index> starts(ends.begin(), ends.end());
    const Index width = batch.shape.back();
    std::optional<Index> last;
    for (Index place = 0; place < tensor.count(); ++place) {
        if (!mask.empty() && mask[place] == 0)
            continue;
        if (!last || *last / width != place / width || starts.contains(place) ||
            (!positions.empty() && positions[place] <= positions[*last]))
            batch.sequences.emplace_back();
        batch.sequences.back().ids.push_back(batch.ids[place]);
        batch.sequences.back().places.push_back(place);
        last = place;
    }
    return batch;
}

bool Batch::continues(const Batch& earlier) const {
    return ids.size() == earlier.sequences.size() ||
           std::ranges::equal(sequences, earlier.sequences, [](const Sequence& now, const Sequence& before) {
               return std::equal(now.ids.begin(), now.ids.end() - 1, before.ids.begin(), before.ids.end());
           });
}

void Batch::splitInto(std::size_t count) {
    if (ids.size() != count)
        return;
    sequences.clear();
    for (const Index id : ids)
        sequences.push_back({{id}, {std::ssize(sequences)}});
}

void Batch::keepLastTokens() {
    for (Sequence& sequence : sequences)
        sequence = {{sequence.ids.back()}, {sequence.places.back()}};
}

void Batch::append(const Batch& later) {
    const Index width = shape.back();
    const Index added = later.shape.back();
    for (std::size_t at = 0; at < sequences.size(); ++at) {
        Sequence& sequence = sequences[at];
        for (Index& place : shape.size() == 2 ? std::span(sequence.places) : std::span<Index>())
            place += place / width * added;
        const Index place = later.sequences[at].places.back();
        sequence.places.push_back(place / added * (width + added) + width + place % added);
        sequence.ids.push_back(later.sequences[at].ids.back());
    }
    shape.back() += added;
    ids.clear();
}

Index Batch::tokenCount() const {
    Index count = 0;
    for (const Sequence& sequence : sequences)
        count += std::ssize(sequence.ids);
    return count;
}

std::vector<SharedTokens::SequencePair> SharedTokens::match(const Batch& baseline, const Batch& target) {
    using Waiting = std::multimap<std::vector<Index>, std::size_t>;
    std::array<Waiting, 2> waiting;
    for (std::size_t at = 0; at < target.sequences.size(); ++at)
        waiting[1].emplace(target.sequences[at].ids, at);
    std::vector<SequencePair> pairs;
    for (std::size_t at = 0; at < baseline.sequences.size(); ++at) {
        const std::vector<Index>& ids = baseline.sequences[at].ids;
        if (const auto equal = waiting[1].lower_bound(ids); equal != waiting[1].end() && equal->first == ids)
            pairs.push_back({at, waiting[1].extract(equal).mapped()});
        else
            waiting[0].emplace(ids, at);
    }
    // The sequences that start with another follow it directly. A longer start comes later, and chooses first.
    for (std::size_t side = 0; side < waiting.size(); ++side) {
        for (auto start = waiting[side].end(); start != waiting[side].begin();) {
            const auto longer = waiting[1 - side].lower_bound((--start)->first);
            if (longer == waiting[1 - side].end() ||
                std::ranges::mismatch(start->first, longer->first).in1 != start->first.end())
                continue;
            SequencePair& pair = pairs.emplace_back();
            pair[side] = start->second;
            pair[1 - side] = waiting[1 - side].extract(longer).mapped();
            start = waiting[side].erase(start);
        }
    }
    std::ranges::sort(pairs);
    return pairs;
}

SharedTokens::SharedTokens(const Batch& baseline, const Batch& target, const std::vector<SequencePair>& pairs)
    : m_sides{{{baseline.shape, std::ssize(baseline.sequences)}, {target.shape, std::ssize(target.sequences)}}},
      m_pairs(std::ssize(pairs)), m_baselineTokens(baseline.tokenCount()) {
    for (const auto [x, y] : pairs) {
        const std::array places{&baseline.sequences[x].places, &target.sequences[y].places};
        const auto length = std::min(std::ssize(*places[0]), std::ssize(*places[1]));
        for (std::size_t side = 0; side < places.size(); ++side) {
            m_sides[side].tokens.insert(m_sides[side].tokens.end(), places[side]->begin(),
                                        places[side]->begin() + length);
            if (places[0]->size() == places[1]->size())
                m_sides[side].sequences.push_back(static_cast<Index>(side == 0 ? x : y));
        }
    }
    m_areInPlace = std::ranges::equal(m_sides[0].tokens, m_sides[1].tokens, [&](Index x, Index y) {
        return x / baseline.shape.back() == y / target.shape.back() &&
               x % baseline.shape.back() == y % target.shape.back();
    });
}

std::string SharedTokens::text() const {
    return counted(count(), "token") + " of " + counted(m_pairs, "sequence") + ", matched by their ids";
}

TensorPtr SharedTokens::tokensOf(const TensorPtr& tensor, std::size_t side) const {
    const Shape& batch = m_sides[side].shape;
    const Shape& shape = tensor->shape();
    const Index places = countOf(batch);
    if (tensor->count() == 0 ||
        (shape.size() == 4 && shape[2] == batch.back() && shape[3] == batch.back() && batch.back() > 1))
        return nullptr; // an attention map has tokens on two axes
    for (const Shape& lead : {batch, Shape{1, places}, Shape{places}}) {
        if (std::ranges::mismatch(lead, shape).in1 != lead.end() ||
            (lead == Shape{1, places} && shape.size() == 2 && places > 1 && !isInteger(tensor->type())))
            continue;
        Shape flat{places};
        flat.insert(flat.end(), shape.begin() + std::ssize(lead), shape.end());
        return slicesOf(reshaped(tensor, flat), m_sides[side].tokens);
    }
    if (shape.size() == 4 && batch == Shape{shape[0], shape[2]}) // [batch, heads, tokens, width]
        return tokensOf(permuted(tensor, {0, 2, 1, 3}), side);
    return nullptr;
}

TensorPtr SharedTokens::sequencesOf(const TensorPtr& tensor, std::size_t side) const {
    const Selection& own = m_sides[side];
    const Shape& shape = tensor->shape();
    const bool hasOneEach =
        (shape.size() == 2 || (shape.size() == 3 && shape[1] == 1)) && shape[0] == own.sequenceCount;
    return hasOneEach && !own.sequences.empty() && tensor->count() > 0
               ? slicesOf(reshaped(tensor, {shape[0], shape.back()}), own.sequences)
               : nullptr;
}

std::array<TensorPtr, 2> SharedTokens::lastTokensOf(const std::array<TensorPtr, 2>& logits) const {
    std::array<Index, 2> dropped{};
    for (std::size_t side = 0; side < logits.size(); ++side) {
        const Shape& batch = m_sides[side].shape;
        const Shape& shape = logits[side]->shape();
        if (batch.size() == 2 && shape.size() == 3 && shape[0] == batch[0] && shape[1] < batch[1])
            dropped[side] = batch[1] - shape[1];
        else if (logits[side]->count() == 0 || shape.empty() || logits[side]->count() / shape.back() != countOf(batch))
            return {};
    }
    std::array<std::vector<Index>, 2> places;
    for (std::size_t at = 0; at < m_sides[0].tokens.size() && dropped[0] + dropped[1] > 0; ++at) {
        const auto isKept = [&](std::size_t side) {
            return m_sides[side].tokens[at] % m_sides[side].shape.back() >= dropped[side];
        };
        for (std::size_t side = 0; side < places.size() && isKept(0) && isKept(1); ++side) {
            const Index place = m_sides[side].tokens[at];
            places[side].push_back(place - (place / m_sides[side].shape.back() + 1) * dropped[side]);
        }
    }
    std::array<TensorPtr, 2> taken;
    for (std::size_t side = 0; side < taken.size() && !places[0].empty(); ++side)
        if (const Index words = logits[side]->shape().back(); words > 0)
            taken[side] = slicesOf(reshaped(logits[side], {logits[side]->count() / words, words}), places[side]);
    return taken[0] && taken[1] ? taken : std::array<TensorPtr, 2>();
}

bool SharedTokens::spansTokens(const Shape& shape, std::size_t side) const {
    return m_sides[side].shape.back() > 1 && std::ranges::count(shape, m_sides[side].shape.back()) > 0;
}

} // namespace ts
