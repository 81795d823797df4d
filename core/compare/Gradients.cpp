#include "core/compare/Gradients.h"

#include "core/compare/Limits.h"

#include <map>

namespace ts {
namespace {

struct Gates {
    double open = 0;
    double flipped = 0;
    /// Those that only the target has open, less those that only the baseline has.
    double surplus = 0;
    double flippedSquares = 0;

    void operator+=(const Gates& more) {
        *this = {open + more.open, flipped + more.flipped, surplus + more.surplus,
                 flippedSquares + more.flippedSquares};
    }
};

Gates gatesIn(const Evidence::Block& block) {
    Gates gates;
    for (Index i = 0; i < block.size(); ++i) {
        const double x = block.x[i];
        const double y = block.y[i];
        if ((x == 0) != (y == 0))
            gates += {1, 1, x == 0 ? 1.0 : -1.0, x * x + y * y};
        else if (x != 0)
            gates.open += 1;
    }
    return gates;
}

} // namespace

bool hasFlippedGates(const PairRow& row, const Control& control) {
    if (!row.isGradient() || row.isOfComplexValues() || row.error() <= row.roundingLimit / 4)
        return false;
    const Evidence evidence = evidenceOf(row, control);
    Gates gates;
    evidence.sweep(1, gatesIn, [&](const Gates& part) { gates += part; });
    // An input within its error of 0 may tip, so the share that does is about the forward error, and either way alike.
    const double most = 4 + 2 * row.roundingLimit * gates.open;
    return gates.flipped <= most && std::abs(gates.surplus) <= 4 * std::sqrt(gates.flipped) + gates.flipped / 4 &&
           gates.flippedSquares > evidence.squares() / 2;
}

void weighBiasGradients(std::vector<PairRow>& rows) {
    constexpr std::string_view ending = ".bias.grad";
    std::map<std::pair<std::optional<Index>, std::string_view>, const PairRow*> gradients;
    for (const PairRow& row : rows)
        if (row.metrics && row.isGradient())
            gradients.emplace(std::pair(row.step, std::string_view(row.name)), &row);
    for (PairRow& row : rows) {
        if (!row.metrics || !row.name.ends_with(ending) || row.error() == 0)
            continue;
        const auto sibling = [&](const char* suffix) {
            const auto found = gradients.find({row.step, row.name.substr(0, row.name.size() - ending.size()) + suffix});
            return found == gradients.end() ? nullptr : found->second;
        };
        // It is a sum of n output gradients, whose errors add up to √n times one of them, whatever the sum comes to.
        // The weight's is the same sum with inputs as factors, which are seldom above 4.
        double terms = 0;
        if (const PairRow* output = sibling(".grad"))
            terms = output->metrics->rms * std::sqrt(1.0 * output->target->count() / row.target->count());
        else if (const PairRow* weight = sibling(".weight.grad"))
            terms = weight->metrics->rms / 4;
        row.dilution = terms > row.metrics->rms ? row.metrics->rms / terms : 1;
    }
}

} // namespace ts
