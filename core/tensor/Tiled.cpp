#include "core/tensor/Tiled.h"

#include "core/base/SplitMix.h"

#include <algorithm>
#include <mutex>
#include <tuple>

namespace ts {
namespace {

/// A box's volume with each coordinate replaced by a random number. Those of tiles add up to that of the whole only if
/// they cover it once, but for a remote chance.
std::uint64_t scrambledVolume(const Box& box) {
    std::uint64_t volume = 1;
    for (std::size_t axis = 0; axis < box.start.size(); ++axis)
        volume *= splitMix(splitMix(1, axis), box.start[axis] + box.extent[axis]) -
                  splitMix(splitMix(1, axis), box.start[axis]);
    return volume;
}

bool liesWithin(const Box& box, const Shape& shape) {
    if (box.start.size() != shape.size() || box.extent.size() != shape.size())
        return false;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (box.start[axis] < 0 || box.extent[axis] < 1 || box.extent[axis] > shape[axis] - box.start[axis])
            return false;
    return true;
}

/// Sets `common` and returns true, if they have any.
bool findCommon(const Box& a, const Box& b, Box& common) {
    for (std::size_t axis = 0; axis < a.start.size(); ++axis) {
        common.start[axis] = std::max(a.start[axis], b.start[axis]);
        common.extent[axis] =
            std::min(a.start[axis] + a.extent[axis], b.start[axis] + b.extent[axis]) - common.start[axis];
        if (common.extent[axis] <= 0)
            return false;
    }
    return true;
}

class Tiled final : public Tensor {
public:
    Tiled(DType type, const Shape& shape, std::vector<Tile> tiles)
        : Tensor(type, shape), m_tiles(std::move(tiles)), m_opened(m_tiles.size()) {}

    bool isScattered() const override {
        return !m_tiles.empty() && shape().size() > 1 && m_tiles.front().box.extent.back() < shape().back();
    }

    void readBox(const Box& box, std::byte* out) const override {
        const std::size_t size = sizeOf(type());
        const Shape strides = rowMajorStrides(box.extent);
        std::vector<std::byte> stored;
        Box common = box;
        for (std::size_t index = 0; index < m_tiles.size(); ++index) {
            if (!findCommon(box, m_tiles[index].box, common))
                continue;
            std::byte* const to = out + cellsBefore(common, box) * size;
            std::ranges::transform(common.start, m_tiles[index].box.start, common.start.begin(), std::minus());
            if (rowMajorStrides(common.extent) == strides) {
                opened(index)->readBox(common, to);
            } else {
                stored.resize(common.count() * size);
                opened(index)->readBox(common, stored.data());
                copyStrided(stored.data(), rowMajorStrides(common.extent), to, strides, common.extent, size);
            }
        }
    }

private:
    TensorPtr opened(std::size_t index) const {
        const std::lock_guard lock(m_mutex);
        if (!m_opened[index])
            m_opened[index] = m_tiles[index].open();
        return m_opened[index];
    }

    std::vector<Tile> m_tiles;
    mutable std::mutex m_mutex;
    mutable std::vector<TensorPtr> m_opened;
};

} // namespace

TensorPtr tiled(DType type, const Shape& shape, std::vector<Tile> tiles) {
    const std::optional<Index> count = checkedCount(shape);
    if (!count)
        return nullptr;
    std::ranges::stable_sort(tiles, {}, [](const Tile& tile) { return std::tie(tile.box.start, tile.box.extent); });
    tiles.erase(std::ranges::unique(tiles, {}, &Tile::box).begin(), tiles.end());
    Index left = *count;
    std::uint64_t volume = scrambledVolume(Box::whole(shape));
    for (const Tile& tile : tiles) {
        if (!liesWithin(tile.box, shape) || tile.box.count() > left)
            return nullptr;
        left -= tile.box.count();
        volume -= scrambledVolume(tile.box);
    }
    return left == 0 && volume == 0 ? std::make_shared<Tiled>(type, shape, std::move(tiles)) : nullptr;
}

} // namespace ts
