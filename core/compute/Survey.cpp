#include "core/compute/Survey.h"

#include <algorithm>
#include <cstring>

namespace ts {

Survey::Survey(Index count, Index rowLength, double suspectLimit)
    : floor(static_cast<float>(suspectLimit)), m_count(count) {
    if (count < 1 << 14 || rowLength > 1 << 18)
        return;
    columnSquares.resize(rowLength);
    m_stride = count / sampleSizeOf(count);
    enter(0);
    if (const Index rows = count / rowLength; rows >= 32 && rows <= 1 << 14)
        m_stripeStart = rowLength / 2 / stripeWidth * stripeWidth;
}

void Survey::addToStripes(Values x, Values y) {
    for (std::size_t side = 0; side < stripes.size() && hasStripe(); ++side) {
        const Values values = side == 0 ? x : y;
        const std::size_t size = sizeOf(values.type);
        const std::size_t known = stripes[side].size();
        stripes[side].resize(known + values.count / columnSquares.size() * stripeWidth * size);
        char* next = &stripes[side][known];
        for (std::size_t first = m_stripeStart; first < values.count; first += columnSquares.size())
            for (std::size_t part = 0; part < size; ++part, next += stripeWidth) // a fixed length needs no call
                std::memcpy(next, values.data + first * size + part * stripeWidth, stripeWidth);
    }
}

void Survey::raiseFloor() {
    constexpr std::size_t tried = 64;
    std::array<float, tried> errors{};
    for (std::size_t i = 0; i < tried; ++i)
        errors[i] = worst[i * worst.size() / tried].error();
    const bool areMild = std::ranges::count_if(errors, [this](float error) { return error > 2 * floor; }) < 24;
    if (isDetailed() && areMild && suspects == std::ssize(worst) && m_room < 8 * mostPoints) {
        m_room *= 2;
        return;
    }
    // Of others, few are kept early in the pass, since many more are to come.
    const Index kept = m_room > mostPoints ? 32 : std::clamp<Index>(32 * worst.back().position / m_count, 4, 16);
    std::ranges::nth_element(errors, errors.begin() + kept, std::greater());
    floor = std::max(floor, errors[kept]);
    std::size_t end = 0;
    for (const Point point : worst) { // with no branch, as none could be foreseen
        worst[end] = point;
        end += point.error() > floor ? 1 : 0;
    }
    worst.resize(end);
}

void Survey::merge(const Survey& later) {
    const Index all = suspects + later.suspects;
    m_room = std::max(m_room, later.m_room);
    std::ranges::transform(columnSquares, later.columnSquares, columnSquares.begin(), std::plus());
    sample.insert(sample.end(), later.sample.begin(), later.sample.end());
    stripes[0] += later.stripes[0];
    stripes[1] += later.stripes[1];
    floor = std::max(floor, later.floor);
    for (const Point& point : later.worst)
        if (point.error() > floor)
            addWorst(point);
    suspects = all;
}

} // namespace ts
