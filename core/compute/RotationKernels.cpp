// The plain loops of the Hadamard rotation, always in double.
#include "core/compute/Kernels.h"

#include <algorithm>

namespace ts {
namespace {

/// Decodes, and counts and zeroes what is not finite.
std::vector<double> finiteValues(Values values, Index& nonFinite) {
    std::vector<double> result(values.count);
    decode(values, result.data());
    for (double& value : result) {
        if (!std::isfinite(value)) {
            value = 0;
            ++nonFinite;
        }
    }
    return result;
}

template <class T> void sylvester(std::span<T> runs, std::size_t length) {
    for (std::size_t half = 1; half < length; half *= 2)
        for (std::size_t i = 0; i < runs.size(); ++i)
            if ((i & half) == 0)
                std::tie(runs[i], runs[i + half]) = std::pair(runs[i] + runs[i + half], runs[i] - runs[i + half]);
}

std::vector<double> rotated(const Rotation& rotation, std::vector<double> values) {
    const auto applySigns = [&] {
        for (std::size_t i = 0; i < values.size() && rotation.seed; ++i)
            values[i] *= rotation.signs[i % rotation.dim];
    };
    if (!rotation.inverse)
        applySigns();
    const Index n = rotation.runLength();
    std::vector<double> work;
    for (Index start = 0; start < std::ssize(values); start += rotation.block) {
        work.assign(rotation.padded, 0);
        for (Index i = 0; i < rotation.block; ++i)
            work[i] = values[start + i] * rotation.factor();
        sylvester(std::span(work), n);
        for (Index at = 0; at < rotation.block; ++at) {
            values[start + at] = 0;
            for (Index run = 0; run < rotation.family; ++run)
                values[start + at] += work[run * n + at % n] * rotation.mixer[run * rotation.family + at / n];
        }
    }
    if (rotation.inverse)
        applySigns();
    return values;
}

Wide quantError(std::span<const double> row, const Quantiser& quantiser, double tensorMax) {
    const std::size_t size = quantiser.group == Quantiser::wholeTensor ? row.size() : quantiser.group;
    Wide sum = 0;
    for (std::size_t first = 0; first < row.size(); first += size) {
        const std::span<const double> group = row.subspan(first, std::min(size, row.size() - first));
        const double largest = std::abs(std::ranges::max(group, {}, [](double value) { return std::abs(value); }));
        const double scale = quantiser.scaleFor(largest, tensorMax);
        for (const double value : group) {
            const Wide error = quantiser.errorOf(std::abs(value), scale);
            sum += error * error;
        }
    }
    return sum;
}

void addSide(std::span<const double> values, const RotationQuery& query, std::size_t which, RotationSums& sums) {
    RotationSums::Side& side = sums.sides[which];
    const std::size_t dim = side.channelMax.size();
    for (std::size_t i = 0; i < values.size(); ++i) {
        side.moments.merge({.count = 1, .mean = values[i]});
        side.channelMax[i % dim] = std::max(side.channelMax[i % dim], std::abs(values[i]));
    }
    for (std::size_t first = 0; first < values.size() && query.quantiser; first += dim)
        side.quantError += quantError(values.subspan(first, dim), *query.quantiser, query.tensorMax[which]);
}

} // namespace

void Kernels::butterfly(float* data, std::size_t count, std::size_t length) const {
    sylvester(std::span(data, count), length);
}

void Kernels::rotateRows(const Rotation& rotation, Values rows, std::byte* out) const {
    Index nonFinite = 0;
    const std::vector<double> result = rotated(rotation, finiteValues(rows, nonFinite));
    if (rotation.precise)
        std::ranges::copy(result, reinterpret_cast<double*>(out));
    else
        std::ranges::copy(result, reinterpret_cast<float*>(out));
}

void Kernels::addRotation(const Rotation& rotation, const RotationQuery& query, Values rows, RotationSums& sums) const {
    const std::vector<double> before = finiteValues(rows, sums.nonFinite);
    addSide(before, query, 0, sums);
    addSide(rotated(rotation, before), query, 1, sums);
}

} // namespace ts
