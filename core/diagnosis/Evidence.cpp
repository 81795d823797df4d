#include "core/diagnosis/Evidence.h"

#include "core/cpu/CpuBackend.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <cstring>

namespace ts {
namespace {

using Block = Evidence::Block;

constexpr Index probeSize = 256;

void widen(const Tensor& tensor, Index first, Index count, double* out) {
    Evidence::Buffer buffer;
    auto* const stored = reinterpret_cast<std::byte*>(buffer.reserve(divideUp(count * sizeOf(tensor.type()), 8)));
    tensor.readRange(first, count, stored);
    bestKernels().widen({stored, tensor.type(), static_cast<std::size_t>(count)}, out);
}

void widen(const Tensor& tensor, const Box& box, double* out) {
    Evidence::Buffer buffer;
    auto* const stored = reinterpret_cast<std::byte*>(buffer.reserve(divideUp(box.count() * sizeOf(tensor.type()), 8)));
    tensor.readBox(box, stored);
    bestKernels().widen({stored, tensor.type(), static_cast<std::size_t>(box.count())}, out);
}

void zeroNonFinite(double* x, double* y, Index count) {
    for (Index i = 0; i < count; ++i)
        if (!std::isfinite(x[i]) || !std::isfinite(y[i]))
            x[i] = y[i] = 0;
}

class Widened final : public Tensor {
public:
    /// `other` is null if both are finite throughout.
    Widened(TensorPtr own, TensorPtr other)
        : Tensor(DType::F64, own->shape()), m_own(std::move(own)), m_other(std::move(other)) {}

    void readRange(Index first, Index count, std::byte* out) const override { read(count, out, first, count); }
    void readBox(const Box& box, std::byte* out) const override { read(box.count(), out, box); }

private:
    void read(Index count, std::byte* out, const auto&... where) const {
        widen(*m_own, where..., reinterpret_cast<double*>(out));
        if (!m_other)
            return;
        Evidence::Buffer buffer;
        double* const other = buffer.reserve(count);
        widen(*m_other, where..., other);
        zeroNonFinite(reinterpret_cast<double*>(out), other, count);
    }

    TensorPtr m_own;
    TensorPtr m_other;
};

class Held final : public Tensor {
public:
    Held(const Shape& shape, const double* values) : Tensor(DType::F64, shape), m_values(values) {}

    void readRange(Index first, Index count, std::byte* out) const override {
        std::memcpy(out, m_values + first, count * sizeof(double));
    }

private:
    const double* m_values;
};

/// The memory of the Buffers that this thread has done with.
std::vector<std::vector<double>>& spareBuffers() {
    thread_local std::vector<std::vector<double>> spare;
    return spare;
}

double* guessedIn(const Evidence::Guess& guess, const Block& block, Evidence::Buffer& buffer) {
    double* const values = buffer.reserve(block.size());
    guess(block, values);
    return values;
}

/// The squares that a guess leaves in a block.
auto costOf(const Evidence::Guess& guess) {
    return [&guess](const Block& block) {
        Evidence::Buffer buffer;
        return bestKernels().squaredDistance(guessedIn(guess, block, buffer), block.y.data(), block.y.size());
    };
}

} // namespace

double Block::squares() const {
    return bestKernels().squaredDistance(x.data(), y.data(), x.size());
}

Evidence::Buffer::~Buffer() {
    std::vector<std::vector<double>>& spare = spareBuffers();
    if (!m_values.empty() && std::ssize(m_values) <= 8 * blockSize && spare.size() < spare.capacity())
        spare.push_back(std::move(m_values));
}

double* Evidence::Buffer::reserve(Index count) {
    std::vector<std::vector<double>>& spare = spareBuffers();
    spare.reserve(12);
    if (m_values.empty() && !spare.empty()) { // the smallest that has room, or else any
        std::swap(spare.back(), *std::ranges::min_element(spare, {}, [count](const std::vector<double>& values) {
                      return values.size() - static_cast<std::size_t>(count); // too little room wraps to the top
                  }));
        m_values = std::move(spare.back());
        spare.pop_back();
    }
    if (std::ssize(m_values) < count)
        m_values = std::vector<double>(count);
    return m_values.data();
}

Evidence::Evidence(const TensorPtr& baseline, const TensorPtr& target, const FirstPass& firstPass, Control control,
                   Holding holding)
    : m_baseline(reshaped(baseline, target->shape())), m_target(target), m_firstPass(firstPass),
      m_control(std::move(control)), m_isSmall(holding == Holding::Always || count() <= blockSize) {
    if (isSmall()) {
        m_held.push_back(read(0, count(), m_buffers.emplace_back()));
        m_firstPass.squares = m_held.front().squares();
        m_x = std::make_shared<Held>(shape(), m_held.front().x.data());
        m_y = std::make_shared<Held>(shape(), m_held.front().y.data());
        return;
    }
    m_x = std::make_shared<Widened>(m_baseline, firstPass.hasNonFinite ? m_target : nullptr);
    m_y = std::make_shared<Widened>(m_target, firstPass.hasNonFinite ? m_baseline : nullptr);
    constexpr Index reach = 2 * probeSize; // a probe, and the widest head
    for (const Index position : probedPositions()) {
        const Index first = std::max<Index>(position - reach, 0);
        m_held.push_back(read(first, std::min(position + reach, count()) - first, m_buffers.emplace_back()));
    }
}

std::optional<Block> Evidence::heldAt(Index first, Index length) const {
    for (const Block& held : m_held)
        if (first >= held.first && first + length <= held.first + held.size())
            return held.part(first - held.first, length);
    return std::nullopt;
}

Block Evidence::read(Index first, Index length, Buffer& buffer) const {
    if (const std::optional<Block> held = heldAt(first, length))
        return *held;
    const std::span values(buffer.reserve(2 * length), 2 * length);
    widen(*m_baseline, first, length, values.data());
    widen(*m_target, first, length, values.data() + length);
    if (m_firstPass.hasNonFinite)
        zeroNonFinite(values.data(), values.data() + length, length);
    return {first, values.first(length), values.last(length)};
}

const double* Evidence::xFrom(Index first, Index length, Buffer& buffer) const {
    if (const std::optional<Block> held = heldAt(first, length))
        return held->x.data();
    double* const values = buffer.reserve(length);
    readDoubles(*m_x, first, length, values);
    return values;
}

const Evidence* Evidence::sample() const {
    if (m_sample || isSmall())
        return m_sample.value_or(nullptr).get();
    // A long vector is sampled as if it were rows.
    const Index width = std::min<Index>(columns(), 1024);
    const Index stride = rows() >= 16 ? columns() : width;
    const Index stretches = std::min(std::clamp<Index>(count() >> 16, 16, 128), count() / stride);
    const Index height = std::min(divideUp(1024, width), count() / stride / stretches);
    const auto part = [&](const TensorPtr& tensor) {
        const TensorPtr flat = reshaped(tensor, {count()});
        std::vector<Stretch> runs;
        runs.reserve(stretches);
        for (Index stretch = 0; stretch < stretches; ++stretch) // it has several rows only if they are whole
            runs.push_back(
                {flat, (2 * stretch + 1) * (count() / stride - height) / (2 * stretches) * stride, width * height});
        return reshaped(stitched(std::move(runs), 0), {stretches * height, width});
    };
    const auto rowsOfIt = std::make_shared<const Evidence>(
        part(m_baseline), part(m_target),
        FirstPass{.hasNonFinite = m_firstPass.hasNonFinite, .hasGaps = m_firstPass.hasGaps}, m_control,
        Holding::Always);
    m_sample = rowsOfIt->squares() > 0 ? rowsOfIt : nullptr;
    return m_sample->get();
}

std::optional<double> Evidence::costUpTo(double budget, Index first, Index end, Index unit,
                                         const std::function<double(const Block&)>& cost) const {
    Buffer buffer;
    double total = 0;
    for (Index at = first, step = 0; at < end; at += step) {
        step = std::min(divideUp(std::max<Index>((at - first) / 2, 32), unit) * unit, end - at);
        total += cost(read(at, step, buffer));
        if (!(total <= budget))
            return std::nullopt;
    }
    return total;
}

bool Evidence::passesProbes(double share, Index unit, const std::function<double(const Block&)>& cost) const {
    const Index size = divideUp(probeSize, unit) * unit;
    if (isSmall()) {
        const Index first = worst() / size * size;
        return costUpTo(share * squares(), first, std::min(first + size, count()), unit, cost).has_value();
    }
    Buffer buffer;
    bool hasPassed = false;
    int refutations = 0;
    for (const Index position : probedPositions()) {
        const Index first = position / size * size;
        const Block block = read(first, std::min(size, count() - first), buffer);
        const double error = block.squares();
        const double perValue = error / static_cast<double>(block.size());
        // A wrong guess is far out from its first values on.
        const auto isFarOut = [&](Index length, double margin) {
            const Block start = block.part(0, std::min(divideUp(length, unit) * unit, block.size()));
            return !(cost(start) <=
                     margin * share * std::max(perValue * static_cast<double>(start.size()), start.squares()));
        };
        if (error == 0)
            continue;
        if (!isFarOut(8, 32) && !isFarOut(32, 8))
            hasPassed =
                hasPassed || costUpTo(share * std::min(squares(), 4 * error), first, first + block.size(), unit, cost);
        else if (4 * perValue * static_cast<double>(count()) > squares() && ++refutations == (hasPassed ? 3 : 2))
            return false; // in blocks that have their part of the error
    }
    return hasPassed || isCheapToRead();
}

bool Evidence::mayBeWithin(double share, Index unit, const std::function<double(const Block&)>& cost) const {
    return passesProbes(share, unit, cost) &&
           costUpTo(share * squares(), 0, std::min(divideUp(blockSize / 2, unit) * unit, count()), unit, cost);
}

std::optional<double> Evidence::costWithin(double share, Index unit,
                                           const std::function<double(const Block&)>& cost) const {
    if (!mayBeWithin(share, unit, cost))
        return std::nullopt;
    const double budget = share * squares();
    double total = 0;
    return sweepWhile(unit, cost, [&](double part) { return (total += part) <= budget; }) ? std::optional(total)
                                                                                          : std::nullopt;
}

std::optional<double> Evidence::leftBy(const Guess& guess, double share) const {
    return costWithin(share, 1, costOf(guess));
}

bool Evidence::isExplainedBy(const Guess& guess) const {
    // Over the positions that it covers, the sums of what it leaves and of the error.
    using Sums = std::pair<double, double>;
    const auto sumUp = [&](const Block& block) {
        Buffer buffer;
        double* const values = guessedIn(guess, block, buffer);
        const double left = bestKernels().squaredDistance(values, block.y.data(), block.y.size());
        for (Index i = 0; i < block.size(); ++i)
            values[i] = std::isnan(values[i]) ? values[i] : block.x[i];
        return Sums(left, bestKernels().squaredDistance(values, block.y.data(), block.y.size()));
    };
    Sums total;
    const auto merge = [&](const Sums& part) {
        total = {total.first + part.first, total.second + part.second};
        return total.first <= squares() / 16;
    };
    return mayBeWithin(1.0 / 16, 1, costOf(guess)) && sweepWhile(1, sumUp, merge) && total.second > 0 &&
           total.first <= total.second / 16;
}

bool Evidence::isFitBy(const Guess& guess) const {
    if (!isExplainedBy(guess))
        return false;
    const auto marginOf = [&](const Block& block) {
        Index margin = 0;
        Buffer buffer;
        const double* const guessed = guessedIn(guess, block, buffer);
        for (Index i = 0; i < block.size(); ++i)
            if (!std::isnan(guessed[i]) && (block.x[i] != 0 || block.y[i] != 0))
                margin += std::abs(block.y[i] - guessed[i]) < std::abs(block.y[i] - block.x[i]) ? 1 : -3;
        return margin;
    };
    Index margin = 0;
    sweep(1, marginOf, [&](Index part) { margin += part; });
    return margin >= 0;
}

} // namespace ts
