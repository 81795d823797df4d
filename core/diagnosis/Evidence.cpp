#include "core/diagnosis/Evidence.h"

#include "core/cpu/CpuBackend.h"
#include "core/tensor/Assembled.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ts {
namespace {

using Block = Evidence::Block;

void widen(const Tensor& tensor, Index first, Index count, double* out) {
    const auto stored =
        std::make_unique_for_overwrite<std::byte[]>(count * sizeOf(tensor.type())); // NOLINT(*-c-arrays)
    tensor.readRange(first, count, stored.get());
    bestKernels().widen({stored.get(), tensor.type(), static_cast<std::size_t>(count)}, out);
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

    void readRange(Index first, Index count, std::byte* out) const override {
        widen(*m_own, first, count, reinterpret_cast<double*>(out));
        if (!m_other)
            return;
        std::vector<double> other(count);
        widen(*m_other, first, count, other.data());
        zeroNonFinite(reinterpret_cast<double*>(out), other.data(), count);
    }

private:
    TensorPtr m_own;
    TensorPtr m_other;
};

class Held final : public Tensor {
public:
    Held(const Shape& shape, std::shared_ptr<const std::vector<double>> values, Index offset)
        : Tensor(DType::F64, shape), m_values(std::move(values)), m_offset(offset) {}

    void readRange(Index first, Index count, std::byte* out) const override {
        std::memcpy(out, m_values->data() + m_offset + first, count * sizeof(double));
    }

private:
    std::shared_ptr<const std::vector<double>> m_values;
    Index m_offset;
};

double squaresOf(const Block& block) {
    double total = 0;
    for (Index i = 0; i < block.size(); ++i)
        total += (block.y[i] - block.x[i]) * (block.y[i] - block.x[i]);
    return total;
}

/// Calls `visit(i, guessed)` for each position that a guess covers.
template <class Visit> void forEachGuessed(const Evidence::Guess& guess, const Block& block, Visit visit) {
    std::vector<double> guessed(block.size());
    guess(block, guessed.data());
    for (Index i = 0; i < block.size(); ++i)
        if (!std::isnan(guessed[i]))
            visit(i, guessed[i]);
}

} // namespace

Evidence::Evidence(const TensorPtr& baseline, const TensorPtr& target, const FirstPass& firstPass, Control control)
    : m_baseline(reshaped(baseline, target->shape())), m_target(target), m_firstPass(firstPass),
      m_control(std::move(control)) {
    m_x = std::make_shared<Widened>(m_baseline, firstPass.hasNonFinite ? m_target : nullptr);
    m_y = std::make_shared<Widened>(m_target, firstPass.hasNonFinite ? m_baseline : nullptr);
    if (!isSmall())
        return;
    const auto values = std::make_shared<std::vector<double>>();
    m_firstPass.squares = squaresOf(read(0, count(), *values));
    m_held = values;
    m_x = std::make_shared<Held>(shape(), values, 0);
    m_y = std::make_shared<Held>(shape(), values, count());
}

Block Evidence::read(Index first, Index length, std::vector<double>& buffer) const {
    if (m_held)
        return {first, std::span(*m_held).subspan(first, length), std::span(*m_held).subspan(count() + first, length)};
    buffer.resize(2 * length);
    widen(*m_baseline, first, length, buffer.data());
    widen(*m_target, first, length, buffer.data() + length);
    if (m_firstPass.hasNonFinite)
        zeroNonFinite(buffer.data(), buffer.data() + length, length);
    return {first, std::span(buffer).first(length), std::span(buffer).last(length)};
}

const Evidence* Evidence::sample() const {
    constexpr Index stretches = 16;
    if (m_sample || isSmall())
        return m_sample.value_or(nullptr).get();
    // A long vector is sampled as if it were rows.
    const Index width = std::min<Index>(columns(), smallCount / 2 / stretches);
    const Index stride = rows() >= stretches ? columns() : width;
    const Index height = std::min(smallCount / 2 / stretches / width, count() / stride / stretches);
    const auto part = [&](const TensorPtr& tensor) {
        const TensorPtr flat = reshaped(tensor, {count()});
        std::vector<Stretch> runs;
        for (Index stretch = 0; stretch < stretches; ++stretch)
            for (Index row = 0; row < height; ++row)
                runs.push_back(
                    {flat, ((2 * stretch + 1) * (count() / stride - height) / (2 * stretches) + row) * stride, width});
        if (width == stride) { // the rows of a stretch are one run
            std::vector<Stretch> joined;
            for (std::size_t run = 0; run < runs.size(); run += height)
                joined.push_back({flat, runs[run].first, width * height});
            runs = std::move(joined);
        }
        return reshaped(stitched(std::move(runs), 0), {stretches * height, width});
    };
    const auto rowsOfIt = std::make_shared<const Evidence>(
        part(m_baseline), part(m_target),
        FirstPass{.hasNonFinite = m_firstPass.hasNonFinite, .hasGaps = m_firstPass.hasGaps}, m_control);
    m_sample = rowsOfIt->squares() > 0 ? rowsOfIt : nullptr;
    return m_sample->get();
}

bool Evidence::passesProbes(double share, Index size, const std::function<double(const Block&)>& cost) const {
    std::vector<double> buffer;
    for (const Index position : {worst(), count() / 7, count() / 2, count() - count() / 7}) {
        const Index first = position / size * size;
        const Block block = read(first, std::min(size, count() - first), buffer);
        const double spent = cost(block);
        if (!(spent <= share * squares()))
            return false;
        if (const double error = squaresOf(block); isSmall() || (error > 0 && spent <= 4 * share * error))
            return true;
    }
    return false;
}

std::optional<double> Evidence::costWithin(double share, Index unit,
                                           const std::function<double(const Block&)>& cost) const {
    const Index size = divideUp(isSmall() ? 256 : 1024, unit) * unit;
    const double budget = share * squares();
    if (!passesProbes(share, size, cost))
        return std::nullopt;
    double total = 0;
    if (isSmall()) {
        std::vector<double> unused;
        for (Index first = 0; first < count() && total <= budget; first += size)
            total += cost(read(first, std::min(size, count() - first), unused));
        return total <= budget ? std::optional(total) : std::nullopt;
    }
    struct Spent {};
    try {
        sweep(unit, cost, [&](double part) {
            total += part;
            if (!(total <= budget))
                throw Spent(); // NOLINT(*-exception-baseclass): it only ends the sweep
        });
    } catch (const Spent&) {
        return std::nullopt;
    }
    return total;
}

bool Evidence::isExplainedBy(const Guess& guess) const {
    std::atomic<bool> leavesOut = false;
    const std::optional<double> left = costWithin(1.0 / 16, 1, [&](const Block& block) {
        double total = 0;
        Index covered = 0;
        forEachGuessed(guess, block, [&](Index i, double guessed) {
            total += (block.y[i] - guessed) * (block.y[i] - guessed);
            ++covered;
        });
        leavesOut = leavesOut || covered < block.size();
        return total;
    });
    if (!left || !leavesOut)
        return left.has_value();
    double error = 0;
    const auto coveredError = [&](const Block& block) {
        double total = 0;
        forEachGuessed(guess, block,
                       [&](Index i, double) { total += (block.y[i] - block.x[i]) * (block.y[i] - block.x[i]); });
        return total;
    };
    sweep(1, coveredError, [&](double part) { error += part; });
    return error > 0 && *left <= error / 16;
}

bool Evidence::isFitBy(const Guess& guess) const {
    if (!isExplainedBy(guess))
        return false;
    const auto marginOf = [&](const Block& block) {
        Index margin = 0;
        forEachGuessed(guess, block, [&](Index i, double guessed) {
            if (block.x[i] != 0 || block.y[i] != 0)
                margin += std::abs(block.y[i] - guessed) < std::abs(block.y[i] - block.x[i]) ? 1 : -3;
        });
        return margin;
    };
    Index margin = 0;
    sweep(1, marginOf, [&](Index part) { margin += part; });
    return margin >= 0;
}

Evidence::Guess movedAlong(const Evidence& evidence, std::size_t axis, std::function<Index(Index)> sourceOf) {
    const Shape folded = foldedAround(evidence.shape(), axis);
    return [x = evidence.x(), length = folded[1], inner = folded[2], sourceOf = std::move(sourceOf)](const Block& block,
                                                                                                     double* out) {
        struct Run {
            Index from;
            Index to;
            Index count;
        };
        std::vector<Run> runs;
        Index low = x->count();
        Index high = 0;
        for (Index at = 0, index = block.first / inner % length, left = inner - block.first % inner; at < block.size();
             left = inner) {
            const Index count = std::min(left, block.size() - at);
            if (const Index source = sourceOf(index); source >= 0 && source < length) {
                runs.push_back({block.first + at + (source - index) * inner, at, count});
                low = std::min(low, runs.back().from);
                high = std::max(high, runs.back().from + count);
            } else {
                std::fill_n(out + at, count, std::nan(""));
            }
            at += count;
            index = index + 1 == length ? 0 : index + 1;
        }
        // Short runs come from one read if they lie close together.
        std::vector<double> near(inner < 64 && high - low <= block.size() + (1 << 16) ? std::max<Index>(high - low, 0)
                                                                                      : 0);
        if (!near.empty())
            readDoubles(*x, low, high - low, near.data());
        for (const Run& run : runs) {
            if (near.empty())
                readDoubles(*x, run.from, run.count, out + run.to);
            else
                std::copy_n(&near[run.from - low], run.count, out + run.to);
        }
    };
}

std::vector<Index> headWidths(Index length) {
    std::vector<Index> widths;
    for (Index width = 8; width <= 256; width += 2)
        if (length % width == 0)
            widths.push_back(width);
    return widths;
}

} // namespace ts
