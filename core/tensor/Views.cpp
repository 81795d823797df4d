#include "core/tensor/Views.h"

#include "core/base/Error.h"
#include "core/tensor/Bands.h"

#include <algorithm>

namespace ts {
namespace {

class RowsAlong final : public Tensor {
public:
    /// `source` is [outer, dim, inner].
    explicit RowsAlong(TensorPtr source)
        : Tensor(source->type(), {source->shape()[0] * source->shape()[2], source->shape()[1]}),
          m_source(std::move(source)), m_bands(*this, shape()[1]) {}

    std::string_view dtypeName() const override { return m_source->dtypeName(); }
    bool isScattered() const override { return true; }
    void readRange(Index first, Index count, std::byte* out) const override { m_bands.readRange(first, count, out); }

    void readBox(const Box& box, std::byte* out) const override {
        const std::size_t size = sizeOf(type());
        const Index channels = box.extent[1];
        std::vector<std::byte> stored;
        forEachBoxOfRange(
            {m_source->shape()[0], m_source->shape()[2]}, box.start[0], box.extent[0], [&](const Box& rows) {
                const Index inner = rows.extent[1];
                const Index step = std::max<Index>((1 << 18) / rows.count(), 1); // so that `stored` stays in the cache
                for (Index first = 0; first < channels; first += step) {
                    const Index count = std::min(step, channels - first);
                    stored.resize(rows.count() * count * size);
                    m_source->readBox(
                        {{rows.start[0], box.start[1] + first, rows.start[1]}, {rows.extent[0], count, inner}},
                        stored.data());
                    copyStrided(stored.data(), {count * inner, 1, inner}, out + first * size,
                                {inner * channels, channels, 1}, {rows.extent[0], inner, count}, size);
                }
                out += rows.count() * channels * size;
            });
    }

private:
    TensorPtr m_source;
    Bands m_bands;
};

class BitsOf final : public Tensor {
public:
    explicit BitsOf(TensorPtr source)
        : Tensor(*findDType(&DTypeInfo::numpy, "u" + std::to_string(sizeOf(source->type()))), source->shape()),
          m_source(std::move(source)) {}

    bool isScattered() const override { return m_source->isScattered(); }
    void readRange(Index first, Index count, std::byte* out) const override { m_source->readRange(first, count, out); }

private:
    TensorPtr m_source;
};

/// Subtracts in T, and stores the result as Stored.
template <class T, class Stored = T> class Difference final : public Tensor {
public:
    Difference(DType type, TensorPtr baseline, TensorPtr target)
        : Tensor(type, target->shape()), m_baseline(std::move(baseline)), m_target(std::move(target)) {}

    bool isScattered() const override { return m_baseline->isScattered() || m_target->isScattered(); }

    void readRange(Index first, Index count, std::byte* out) const override {
        const std::vector<T> x = read(*m_baseline, first, count);
        const std::vector<T> y = read(*m_target, first, count);
        for (Index i = 0; i < count; ++i) {
            const T difference = y[i] - x[i];
            if (std::is_integral_v<Stored> && (difference < -0x1p63 || difference >= 0x1p63))
                throw Error({.place = "element " + toText(coordinateOf(first + i, shape())),
                             .cause = "the difference of " + exactText(y[i], m_target->type()) + " and " +
                                      exactText(x[i], m_baseline->type()) + " is too large for i64",
                             .remedy = "export the two sides, and subtract them in a wider type"});
            reinterpret_cast<Stored*>(out)[i] = static_cast<Stored>(difference);
        }
    }

private:
    static std::vector<T> read(const Tensor& side, Index first, Index count) {
        std::vector<std::byte> stored(count * sizeOf(side.type()));
        side.readRange(first, count, stored.data());
        std::vector<T> values(count);
        decode({stored.data(), side.type(), values.size()}, values.data());
        return values;
    }

    TensorPtr m_baseline;
    TensorPtr m_target;
};

} // namespace

Shape foldedAround(const Shape& shape, std::size_t axis) {
    const auto middle = shape.begin() + static_cast<Index>(axis);
    return {countOf({shape.begin(), middle}), *middle, countOf({middle + 1, shape.end()})};
}

TensorPtr rowsAlong(const TensorPtr& tensor, std::size_t axis) {
    const Shape folded = foldedAround(tensor->shape(), axis);
    return folded[2] == 1 ? reshaped(tensor, {folded[0], folded[1]})
                          : std::make_shared<RowsAlong>(reshaped(tensor, folded));
}

TensorPtr bitsOf(const TensorPtr& tensor) {
    return std::make_shared<BitsOf>(tensor);
}

TensorPtr differenceOf(const TensorPtr& baseline, const TensorPtr& target) {
    if (fitsFloat(baseline->type()) && fitsFloat(target->type()))
        return std::make_shared<Difference<float>>(DType::F32, baseline, target);
    const auto isLongInteger = [](DType type) { return isInteger(type) && sizeOf(type) == 8; };
    if (isLongInteger(baseline->type()) || isLongInteger(target->type())) {
        if (isInteger(baseline->type()) && isInteger(target->type()))
            return std::make_shared<Difference<Wide, std::int64_t>>(DType::I64, baseline, target);
        return std::make_shared<Difference<Wide, double>>(DType::F64, baseline, target);
    }
    return std::make_shared<Difference<double>>(DType::F64, baseline, target);
}

} // namespace ts
