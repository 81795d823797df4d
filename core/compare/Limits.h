#pragma once

// How much error a row may have without a fault. Each rule's reason stands beside it in Limits.cpp.
#include "core/compare/RunKind.h"
#include "core/diagnosis/Evidence.h"

namespace ts {

/// Before anything is measured, gives each row the rounding limit that the arithmetic of its whole run explains.
void setRunLimits(std::vector<PairRow>& rows, RunKind kind, bool roundsToHalf);

/// Gives a measured row the limits that depend on no other row.
void setOwnLimits(PairRow& row, RunKind kind, const Control& control);

/// The rounding limit that a row without hints passes on to later ones; 0 if it is no evidence of any.
double limitPassedOn(const PairRow& row);

/// The limit of the activations of a model with quantised weights, if the rows look like those; otherwise 0.
/// `floats` are the measured rows of floats in the order of the run, of which the first has been examined.
double limitOfQuantisedRun(const std::vector<PairRow>& rows, std::span<const std::size_t> floats);

/// Whether the origin is what quantised layers give after an embedding that is not. A fault in the first layer can look
/// the same, so this excuses nothing.
bool mayStartQuantisedLayers(const std::vector<PairRow>& rows, std::size_t origin);

/// The largest errors of the rows that a chain has passed.
class EarlierErrors {
public:
    void add(double error);
    double largest() const { return m_largest; }
    /// Whether an error is so far above them that it cannot have come from them.
    bool isJump(double error) const;
    /// The same, and so plainly that it counts within the rounding limit too.
    bool isSteepJump(double error) const;

private:
    double m_largest = 0;
    /// A module reads only a few of them: attention has q, k, v and their rotated forms.
    std::array<double, 6> m_latest{};
    std::size_t m_count = 0;
};

/// Makes a row in a chain answer for its own error, if that is nearly all of it.
void tightenAtJump(PairRow& row, const EarlierErrors& earlier);

/// The hint of a row whose error is its own, if that leans more than rounding does in its module.
std::optional<Hint> leanHintFor(const PairRow& row, const Control& control);

/// A measured row as the detectors see it.
Evidence evidenceOf(const PairRow& row, const Control& control);

} // namespace ts
