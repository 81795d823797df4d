#include "core/dumps/pickle/DerivedTensors.h"

#include "core/base/Bytes.h"
#include "core/base/Error.h"

#include <algorithm>
#include <mutex>

namespace ts::pickle {
namespace {

class Dequantised final : public Tensor {
public:
    Dequantised(TensorPtr stored, Quantisation quantisation)
        : Tensor(DType::F32, stored->shape()), m_stored(std::move(stored)), m_quantisation(std::move(quantisation)),
          m_channelStride(m_quantisation.axis ? rowMajorStrides(shape())[*m_quantisation.axis] : 1) {}

    std::string_view dtypeName() const override { return m_quantisation.dtypeName; }
    bool isScattered() const override { return m_stored->isScattered(); }

    void readRange(Index first, Index count, std::byte* out) const override {
        for (const Wide stored : m_stored->valuesIn(first, count)) {
            const std::size_t channel = first++ / m_channelStride % m_quantisation.scales.size();
            const float value = static_cast<float>(stored - m_quantisation.zeros[channel]) *
                                static_cast<float>(m_quantisation.scales[channel]);
            std::memcpy(out, &value, sizeof value);
            out += sizeof value;
        }
    }

private:
    TensorPtr m_stored;
    Quantisation m_quantisation;
    Index m_channelStride;
};

class MaskedArray final : public Tensor {
public:
    MaskedArray(TensorPtr values, TensorPtr mask)
        : Tensor(values->type(), values->shape()), m_values(std::move(values)), m_mask(std::move(mask)) {}

    TensorPtr mask() const override { return m_mask; }
    bool isScattered() const override { return m_values->isScattered(); }

    void readRange(Index first, Index count, std::byte* out) const override {
        m_values->readRange(first, count, out);
        std::vector<std::byte> isMasked(count);
        m_mask->readRange(first, count, isMasked.data());
        for (Index i = 0; i < count; ++i)
            if (isMasked[i] != std::byte{0})
                std::memset(out + i * sizeOf(type()), 0, sizeOf(type()));
    }

private:
    TensorPtr m_values;
    TensorPtr m_mask;
};

template <class T> void store(std::byte* out, T value) {
    std::memcpy(out, &value, sizeof value);
}

/// Adds one element to another in their own dtype.
void addElement(DType type, std::byte* total, const std::byte* term) {
    const std::size_t size = sizeOf(type);
    if (isComplex(type)) {
        for (const std::size_t part : {std::size_t{0}, size / 2})
            addElement(type == DType::C64 ? DType::F32 : DType::F64, total + part, term + part);
        return;
    }
    const Wide sum = valueAt({total, type, 1}, 0) + valueAt({term, type, 1}, 0);
    if (type == DType::F64) {
        store(total, static_cast<double>(sum));
    } else if (type == DType::F32) {
        store(total, static_cast<float>(sum));
    } else if (type == DType::F16) {
        store(total, floatToHalf(static_cast<float>(sum)));
    } else if (type == DType::BF16) {
        store(total, floatToBfloat(static_cast<float>(sum)));
    } else if (type == DType::Bool) {
        store(total, sum != 0);
    } else if (isInteger(type)) {
        std::uint64_t a = 0;
        std::uint64_t b = 0;
        std::memcpy(&a, total, size);
        std::memcpy(&b, term, size);
        a += b;
        std::memcpy(total, &a, size);
    } else {
        throw Error({.cause = "repeated indices of a sparse " + std::string(nameOf(type)) + " tensor cannot be added"});
    }
}

class Densified final : public Tensor {
public:
    explicit Densified(SparseParts parts) : Tensor(parts.values->type(), parts.shape), m_parts(std::move(parts)) {
        const Shape& values = m_parts.values->shape();
        const Shape& indices = m_parts.indices->shape();
        const bool coordinates = m_parts.layout == SparseParts::Layout::Coordinates;
        if (values.empty() || indices.size() != (coordinates ? 2 : 1) || indices.back() != values.front())
            fail("its indices do not match its values");
        m_sparseRank = coordinates ? indices.front() : 2;
        if (m_sparseRank > std::ssize(shape()) ||
            !std::equal(shape().begin() + m_sparseRank, shape().end(), values.begin() + 1, values.end()))
            fail("its values do not match its shape");
        m_entryLength = countOf({values.begin() + 1, values.end()});
        if (!coordinates && m_parts.starts->count() != shape()[compressedAxis()] + 1)
            fail("its row starts do not match its shape");
    }

    void readRange(Index first, Index count, std::byte* out) const override {
        load();
        const auto size = static_cast<Index>(sizeOf(type()));
        std::memset(out, 0, count * size);
        Index previous = -1;
        for (auto entry = std::ranges::upper_bound(m_entries, first - m_entryLength, {}, &Entry::first);
             entry != m_entries.end() && entry->first < first + count; previous = entry++->first) {
            const Index end = std::min(entry->first + m_entryLength, first + count);
            for (Index at = std::max(entry->first, first); at < end; ++at) {
                const std::byte* value = &m_values[(entry->second * m_entryLength + at - entry->first) * size];
                if (entry->first == previous)
                    addElement(type(), out + (at - first) * size, value);
                else
                    std::memcpy(out + (at - first) * size, value, size);
            }
        }
    }

private:
    /// Where an entry starts in the dense tensor, and its number.
    using Entry = std::pair<Index, Index>;

    [[noreturn]] void fail(const std::string& cause) const {
        throwDamaged(m_parts.path, {}, "a sparse tensor: " + cause);
    }
    std::size_t compressedAxis() const { return m_parts.layout == SparseParts::Layout::CompressedRows ? 0 : 1; }

    void load() const {
        const std::lock_guard lock(m_mutex);
        if (m_loaded)
            return;
        const Index count = m_parts.values->shape().front();
        const Shape strides = rowMajorStrides(shape());
        std::vector<Entry> entries(count);
        const auto addAxis = [&](std::size_t axis, Index firstIndex) {
            const std::vector<Wide> indices = m_parts.indices->valuesIn(firstIndex, count);
            for (Index i = 0; i < count; ++i) {
                if (!(indices[i] >= 0 && indices[i] < shape()[axis]))
                    fail("an index lies outside its shape");
                entries[i].first += static_cast<Index>(indices[i]) * strides[axis];
            }
        };
        if (m_parts.layout == SparseParts::Layout::Coordinates) {
            for (Index axis = 0; axis < m_sparseRank; ++axis)
                addAxis(axis, axis * count);
        } else {
            addAxis(1 - compressedAxis(), 0);
            const std::vector<Wide> starts = m_parts.starts->valuesIn(0, m_parts.starts->count());
            if (!isInteger(m_parts.starts->type()) || starts.front() != 0 || starts.back() != count ||
                !std::ranges::is_sorted(starts))
                fail("its row starts do not rise from 0 to the number of entries");
            for (Index line = 0; line + 1 < std::ssize(starts); ++line)
                for (auto i = static_cast<Index>(starts[line]); i < starts[line + 1]; ++i)
                    entries[i].first += line * strides[compressedAxis()];
        }
        for (Index i = 0; i < count; ++i)
            entries[i].second = i;
        std::ranges::sort(entries);
        m_values.resize(m_parts.values->count() * sizeOf(type()));
        if (!m_values.empty())
            m_parts.values->readRange(0, m_parts.values->count(), m_values.data());
        m_entries = std::move(entries);
        m_loaded = true;
    }

    SparseParts m_parts;
    Index m_sparseRank = 0;
    Index m_entryLength = 1;
    mutable std::mutex m_mutex;
    mutable bool m_loaded = false;
    mutable std::vector<Entry> m_entries;
    mutable std::vector<std::byte> m_values;
};

} // namespace

TensorPtr dequantised(TensorPtr stored, Quantisation quantisation) {
    return std::make_shared<Dequantised>(std::move(stored), std::move(quantisation));
}

TensorPtr withMask(TensorPtr values, TensorPtr mask) {
    return std::make_shared<MaskedArray>(std::move(values), std::move(mask));
}

TensorPtr densified(SparseParts parts) {
    return std::make_shared<Densified>(std::move(parts));
}

} // namespace ts::pickle
