#include "core/tensor/Assembled.h"

#include "core/tensor/Bands.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ts {
namespace {

Shape reordered(const Shape& values, const std::vector<std::size_t>& order) {
    Shape result(order.size());
    std::ranges::transform(order, result.begin(), [&](std::size_t axis) { return values[axis]; });
    return result;
}

class Permuted final : public Tensor {
public:
    Permuted(TensorPtr source, std::vector<std::size_t> order)
        : Tensor(source->type(), reordered(source->shape(), order)), m_source(std::move(source)),
          m_order(std::move(order)),
          m_bands(*this, rowMajorStrides(shape())[std::ranges::max_element(m_order) - m_order.begin()]) {}

    std::string_view dtypeName() const override { return m_source->dtypeName(); }
    bool isScattered() const override { return true; }

    TensorPtr inFileOrder() const override {
        const TensorPtr faster = m_source->inFileOrder();
        return faster ? faster : m_source;
    }

    void readRange(Index first, Index count, std::byte* out) const override { m_bands.readRange(first, count, out); }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        Box inSource = box;
        for (std::size_t axis = 0; axis < m_order.size(); ++axis) {
            inSource.start[m_order[axis]] = box.start[axis];
            inSource.extent[m_order[axis]] = box.extent[axis];
        }
        std::vector<std::byte> stored(box.count() * sizeOf(type()));
        m_source->readBox(inSource, stored.data());
        copyStrided(stored.data(), reordered(rowMajorStrides(inSource.extent), m_order), out,
                    rowMajorStrides(box.extent), box.extent, sizeOf(type()));
    }

private:
    TensorPtr m_source;
    std::vector<std::size_t> m_order;
    Bands m_bands;
};

class Stitched final : public Tensor {
public:
    Stitched(std::vector<Stretch> stretches, std::vector<Index> ends, std::size_t axis, Shape shape)
        : Tensor(stretches.front().tensor->type(), std::move(shape)), m_stretches(std::move(stretches)),
          m_ends(std::move(ends)), m_axis(axis) {}

    std::string_view dtypeName() const override { return m_stretches.front().tensor->dtypeName(); }
    bool isScattered() const override { return m_axis > 0 || m_stretches.front().tensor->isScattered(); }

    void readBox(const Box& box, std::byte* out) const override {
        const std::size_t size = sizeOf(type());
        const Shape strides = rowMajorStrides(box.extent);
        const Index first = box.start[m_axis];
        const Index end = box.count() == 0 ? first : first + box.extent[m_axis];
        std::vector<std::byte> stored;
        for (Index at = first; at < end;) {
            const std::size_t part = std::ranges::upper_bound(m_ends, at) - m_ends.begin();
            const Stretch& stretch = m_stretches[part];
            Box inPart = box;
            inPart.start[m_axis] = stretch.first + stretch.length - (m_ends[part] - at);
            inPart.extent[m_axis] = std::min(end, m_ends[part]) - at;
            std::byte* const to = out + (at - first) * strides[m_axis] * size;
            if (inPart.count() == inPart.extent[m_axis] * strides[m_axis] || inPart.extent == box.extent) {
                stretch.tensor->readBox(inPart, to);
            } else {
                stored.resize(inPart.count() * size);
                stretch.tensor->readBox(inPart, stored.data());
                copyStrided(stored.data(), rowMajorStrides(inPart.extent), to, strides, inPart.extent, size);
            }
            at += inPart.extent[m_axis];
        }
    }

private:
    std::vector<Stretch> m_stretches;
    std::vector<Index> m_ends;
    std::size_t m_axis;
};

/// The bits of the nearest value of a type of one or two bytes. A type with no infinity overflows to NaN, as in
/// PyTorch.
std::uint16_t narrowBits(double value, DType type) {
    const FloatFormat& format = *infoOf(type).format;
    const std::int64_t sign = std::int64_t{1} << (8 * sizeOf(type) - 1);
    const bool isUnsignedZero = type == DType::F8E4M3Fnuz || type == DType::F8E5M2Fnuz;
    const std::int64_t steps =
        std::isnan(value) ? sign
                          : ordinalIn({format.mantissaBits, format.minExponent, 2 * format.largest}, std::abs(value));
    const std::int64_t most = ordinalIn(format, format.largest);
    if (isUnsignedZero && (steps > most || steps == 0))
        return steps == 0 ? 0 : sign;
    return std::isnan(value) ? sign - 1 : std::min(steps, most + 1) + (std::signbit(value) ? sign : 0);
}

class Summed final : public Tensor {
public:
    explicit Summed(std::vector<TensorPtr> terms)
        : Tensor(terms.front()->type(), terms.front()->shape()), m_terms(std::move(terms)) {}

    bool isScattered() const override { return m_terms.front()->isScattered(); }

    void readRange(Index first, Index count, std::byte* out) const override {
        const DType part = type() == DType::C64 ? DType::F32 : type() == DType::C128 ? DType::F64 : type();
        const std::size_t size = sizeOf(part);
        const auto store = [&](auto value) {
            std::memcpy(out, &value, std::min(size, sizeof value));
            out += size;
        };
        if (isInteger(part)) {
            for (const Wide sum : sums<Wide>(first, count, part, out)) {
                const auto magnitude = static_cast<std::uint64_t>(std::fmod(std::abs(sum), 0x1p64L));
                store(part == DType::Bool ? std::min<std::uint64_t>(magnitude, 1) : sum < 0 ? -magnitude : magnitude);
            }
            return;
        }
        for (const double sum : sums<double>(first, count, part, out))
            part == DType::F64   ? store(sum)
            : part == DType::F32 ? store(static_cast<float>(sum))
                                 : store(narrowBits(sum, part));
    }

private:
    template <class T> std::vector<T> sums(Index first, Index count, DType part, std::byte* scratch) const {
        std::vector<T> total(count * sizeOf(type()) / sizeOf(part));
        std::vector<T> values(total.size());
        for (const TensorPtr& term : m_terms) {
            term->readRange(first, count, scratch);
            decode({scratch, part, values.size()}, values.data());
            std::ranges::transform(total, values, total.begin(), std::plus());
        }
        return total;
    }

    std::vector<TensorPtr> m_terms;
};

} // namespace

TensorPtr permuted(const TensorPtr& tensor, const std::vector<std::size_t>& order) {
    return std::ranges::is_sorted(order) ? tensor : std::make_shared<Permuted>(tensor, order);
}

TensorPtr stitched(std::vector<Stretch> stretches, std::size_t axis) {
    Shape shape = stretches.front().tensor->shape();
    if (stretches.size() == 1 && stretches.front().length == shape[axis])
        return stretches.front().tensor;
    std::vector<Index> ends;
    ends.reserve(stretches.size());
    shape[axis] = 0;
    for (const Stretch& stretch : stretches)
        ends.push_back(shape[axis] += stretch.length);
    return std::make_shared<Stitched>(std::move(stretches), std::move(ends), axis, std::move(shape));
}

TensorPtr summed(std::vector<TensorPtr> terms) {
    return std::make_shared<Summed>(std::move(terms));
}

} // namespace ts
