#pragma once

// What `tensorscope.watch` has recorded of one run. docs/stored-files.md describes the folder.
#include "core/base/Error.h"
#include "core/compute/Scan.h"

#include <memory>

namespace ts::watch {

enum class Kind { Input, Output, Gradient, ParameterGradient };
std::string_view keyOf(Kind kind);

/// A tensor whose largest magnitude is recorded in each step.
struct Watched {
    std::string name;
    std::string module;
    Kind kind = Kind::Output;
    std::string dtype;
    /// The largest finite value of a floating-point dtype.
    std::optional<double> limit;

    /// Nothing until it has had a finite value.
    std::optional<double> first;
    std::optional<double> last;
    double largest = 0;
    Index largestStep = 0;
    /// A gradient's overflow in a step that the scaler skipped does not count, unless the scale was below 1.
    std::optional<Index> firstNonFiniteStep;

    bool isGradient() const { return kind >= Kind::Gradient; }
    /// It has been at the very limit from the start, as a mask of `finfo.min` is.
    bool isMask() const { return limit && first >= *limit * 0.99; }
};

/// One tensor's largest magnitude in some steps, on any rank. That of a gradient is divided by the loss scale.
struct Peak {
    /// Negative if it had no finite one.
    float finite = -1;
    bool hasInf = false;
    bool hasNan = false;

    bool isBroken() const { return hasInf || hasNan; }
    void include(const Peak& other) {
        *this = {std::max(finite, other.finite), hasInf || other.hasInf, hasNan || other.hasNan};
    }
};

/// A watched step, or several that are pooled by their maximum. The unwatched steps that follow belong to it too.
struct Span {
    /// Its first and last watched steps.
    Index first = 0;
    Index last = 0;
    /// The extremes of the loss scale; empty without one.
    Interval scale;
    /// By tensor. Those that were declared later are missing at the end.
    std::shared_ptr<const std::vector<Peak>> peaks = std::make_shared<const std::vector<Peak>>();

    Peak peakOf(std::size_t tensor) const { return tensor < peaks->size() ? (*peaks)[tensor] : Peak(); }
};

/// The first NaN or infinity that the recorder traced.
struct Finding {
    Index step = 0;
    Index rank = 0;
    std::string name;
    bool isBackward = false;
    std::optional<std::string> op;
    /// The absolute path of the kept tensors.
    std::optional<std::string> dump;
    std::string text;

    std::string_view pass() const { return isBackward ? "backward" : "forward"; }
    /// "step 4, up, forward pass, aten.addmm.default".
    std::string place() const;
};

/// A tensor whose largest magnitude climbs toward the limit of its dtype.
struct Growth {
    std::size_t tensor = 0;
    Index fromStep = 0;
    Index toStep = 0;
    double from = 0;
    double to = 0;
};

struct Record {
    std::string path;
    /// One for each rank.
    std::vector<std::string> files;
    /// Outputs are in execution order.
    std::vector<Watched> tensors;
    /// In the order of their steps. There are a few thousand at most, however long the run is.
    std::vector<Span> spans;
    /// The optimiser steps that were completed, and the step after the last that was begun.
    Index steps = 0;
    Index end = 0;
    /// Only one step in this many is watched.
    Index every = 1;
    /// Rising.
    std::vector<Index> skipped;
    std::optional<Finding> finding;
    /// A skipped step that no loss scale would have saved. It is no finding, as the weights were spared.
    std::optional<Finding> incurable;
    /// The nearest to its limit first.
    std::vector<Growth> growing;
    /// Every rank has left the watched block.
    bool hasEnded = false;
    std::vector<Problem> warnings;

    /// Whether no value has been recorded, so that nothing can be said of the run.
    bool isBlank() const;
    bool hasLossScale() const;
    /// The span that a step belongs to. There must be one.
    std::size_t spanAt(Index step) const;
    /// The step after the last one of a span.
    Index endOf(std::size_t span) const { return span + 1 < spans.size() ? spans[span + 1].first : end; }
    Index skippedIn(Index first, Index after) const;
    /// Whether a peak is not finite only because the scaler tried too large a scale, and skipped the step.
    bool isRoutineOverflow(std::size_t span, std::size_t tensor) const;
    const Growth* growthOf(std::size_t tensor) const;
    /// The tensor that the finding is about, if that was watched.
    std::optional<std::size_t> offender() const;
    /// The tensor that was the first to be not finite, with a finding or without.
    std::optional<std::size_t> firstBroken() const;
    /// The tensor that has come nearest to its limit, masks aside.
    std::optional<std::size_t> nearestToLimit() const;
};

using RecordPtr = std::shared_ptr<const Record>;

} // namespace ts::watch
