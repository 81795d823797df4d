#include "core/diagnosis/Moves.h"

#include "core/tensor/Views.h"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

/// Reads runs of an f64 tensor, and those that go on from each other in one call.
class JoinedReads {
public:
    explicit JoinedReads(const Tensor& tensor) : m_tensor(tensor) {}

    void add(Index first, Index count, double* out) {
        if (m_count == 0 || first != m_first + m_count || out != m_out + m_count) {
            flush();
            m_first = first;
            m_out = out;
        }
        m_count += count;
    }
    void flush() {
        if (m_count > 0)
            readDoubles(m_tensor, m_first, std::exchange(m_count, 0), m_out);
    }

private:
    const Tensor& m_tensor;
    Index m_first = 0;
    Index m_count = 0;
    double* m_out = nullptr;
};

} // namespace

Evidence::Guess movedAlong(const Evidence& evidence, std::size_t axis, Shape moves) {
    const Shape folded = foldedAround(evidence.shape(), axis);
    const Index back = std::min<Index>(std::ranges::min(moves), 0);
    const Index forth = std::max<Index>(std::ranges::max(moves), 0);
    return [&evidence, back, forth, length = folded[1], inner = folded[2],
            steps = std::move(moves)](const Evidence::Block& block, double* out) {
        // Short runs come from one read if they lie close together.
        const Index low = std::max<Index>(block.first + back * inner, 0);
        const Index high = std::min(block.first + block.size() + forth * inner, evidence.count());
        Evidence::Buffer buffer;
        const bool isNear = inner < 64 && high - low <= block.size() + (1 << 16);
        const double* const near = isNear ? evidence.xFrom(low, high - low, buffer) : nullptr;
        JoinedReads runs(*evidence.x());
        Index index = block.first / inner % length;
        std::size_t turn = index % steps.size();
        for (Index at = 0, left = inner - block.first % inner; at < block.size(); left = inner) {
            const Index count = std::min(left, block.size() - at);
            const Index from = block.first + at + steps[turn] * inner;
            if (index + steps[turn] < 0 || index + steps[turn] >= length)
                std::fill_n(out + at, count, std::numeric_limits<double>::quiet_NaN());
            else if (!near)
                runs.add(from, count, out + at);
            else if (count == 1)
                out[at] = near[from - low];
            else
                std::copy_n(near + (from - low), count, out + at);
            at += count;
            index = index + 1 == length ? 0 : index + 1;
            turn = turn + 1 == steps.size() ? 0 : turn + 1;
        }
        runs.flush();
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
