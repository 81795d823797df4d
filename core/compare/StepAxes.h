#pragma once

#include "core/compare/Entries.h"

namespace ts {

/// Tells from the shapes of a dump's steps, which have no dims, where their tokens lie: a prefill is longer than the
/// steps after it on just that axis.
class StepAxes {
public:
    /// `otherwise` is the axis if all the steps of each tensor have one shape.
    StepAxes(const Entries& dump, std::size_t otherwise);

    /// A partner that is one pass shows the axis too. It may be null.
    std::size_t axisOf(const Entry& entry, const Entry* partner) const;
    /// How many of the prompt's tokens come before the first of a tensor, whose prefill may have kept only the last.
    Index startOf(const Entry& entry, std::size_t axis) const;

    /// Whether each step is one token longer than the one before, and so covers its tokens too, as a mask or a cache
    /// does.
    static bool grows(const Entry& entry);
    /// Whether each step holds its own tokens against all so far, which no one axis joins.
    static bool isAttentionMap(const Entry& entry);

private:
    std::size_t m_usualAxis;
    Index m_promptLength = 0;
    std::optional<Index> m_firstStep;
};

} // namespace ts
