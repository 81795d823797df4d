#include "core/compare/Dequantising.h"

#include "core/compare/NamePairing.h"
#include "core/dumps/Weights.h"

#include <algorithm>

namespace ts {
namespace {

using Twins = std::vector<std::optional<std::size_t>>;

std::vector<TensorName> storedNames(const Dump& dump) {
    std::vector<TensorName> names;
    names.reserve(dump.entries.size());
    for (const DumpEntry& entry : dump.entries)
        names.push_back({entry.name, entry.nameWithoutFile});
    return names;
}

/// For each side's entries, the one of the other side that has its name, dtype and shape.
std::array<Twins, 2> twinsOf(const Dump& baseline, const Dump& target, const NameMap& map) {
    std::vector<Problem> repeated; // the pairing of the rows gives them
    std::array twins{pairNames(storedNames(baseline), storedNames(target), map, repeated),
                     Twins(target.entries.size())};
    for (std::size_t index = 0; index < twins[0].size(); ++index) {
        std::optional<std::size_t>& twin = twins[0][index];
        const Tensor* x = baseline.entries[index].tensor.get();
        const Tensor* y = twin ? target.entries[*twin].tensor.get() : nullptr;
        if (x && y && x->dtypeName() == y->dtypeName() && x->shape() == y->shape())
            twins[1][*twin] = index;
        else
            twin.reset();
    }
    return twins;
}

} // namespace

DumpPtr asChosen(const DumpPtr& dump, Dequantising choice) {
    return choice == Dequantising::Never ? dump : dequantised(dump);
}

std::array<DumpPtr, 2> asChosen(const DumpPtr& baseline, const DumpPtr& target, Dequantising choice,
                                const NameMap& map) {
    if (choice != Dequantising::Auto || baseline->weights.empty() || target->weights.empty())
        return {asChosen(baseline, choice), asChosen(target, choice)};
    const std::array dumps{baseline.get(), target.get()};
    std::array<Twins, 2> twins = twinsOf(*baseline, *target, map);
    std::array<std::vector<bool>, 2> chosen;
    // The parts of a weight that is dequantised are no longer anything's twins, so the baseline is looked at again.
    for (const std::size_t side : {0, 1, 0}) {
        chosen[side].clear();
        for (const QuantisedWeight& weight : dumps[side]->weights) {
            const bool differs =
                std::ranges::any_of(weight.parts, [&](std::size_t part) { return !twins[side][part]; });
            chosen[side].push_back(differs);
            for (const std::size_t part : weight.parts)
                if (differs && twins[side][part])
                    twins[1 - side][*twins[side][part]].reset();
        }
    }
    return {dequantised(baseline, chosen[0]), dequantised(target, chosen[1])};
}

} // namespace ts
