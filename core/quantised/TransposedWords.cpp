#include "core/base/LargePages.h"
#include "core/base/LruCache.h"
#include "core/quantised/Packing.h"

#include <algorithm>
#include <atomic>

namespace ts::quantised {
namespace {

/// A matrix of up to this many words is read in so few pieces that it needs no strips.
constexpr Index smallMatrix = Index{1} << 19;
constexpr Index largestStrip = Index{1} << 22;

Shape withLastTwoSwapped(Shape shape) {
    std::swap(shape.rbegin()[0], shape.rbegin()[1]);
    return shape;
}

/// Turns `rows` × `columns` words, a few rows at a time.
void transpose(const std::uint32_t* from, Index fromStride, Index rows, Index columns, std::uint32_t* to) {
    constexpr Index tile = 8;
    Index row = 0;
    for (; row + tile <= rows; row += tile)
        for (Index column = 0; column < columns; ++column)
#pragma GCC unroll 8
            for (Index i = 0; i < tile; ++i)
                to[column * rows + row + i] = from[(row + i) * fromStride + column];
    for (; row < rows; ++row)
        for (Index column = 0; column < columns; ++column)
            to[column * rows + row] = from[row * fromStride + column];
}

/// All rows of some columns of one stored matrix. The first thread that needs it reads it, and the others wait.
struct Strip {
    mutable std::mutex mutex;
    mutable std::vector<std::uint32_t> words;
};

class TransposedWords final : public Tensor {
public:
    explicit TransposedWords(TensorPtr source)
        : Tensor(source->type(), withLastTwoSwapped(source->shape())), m_source(std::move(source)) {}

    bool isScattered() const override { return true; }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        const Box stored{withLastTwoSwapped(box.start), withLastTwoSwapped(box.extent)};
        const Index matrixWords = box.extent.rbegin()[0] * box.extent.rbegin()[1];
        const Tiling matrices(stored, matrixWords);
        for (Index matrix = 0; matrix < matrices.count(); ++matrix)
            readMatrix(matrices[matrix], reinterpret_cast<std::uint32_t*>(out) + matrix * matrixWords);
    }

private:
    /// `box` lies in one matrix of the source.
    void readMatrix(const Box& box, std::uint32_t* out) const {
        const Index height = shape().back();
        const Index width = shape().rbegin()[1];
        const Index rows = box.extent.rbegin()[1];
        if (height * width <= smallMatrix || height > largestStrip || rows < height) {
            std::vector<std::uint32_t> words(box.count());
            m_source->readBox(box, reinterpret_cast<std::byte*>(words.data()));
            return transpose(words.data(), box.extent.back(), rows, box.extent.back(), out);
        }
        const Index stripWidth = divideUp(width, divideUp(width, largestStrip / height));
        const Index end = box.start.back() + box.extent.back();
        for (Index column = box.start.back(); column < end;) {
            Box strip = box;
            strip.start.back() = column / stripWidth * stripWidth;
            strip.extent.back() = std::min(stripWidth, width - strip.start.back());
            const Index columns = std::min(end, strip.start.back() + stripWidth) - column;
            transpose(&loaded(strip)->words[column % stripWidth], strip.extent.back(), rows, columns, out);
            out += rows * columns;
            column += columns;
        }
    }

    std::shared_ptr<const Strip> loaded(const Box& box) const {
        static LruCache<std::pair<std::uint64_t, Coordinate>, Strip> strips(4);
        const std::shared_ptr<const Strip> strip = strips.insert({m_number, box.start}, std::make_shared<Strip>());
        const std::lock_guard lock(strip->mutex);
        if (strip->words.empty()) {
            std::vector<std::uint32_t> words;
            reserveInLargePages(words, box.count());
            words.resize(box.count());
            m_source->readBox(box, reinterpret_cast<std::byte*>(words.data()));
            strip->words = std::move(words);
        }
        return strip;
    }

    static std::uint64_t nextNumber() {
        static std::atomic<std::uint64_t> count = 0;
        return ++count;
    }

    TensorPtr m_source;
    std::uint64_t m_number = nextNumber();
};

} // namespace

TensorPtr transposedWords(TensorPtr words) {
    return std::make_shared<TransposedWords>(std::move(words));
}

} // namespace ts::quantised
