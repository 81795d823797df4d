#pragma once

#include "core/compare/Comparison.h"
#include "core/inspect/Inspection.h"

namespace ts {

/// The figure of a tensor that is on show. A pair has only the first, and a tensor alone only the others.
enum class Measure { Error, Rms, Largest, NonFinite };

/// "relative error", "RMS", and so on.
std::string_view titleOf(Measure measure);

/// Of the finite values; nothing if there is none.
std::optional<double> rmsOf(const Stats& stats);

/// The pairs of two dumps or the tensors of one, read alike. Each tensor alone also stands as an unmatched pair.
struct Roster {
    std::shared_ptr<const Comparison> comparison = std::make_shared<const Comparison>();
    /// Null unless one dump is alone.
    std::shared_ptr<const Inspection> inspection;

    bool isAlone() const { return inspection != nullptr; }
    const std::vector<PairRow>& rows() const { return comparison->rows; }

    /// Nothing until it is measured.
    std::optional<double> figure(std::size_t row, Measure measure) const;
    /// The one figure that lists show: the relative error, or of a tensor alone the largest magnitude.
    Measure leadingMeasure() const { return isAlone() ? Measure::Largest : Measure::Error; }
    std::string figureText(std::size_t row, Measure measure) const;
    /// Of a pair, on one side only.
    bool hasNonFinite(std::size_t row) const;
    /// Whether a pair failed; of a tensor alone, whether it has NaN or infinity or could not be read.
    bool isBad(std::size_t row) const;
    /// A word for its state, such as "inherited" or "NaN", with its tone.
    Cell word(std::size_t row) const;
    /// Of two rows, the one with the greater of these deserves the first look.
    std::pair<int, double> gravity(std::size_t row) const;

    /// The table of the command line, with the relative error or the RMS as a further, last column. It owns the rows.
    Table table() const;
};

} // namespace ts
