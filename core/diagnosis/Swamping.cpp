// A few huge values that agree, and so hide from every sum of squares that the rest is wrong.

#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ts::detect {
namespace {

struct Energy {
    Index count = 0;
    double values = 0;
    double differences = 0;

    void add(double x, double y) { *this += {1, x * x + y * y, (y - x) * (y - x)}; }
    void operator+=(const Energy& more) {
        *this = {count + more.count, values + more.values, differences + more.differences};
    }
    double error() const { return values > 0 ? std::sqrt(2 * differences / values) : 0; }
};

/// The error of a few hundred values from all over the pair, less the largest of them.
double probedError(const Tensor& baseline, const Tensor& target) {
    constexpr Index stretches = 4;
    const Index length = std::min<Index>(128, target.count() / stretches);
    std::vector<std::pair<double, double>> probes;
    for (Index stretch = 0; stretch < stretches; ++stretch) {
        const Index first = (target.count() - length) * (2 * stretch + 1) / (2 * stretches);
        const std::vector<Wide> x = baseline.valuesIn(first, length);
        const std::vector<Wide> y = target.valuesIn(first, length);
        for (Index i = 0; i < length; ++i)
            if (std::isfinite(x[i] + y[i]))
                probes.emplace_back(x[i], y[i]);
    }
    const auto small = probes.end() - std::ssize(probes) / 8;
    std::ranges::nth_element(probes, small, {}, [](const auto& probe) { return std::abs(probe.first); });
    Energy energy;
    std::for_each(probes.begin(), small, [&](const auto& probe) { energy.add(probe.first, probe.second); });
    return energy.error();
}

/// By the exponent of the larger side, zeros aside.
std::vector<Energy> binadesOf(const Evidence& evidence) {
    const auto sortIn = [](const Evidence::Block& block) {
        std::vector<Energy> binades(2048);
        for (Index i = 0; i < block.size(); ++i)
            if (const double size = std::max(std::abs(block.x[i]), std::abs(block.y[i])); size > 0)
                binades[std::bit_cast<std::uint64_t>(size) >> 52U].add(block.x[i], block.y[i]);
        return binades;
    };
    std::vector<Energy> total(2048);
    evidence.sweep(1, sortIn, [&](const std::vector<Energy>& part) {
        for (std::size_t binade = 0; binade < part.size(); ++binade)
            total[binade] += part[binade];
    });
    return total;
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
    const std::vector<Energy> binades = binadesOf(evidence);
    Energy all;
    for (const Energy& binade : binades)
        all += binade;
    // The huge values start at the lowest binade that lies far above all below it, and leaves few values and most of
    // the energy above.
    Energy rest;
    for (std::uint64_t binade = 0; binade < binades.size() && rest.count < all.count; rest += binades[binade++]) {
        const Index huge = all.count - rest.count;
        if (huge > std::max<Index>(all.count / 32, 1) || binades[binade].count == 0 || rest.count == 0 ||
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
