// A few huge values that agree, and so hide from every sum of squares that the rest is wrong.

#include "core/compute/Chunks.h"
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ts::detect {
namespace {

/// The error of a few hundred values from all over the pair, less the largest of them.
double probedError(const Tensor& baseline, const Tensor& target) {
    constexpr Index stretches = 4;
    constexpr Index longest = 128;
    const Index length = std::min(longest, target.count() / stretches);
    std::vector<std::pair<double, double>> probes;
    probes.reserve(stretches * length);
    ChunkBuffer buffer;
    std::array<double, longest> x{};
    std::array<double, longest> y{};
    for (Index stretch = 0; stretch < stretches; ++stretch) {
        const Index first = (target.count() - length) * (2 * stretch + 1) / (2 * stretches);
        bestKernels().widen(buffer.read(baseline, first, length), x.data());
        bestKernels().widen(buffer.read(target, first, length), y.data());
        for (Index i = 0; i < length; ++i)
            if (std::isfinite(x[i]) && std::isfinite(y[i]))
                probes.emplace_back(x[i], y[i]);
    }
    const auto small = probes.end() - std::ssize(probes) / 8;
    std::ranges::nth_element(probes, small, {}, [](const auto& probe) { return std::abs(probe.first); });
    Energy energy;
    std::for_each(probes.begin(), small, [&](const auto& probe) { energy.add(probe.first, probe.second); });
    return energy.error();
}

double sizeAt(const Evidence::Block& block, Index i) {
    return std::max(std::abs(block.x[i]), std::abs(block.y[i]));
}

std::uint64_t binadeOf(double size) {
    return std::bit_cast<std::uint64_t>(size) >> 52U;
}

/// By the exponent of the larger side, zeros aside. The first is of all values below `cutoff`, the second of the rest
/// of its binade, and so on.
std::vector<Energy> binadesFrom(const Evidence& evidence, double cutoff) {
    const auto sortIn = [cutoff](const Evidence::Block& block) {
        Evidence::Buffer buffer;
        double* const above = buffer.reserve(block.size());
        std::size_t count = 0;
        std::vector<Energy> binades{
            bestKernels().energyBelow(block.x.data(), block.y.data(), block.x.size(), cutoff, above, count)};
        for (const double index : std::span(above, count)) {
            const auto i = static_cast<Index>(index);
            const std::size_t step = 1 + binadeOf(sizeAt(block, i)) - binadeOf(cutoff);
            if (step >= binades.size())
                binades.resize(step + 1);
            binades[step].add(block.x[i], block.y[i]);
        }
        return binades;
    };
    std::vector<Energy> total(2);
    evidence.sweep(1, sortIn, [&](const std::vector<Energy>& part) {
        total.resize(std::max(total.size(), part.size()));
        for (std::size_t step = 0; step < part.size(); ++step)
            total[step] += part[step];
    });
    return total;
}

Energy sumOf(std::span<const Energy> binades) {
    Energy all;
    for (const Energy& binade : binades)
        all += binade;
    return all;
}

/// Huge values are at most one in so many.
constexpr double rarity = 32;

/// A size that about twice as many values reach as can be huge.
double usualTopOf(const Evidence& evidence) {
    const Evidence& sample = evidence.sample() ? *evidence.sample() : evidence;
    Evidence::Buffer buffer;
    const Evidence::Block block = sample.read(0, std::min(sample.count(), Evidence::blockSize), buffer);
    std::vector<double> sizes;
    for (Index i = 0; i < block.size(); i += block.size() / 512 + 1)
        sizes.push_back(sizeAt(block, i));
    const auto top = sizes.begin() + std::ssize(sizes) * 15 / 16;
    std::ranges::nth_element(sizes, top);
    return *top;
}

/// Below 4.5% the rest would pass the usual threshold by itself.
double wrongFrom(double error, double limit) {
    return std::max({1.5 * limit, 0.045, 3 * error});
}

} // namespace

bool maySwamp(const Tensor& baseline, const Tensor& target, double error, double limit) {
    return wrongFrom(error, limit) < 2 && probedError(baseline, target) > wrongFrom(error, limit) * 2 / 3;
}

std::optional<Hint> swamping(const Evidence& evidence, double limit) {
    // Most values need not be sorted in, as long as those above them are too many to be the huge ones.
    constexpr double least = std::numeric_limits<double>::denorm_min();
    double cutoff = std::max(usualTopOf(evidence), least);
    std::vector<Energy> binades = binadesFrom(evidence, cutoff);
    const Energy all = sumOf(binades);
    if (all.count - binades.front().count <= std::max(all.count / rarity, 1.0))
        binades = binadesFrom(evidence, cutoff = least);
    // The huge values start at the lowest binade that lies far above all below it, and leaves few values and most of
    // the energy above.
    Energy rest = binades.front();
    for (std::size_t step = 1; step < binades.size() && rest.count < all.count; rest += binades[step++]) {
        const std::uint64_t binade = binadeOf(cutoff) + step - 1;
        const auto huge = static_cast<Index>(all.count - rest.count);
        if (huge > std::max(all.count / rarity, 1.0) || binades[step].count == 0 || rest.count == 0 ||
            std::bit_cast<double>(binade << 52U) < 16 * std::sqrt(rest.values / 2 / rest.count))
            continue;
        if (rest.values > all.values / 10 || !(rest.error() > wrongFrom(all.error(), limit)))
            return std::nullopt;
        return Hint{HintKind::Swamped,
                    fmt::format("{} huge {} nearly all of the energy and {}. Without {} the error is {:.3g}%.", huge,
                                huge == 1 ? "value holds" : "values hold", huge == 1 ? "agrees" : "agree",
                                huge == 1 ? "it" : "them", 100 * rest.error()),
                    {{"count", Cell(huge)}, {"error", Cell(rest.error())}}};
    }
    return std::nullopt;
}

} // namespace ts::detect
