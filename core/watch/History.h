#pragma once

#include "core/watch/Record.h"

namespace ts::watch {

/// The steps of a run in bounded memory. The latest ones, and those that lead to a step of interest, stay apart; the
/// others are pooled by their maximum as the run grows.
class History {
public:
    /// How many watched steps stay apart at the end, and around the step of interest.
    static constexpr std::size_t detail = 512;

    /// Steps may come in any order, and again from other ranks. `peaks` is empty for a step that was not watched.
    void add(Index step, std::optional<double> scale, std::vector<Peak> peaks);
    void keepApartAround(Index step) { m_interest = step; }

    const std::vector<Span>& spans() const { return m_spans; }

private:
    void pool();

    std::vector<Span> m_spans;
    std::optional<Index> m_interest;
    /// Pooled spans do not cross a multiple of this.
    Index m_width = 1;
};

} // namespace ts::watch
