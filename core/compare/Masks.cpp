#include "core/compare/Masks.h"

#include <algorithm>
#include <cstring>

namespace ts {
namespace {

/// The first lies just above -1e4, the mildest mask in use. The others serve scores that are themselves huge.
constexpr std::array maskLimits{-9000.0, -0x1p23, -0x1p99};

/// One side's finite mask values, as magnitudes.
class MaskValues {
public:
    MaskValues(const DiffSums& sums, std::size_t side, const Tensor& tensor)
        : m_least(-sums.masks.high[side]), m_most(-sums.masks.low[side]), m_largestKept(sums.largest),
          // A wide tensor may have passed through bf16, which rounds the coarsest of the types that hold a mask.
          m_rounding(tensor.type() == DType::F8E5M2 ? 0x1p-3 : 0x1p-8) {}

    /// It has none, or only -inf.
    bool isEmpty() const { return m_least > m_most; }
    /// A mask must be able to silence every score.
    bool standsApart() const { return m_least >= 8 * m_largestKept; }
    bool isCustomary() const { return isCustomary(m_least) && isCustomary(m_most); }
    bool isOneLevel() const { return m_most - m_least <= 2 * slackAt(m_most); }
    bool isLevelWith(const MaskValues& other) const { return std::abs(m_most - other.m_most) <= 2 * slackAt(m_most); }
    /// The massive activations of trained models stay below a million.
    bool isBeyondActivations() const { return m_least >= 1e7; }

private:
    /// How far the score that was added, and rounding, can move a mask from its level. Masked scores are of the size
    /// of the others.
    double slackAt(double level) const { return std::min(2 * m_largestKept + 1, 512.0) + level * m_rounding; }

    /// The values that people write, or two of them added, as a causal mask and a padding mask are.
    bool isCustomary(double value) const {
        constexpr double half = 65504;
        const double decade = std::pow(10.0, std::floor(std::log10(value * 1.1)));
        const std::array levels{decade,     2 * decade, 3e4,    5e4,    half,   2 * half,
                                0.7 * half, half / 2,   0x1p30, 0x1p31, 0x1p32, 0x1p63};
        return value >= 1e30 || // a fraction of the least f32, bf16 or f64
               std::ranges::any_of(levels, [&](double level) { return std::abs(value - level) <= slackAt(level); });
    }

    double m_least;
    double m_most;
    double m_largestKept;
    double m_rounding;
};

bool areMasks(const DiffSums& sums, const Tensor& baseline, const Tensor& target) {
    // A massive activation takes a few places, and a mask of scores a good part of them.
    const bool areMany = sums.masks.count() >= std::max<Index>(8, sums.compared / 7);
    const auto isMask = [&](const MaskValues& own, const MaskValues& other) {
        if (own.isEmpty())
            return true;
        if (!own.standsApart())
            return false;
        if (own.isCustomary())
            return true;
        const bool isConfirmed = !other.isEmpty() && (other.isCustomary() || own.isLevelWith(other));
        return own.isOneLevel() && ((own.isBeyondActivations() && sums.masks.count() > 1) || (areMany && isConfirmed));
    };
    const MaskValues x(sums, 0, baseline);
    const MaskValues y(sums, 1, target);
    return sums.compared > 0 && isMask(x, y) && isMask(y, x);
}

class AdditiveMask final : public Tensor {
public:
    explicit AdditiveMask(TensorPtr kept) : Tensor(DType::F32, kept->shape()), m_kept(std::move(kept)) {}

    void readRange(Index first, Index count, std::byte* out) const override {
        m_kept->readRange(first, count, out);
        for (Index at = count; at-- > 0;) {
            const float value = out[at] != std::byte{0} ? 0 : -std::numeric_limits<float>::infinity();
            std::memcpy(out + at * sizeof value, &value, sizeof value);
        }
    }

private:
    TensorPtr m_kept;
};

/// By its two ends, as a causal mask shows at the start, and padding may only at the end.
bool looksAdditive(const Tensor& tensor) try {
    const Index length = std::min<Index>(tensor.count(), 1 << 16);
    bool hasMask = false;
    for (const Index first : {Index{0}, tensor.count() - length}) {
        for (const Wide value : tensor.valuesIn(first, length)) {
            if (value != 0 && !(value <= maskLimits.front()))
                return false;
            hasMask = hasMask || value != 0;
        }
    }
    return hasMask;
} catch (const Error&) { // measuring the row reports it
    return false;
}

} // namespace

void readBooleanMaskAsAdditive(PairRow& row) {
    if (row.status != Status::Pending || (row.baseline->type() == DType::Bool) == (row.target->type() == DType::Bool))
        return;
    const bool isBaseline = row.baseline->type() == DType::Bool;
    const Tensor& other = isBaseline ? *row.target : *row.baseline;
    if (!isFloating(other.type()) || !looksAdditive(other))
        return;
    if (!row.alignment)
        row.alignment = std::make_shared<Alignment>(Alignment{.shapes = {row.baseline->shape(), row.target->shape()},
                                                              .parts = {{{row.baseline.get()}, {row.target.get()}}}});
    TensorPtr& boolean = isBaseline ? row.baseline : row.target;
    boolean = std::make_shared<AdditiveMask>(boolean);
    row.viewText += std::string(row.viewText.empty() ? "" : "; ") + "the boolean mask as 0 and -inf";
}

DiffSums diffWithoutMasks(const Tensor& baseline, const Tensor& target, DiffSettings& settings, const Backend& backend,
                          const Control& control) {
    double lowest = -infinity;
    for (const double limit : maskLimits) {
        if (!isFloating(baseline.type()) || !isFloating(target.type()) || lowest > limit)
            break;
        settings.omission.maskBelow = limit;
        DiffSums sums =
            backend.diff(baseline, target, settings, limit == maskLimits.front() ? control : control.quiet());
        if (sums.masks.count() == 0)
            settings.omission.maskBelow = noMasks;
        if (sums.masks.count() == 0 || areMasks(sums, baseline, target))
            return sums;
        lowest = std::ranges::min(sums.masks.low);
    }
    settings.omission.maskBelow = noMasks;
    return backend.diff(baseline, target, settings, std::isinf(lowest) ? control : control.quiet());
}

} // namespace ts
