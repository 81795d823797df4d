#include "core/compute/Omission.h"

#include "core/compute/Chunks.h"

#include <cstring>

namespace ts {
namespace {

class Emptied final : public Tensor {
public:
    Emptied(TensorPtr own, TensorPtr other, Omission omission)
        : Tensor(own->type(), own->shape()), m_own(std::move(own)), m_other(std::move(other)),
          m_omission(std::move(omission)) {}

    std::string_view dtypeName() const override { return m_own->dtypeName(); }
    bool isScattered() const override { return m_own->isScattered(); }

    void readRange(Index first, Index count, std::byte* out) const override {
        const std::size_t size = sizeOf(type());
        m_own->readRange(first, count, out);
        m_omission.forEachRun(first, count, [&](Gap gap, Index start, Index length) {
            if (gap != Gap::None)
                std::memset(out + (start - first) * size, 0, length * size);
        });
        if (!m_omission.hasMasks())
            return;
        std::vector<double> own(count);
        std::vector<double> other(count);
        decode({out, type(), own.size()}, own.data());
        decode(ChunkBuffer().read(*m_other, first, count), other.data());
        for (Index i = 0; i < count; ++i)
            if (maskGapOf(own[i], other[i], m_omission.maskBelow) != Gap::None)
                std::memset(out + i * size, 0, size);
    }

private:
    TensorPtr m_own;
    TensorPtr m_other;
    Omission m_omission;
};

} // namespace

TensorPtr emptied(const TensorPtr& own, const TensorPtr& other, const Omission& omission) {
    return omission.isActive() ? std::make_shared<Emptied>(own, other, omission) : own;
}

Omission withMaskedEntries(Omission omission, const Tensor* baseline, const Tensor* target) {
    const std::array masks{baseline ? baseline->mask() : nullptr, target ? target->mask() : nullptr};
    if (!masks[0] && !masks[1])
        return omission;
    const Index count = (masks[0] ? masks[0] : masks[1])->count();
    std::array<std::vector<std::byte>, 2> isMasked;
    for (std::size_t side = 0; side < masks.size(); ++side) {
        isMasked[side].resize(count);
        if (masks[side] && count > 0)
            masks[side]->readRange(0, count, isMasked[side].data());
    }
    std::vector<Gap> gaps(count);
    for (Index at = 0; at < count; ++at) {
        const bool inBaseline = isMasked[0][at] != std::byte{0};
        const bool inTarget = isMasked[1][at] != std::byte{0};
        gaps[at] = omission.gapAt(at) == Gap::Padding ? Gap::Padding
                   : inBaseline                       ? (inTarget ? Gap::InBoth : Gap::InBaseline)
                                                      : (inTarget ? Gap::InTarget : Gap::None);
    }
    return {omission.maskBelow, std::make_shared<const std::vector<Gap>>(std::move(gaps)), 1};
}

} // namespace ts
