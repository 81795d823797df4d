#include "core/diagnosis/Exclusions.h"

#include "core/diagnosis/Detectors.h"
#include "core/tensor/StoredTensor.h"

namespace ts {

Exclusions exclusionsOf(const DiffSums& sums, const DiffSettings& settings, const Tensor& baseline,
                        const Tensor& target) {
    // A guess that keeps the length leaves at least the difference of the lengths, and may leave a quarter of the
    // error.
    Exclusions exclusions{.rearrangement = std::abs(std::sqrt(sums.sumYY) - std::sqrt(sums.sumXX)) >
                                           0.26L * std::sqrt(sums.sumDD) + 1e-5L * std::sqrt(sums.sumXX)};
    if (!sums.survey)
        return exclusions;
    exclusions.placeless = detect::Placeless(*sums.survey, target.shape(), settings.suspectLimit);
    const bool isWithinRounding =
        2 * sums.sumDD <= settings.suspectLimit * settings.suspectLimit * (sums.sumXX + sums.sumYY);
    if (isWithinRounding || !sums.survey->hasStripe() || sums.compared < target.count())
        return exclusions;

    Shape shape = target.shape();
    shape.back() = Survey::stripeWidth;
    const auto sideOf = [&](const std::string& bytes, const Tensor& tensor) {
        return storedTensor(bytesInMemory(bytes), {.type = tensor.type(), .shape = shape});
    };
    const Evidence stripe(sideOf(sums.survey->stripes[0], baseline), sideOf(sums.survey->stripes[1], target), {}, {},
                          Evidence::Holding::Always);
    // Columns that have little of the error say nothing of it.
    if (4 * stripe.squares() * static_cast<double>(target.shape().back()) < sums.sumDD * Survey::stripeWidth)
        return exclusions;
    exclusions.line = detect::deniesLine(stripe);
    exclusions.columnLines = detect::deniesColumnLines(stripe);
    exclusions.blockScales = detect::deniesBlockScales(stripe);
    exclusions.shift = detect::deniesShift(stripe);
    exclusions.movedRows = exclusions.rearrangement || detect::deniesMovedRows(stripe);
    return exclusions;
}

} // namespace ts
