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

/// By the exponent of the larger side, zeros aside. All below `cutoff` count as of its binade.
std::vector<Energy> binadesOf(const Evidence& evidence, double cutoff) {
    const auto sortIn = [cutoff](const Evidence::Block& block) {
        Evidence::Buffer buffer;
        double* const above = buffer.reserve(block.size());
        std::size_t count = 0;
        std::vector<Energy> binades{bestKernels().energyBelow(block.x.data(), block.y.data(), block.x.size(), cutoff, above, count)};
        for (const double index : std::span(above, count)) {
 const auto i = static_cast<Index>(index);
            const std::size_t step = binadeOf(sizeAt(block, i)) - binadeOf(cutoff);
            if (step >= binades.size())
                binades.resize(step + 1);
            binades[step].add(block.x[i], block.y[i]);
        }
        return binades;
    };
    std::vector<Energy> total(2048);
    evidence.sweep(1, sortIn, [&](const std::vector<Energy>& part) {
        for (std::size_t step = 0; step < part.size(); ++step)
            total[binadeOf(cutoff) + step] += part[step];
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

/// The same, but the binades that are too full for huge values to start at may be lumped together.
std::vector<Energy> topBinadesOf(const Evidence& evidence) {
    constexpr double least = std::numeric_limits<double>::denorm_min();
    Evidence::Buffer buffer;
    const Evidence::Block middle = evidence.read(evidence.count() / 2, std::min<Index>(evidence.count() / 2, 512), buffer);
    std::vector<double> sizes(middle.size());
    for (Index i = 0; i < middle.size(); ++i)
        sizes[i] = sizeAt(middle, i);
    const auto large = sizes.begin() + middle.size() * 15 / 16;
    std::ranges::nth_element(sizes, large);
    // The lump is the binade below that of `large`, which must leave too many values above it.
    const double cutoff = std::max(std::nextafter(std::bit_cast<double>(binadeOf(*large) << 52U), 0.0), least);
    std::vector<Energy> binades = binadesOf(evidence, cutoff);
    const double above = sumOf(std::span(binades).subspan(binadeOf(cutoff) + 1)).count;
    return above > std::max(sumOf(binades).count / rarity, 1.0) ? binades : binadesOf(evidence, least);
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
    const std::vector<Energy> binades = topBinadesOf(evidence);
    const Energy all = sumOf(binades);
    // The huge values start at the lowest binade that lies far above all below it, and leaves few values and most of
    // the energy above.
    Energy rest;
    for (std::uint64_t binade = 0; binade < binades.size() && rest.count < all.count; rest += binades[binade++]) {
        const auto huge = static_cast<Index>(all.count - rest.count);
        if (huge > std::max(all.count / rarity, 1.0) || binades[binade].count == 0 || rest.count == 0 ||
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
