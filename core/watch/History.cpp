#include "core/watch/History.h"

#include <algorithm>

namespace ts::watch {
namespace {

constexpr std::size_t mostSpans = 6 * History::detail;
constexpr std::size_t spansAfterPooling = 4 * History::detail;

/// Earlier copies of the span share its peaks, so those are replaced and never changed.
void absorb(Span& span, std::span<const Span> others) {
    std::vector<Peak> peaks = *span.peaks;
    for (const Span& other : others) {
        span.last = std::max(span.last, other.last);
        span.scale.include(other.scale);
        peaks.resize(std::max(peaks.size(), other.peaks->size()));
        for (std::size_t at = 0; at < other.peaks->size(); ++at)
            peaks[at].include((*other.peaks)[at]);
    }
    span.peaks = std::make_shared<const std::vector<Peak>>(std::move(peaks));
}

} // namespace

void History::add(Index step, std::optional<double> scale, std::vector<Peak> peaks) {
    const Span added{step, step, scale ? Interval{*scale, *scale} : Interval(),
                     std::make_shared<const std::vector<Peak>>(std::move(peaks))};
    const auto next = std::ranges::upper_bound(m_spans, step, {}, &Span::first);
    if (next == m_spans.begin() || (!added.peaks->empty() && step > std::prev(next)->last))
        m_spans.insert(next, added);
    else if (added.peaks->empty())
        std::prev(next)->scale.include(added.scale);
    else
        absorb(*std::prev(next), {&added, 1});
    while (m_spans.size() > mostSpans)
        pool();
}

void History::pool() {
    for (;; m_width *= 2) {
        const std::size_t interest =
            m_interest ? std::ranges::lower_bound(m_spans, *m_interest, {}, &Span::first) - m_spans.begin() : 0;
        const auto staysApart = [&](std::size_t at) {
            return at + detail >= m_spans.size() ||
                   (m_interest && at + detail * 7 / 8 >= interest && at < interest + detail / 8);
        };
        std::vector<Span> pooled;
        for (std::size_t first = 0, end = 0; first < m_spans.size(); first = end) {
            for (end = first + 1; !staysApart(first) && !staysApart(end) &&
                                  m_spans[end].first / m_width == m_spans[first].first / m_width;)
                ++end;
            pooled.push_back(m_spans[first]);
            if (end > first + 1)
                absorb(pooled.back(), std::span(m_spans).subspan(first + 1, end - first - 1));
        }
        m_spans = std::move(pooled);
        if (m_spans.size() <= spansAfterPooling)
            return;
    }
}

} // namespace ts::watch
