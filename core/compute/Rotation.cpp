#include "core/compute/Rotation.h"

#include "core/base/SplitMix.h"

#include <algorithm>

namespace ts {
namespace {

/// Legendre's symbol: 0 for a multiple of the prime, 1 for a square modulo it, otherwise -1.
int character(int value, int prime) {
    value = (value % prime + prime) % prime;
    for (int root = 1; root < prime; ++root)
        if (root * root % prime == value)
            return 1;
    return value == 0 ? 0 : -1;
}

/// Paley's second construction, for the prime 5.
int entryOf12(int row, int column) {
    const int i = row / 2;
    const int j = column / 2;
    if (i == j)
        return row % 2 == 0 && column % 2 == 0 ? 1 : -1;
    return (i == 0 || j == 0 ? 1 : character(i - j, 5)) * (row % 2 == 1 && column % 2 == 1 ? -1 : 1);
}

/// Williamson's array [[A, B, C, D], [-B, A, -D, C], [-C, D, A, -B], [-D, -C, B, A]] of four circulant matrices.
int williamsonEntry(const std::array<std::string_view, 4>& firstRows, int row, int column) {
    constexpr std::array<std::string_view, 4> blockSigns{"++++", "-+-+", "-++-", "--++"};
    const auto size = static_cast<int>(firstRows[0].size());
    const char entry = firstRows[(row / size) ^ (column / size)][(column % size - row % size + size) % size];
    return entry == blockSigns[row / size][column / size] ? 1 : -1;
}

/// Paley's first construction, for the prime 19, doubled.
int entryOf40(int row, int column) {
    const int i = row % 20;
    const int j = column % 20;
    return (j == 0 || i == j ? 1 : i == 0 ? -1 : character(i - j, 19)) * (row >= 20 && column >= 20 ? -1 : 1);
}

int entryOf(int order, int row, int column) {
    switch (order) {
    case 12: return entryOf12(row, column);
    case 20: return williamsonEntry({"+----", "+----", "++--+", "+-++-"}, row, column);
    case 28: return williamsonEntry({"+------", "++----+", "+-+--+-", "+--++--"}, row, column);
    case 40: return entryOf40(row, column);
    default: return 1;
    }
}

} // namespace

std::vector<float> familyMatrix(int order) {
    std::vector<float> matrix(order * order);
    for (int entry = 0; entry < order * order; ++entry)
        matrix[entry] = static_cast<float>(entryOf(order, entry / order, entry % order));
    return matrix;
}

Rotation::Rotation(const RotationPlan& plan, Index firstChannel)
    : RotationPlan(plan), signs(seed ? dim : 0), mixer(familyMatrix(family)) {
    for (std::size_t channel = 0; channel < signs.size(); ++channel)
        signs[channel] = splitMix(*seed, firstChannel + channel) >> 63U != 0 ? -1.0F : 1.0F;
    for (int i = 0; i < family && !inverse; ++i)
        for (int k = 0; k < i; ++k)
            std::swap(mixer[i * family + k], mixer[k * family + i]);
}

RotationSums::RotationSums(Index dim) {
    for (Side& side : sides)
        side.channelMax.resize(dim);
}

void RotationSums::merge(const RotationSums& other) {
    nonFinite += other.nonFinite;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        sides[i].moments.merge(other.sides[i].moments);
        sides[i].quantError += other.sides[i].quantError;
        std::ranges::transform(sides[i].channelMax, other.sides[i].channelMax, sides[i].channelMax.begin(),
                               [](double a, double b) { return std::max(a, b); });
    }
}

} // namespace ts
