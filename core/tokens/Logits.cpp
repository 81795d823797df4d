#include "core/tokens/Logits.h"

#include "core/base/Text.h"
#include "core/compute/Chunks.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts {
namespace {

constexpr Index longestRun = 1024;

/// The five likeliest, of equals the first.
class Likeliest {
public:
    static constexpr std::size_t most = 5;
    struct Token {
        double logit = 0;
        Index id = 0;
        /// The other side's.
        double otherLogit = 0;
    };

    void offer(Values run, Values others, Index first, double largest) {
        if (m_count == most && !(largest > m_tokens.back().logit))
            return;
        std::array<double, longestRun> logits;
        bestKernels().widen(run, logits.data());
        for (std::size_t at = 0; at < run.count; ++at) {
            if (m_count == most) {
                const auto isLikelier = [least = m_tokens.back().logit](double logit) { return logit > least; };
                at = std::find_if(&logits[at], logits.data() + run.count, isLikelier) - logits.data();
                if (at == run.count)
                    return;
            }
            std::size_t place = m_count < most ? m_count++ : most - 1;
            for (; place > 0 && logits[at] > m_tokens[place - 1].logit; --place)
                m_tokens[place] = m_tokens[place - 1];
            m_tokens[place] = {logits[at], first + static_cast<Index>(at), static_cast<double>(valueAt(others, at))};
        }
    }

    std::span<const Token> tokens() const { return {m_tokens.data(), m_count}; }

private:
    std::array<Token, most> m_tokens;
    std::size_t m_count = 0;
};

struct Position {
    LogitSums sums;
    std::array<Likeliest, 2> likeliest;
    double shift = 0;

    bool isBroken(std::size_t side) const { return sums.isBroken[side] || (side == 0 ? sums.massX : sums.massY) == 0; }
    double centredSquares() const {
        return sums.count > 0 ? std::max(sums.sumDD - sums.sumD * sums.sumD / sums.count, 0.0) : 0;
    }

    /// The squares of the centred differences and their count, but for these two differences.
    std::pair<double, double> noiseWithout(std::array<double, 2> gaps) const {
        double count = sums.count;
        double sum = sums.sumD;
        double squares = sums.sumDD;
        for (const double gap : gaps) {
            if (const double d = gap - shift; d * d <= sums.sumDD) { // or else it is a mask, and is not in the sums
                --count;
                sum -= d;
                squares -= d * d;
            }
        }
        return count > 0 ? std::pair(std::max(squares - sum * sum / count, 0.0), count) : std::pair(0.0, 0.0);
    }
};

/// Reads runs of one side a piece at a time.
class LogitReader {
public:
    LogitReader(const Tensor& tensor, Index end) : m_tensor(tensor), m_end(end) {}

    Values read(Index first, Index count) {
        if (first < m_first || first + count > m_first + static_cast<Index>(m_stored.count))
            m_stored = m_buffer.read(m_tensor, m_first = first, std::min(readElements(m_tensor), m_end - first));
        return m_stored.part(first - m_first, count);
    }

private:
    const Tensor& m_tensor;
    Index m_end;
    ChunkBuffer m_buffer;
    Values m_stored;
    Index m_first = 0;
};

Position readPosition(std::array<LogitReader, 2>& readers, std::array<Index, 2> rows, Index words, double maskBelow) {
    Position position;
    for (Index first = 0; first < words; first += longestRun) {
        const Values x = readers[0].read(rows[0] * words + first, std::min(longestRun, words - first));
        const Values y = readers[1].read(rows[1] * words + first, std::min(longestRun, words - first));
        if (first == 0) {
            const auto a = static_cast<double>(valueAt(x, 0));
            const auto b = static_cast<double>(valueAt(y, 0));
            position.shift = std::isfinite(b - a) && !(std::min(a, b) <= maskBelow) ? b - a : 0;
        }
        const LogitSums sums = bestKernels().logitSums(x, y, position.shift, maskBelow, position.sums);
        position.likeliest[0].offer(x, y, first, sums.maxX);
        position.likeliest[1].offer(y, x, first, sums.maxY);
        position.sums.merge(sums);
    }
    return position;
}

/// The largest margin that noise overturns. Two logits must each err towards the other; among a million positions that
/// reaches seven standard deviations, and real errors have heavier tails. Storing the two also rounds each.
struct TieRule {
    TieRule(const Tensor& baseline, const Tensor& target) {
        for (const Tensor* side : {&baseline, &target})
            if (const std::optional<FloatFormat>& format = infoOf(side->type()).format)
                step = std::max(step, std::ldexp(1.0, -format->mantissaBits));
    }

    double limit(std::pair<double, double> noise, double magnitude) const {
        return 10 * std::sqrt(noise.first / std::max(noise.second, 1.0)) + 2 * step * magnitude;
    }

    /// That of f32, grown in a long sum.
    double step = 0x1p-18;
};

struct Suspect {
    Flip flip;
    double magnitude = 0;
    /// The margin over the limit at its own position.
    double excess = 0;
};

/// Of some neighbouring positions.
struct LogitTotals {
    Index tokens = 0;
    Index agreeing = 0;
    double overlap = 0;
    double klSum = 0;
    double klMax = -1;
    Index klMaxAt = 0;
    std::optional<Flip> first;
    std::optional<Suspect> worst;
    double centredSquares = 0;
    double centredValues = 0;
    std::pair<double, double> noise;

    void merge(const LogitTotals& later) {
        tokens += later.tokens;
        agreeing += later.agreeing;
        overlap += later.overlap;
        klSum += later.klSum;
        if (!std::isnan(klMax) && !(later.klMax <= klMax))
            std::tie(klMax, klMaxAt) = std::pair(later.klMax, later.klMaxAt);
        if (!first)
            first = later.first;
        if (later.worst && (!worst || later.worst->excess > worst->excess))
            worst = later.worst;
        centredSquares += later.centredSquares;
        centredValues += later.centredValues;
        noise = {noise.first + later.noise.first, noise.second + later.noise.second};
    }
};

LogitTotals totalsOf(const Position& position, Index row, const Shape& positions, const TieRule& rule) {
    const LogitSums& sums = position.sums;
    LogitTotals totals{.tokens = 1,
                       .klMaxAt = row,
                       .centredSquares = position.centredSquares(),
                       .centredValues = sums.sumSquares -
                                        (sums.sumX * sums.sumX + sums.sumY * sums.sumY) / std::max(sums.count, 1.0),
                       .noise = {position.centredSquares(), sums.count}};
    if (position.isBroken(0) || position.isBroken(1)) {
        totals.klSum = totals.klMax = std::nan("");
        return position.isBroken(0) && position.isBroken(1) ? LogitTotals() : totals;
    }
    const auto xs = position.likeliest[0].tokens();
    const auto ys = position.likeliest[1].tokens();
    totals.klSum = totals.klMax = sums.divergence();
    for (const Likeliest::Token& token : xs)
        totals.overlap += static_cast<double>(std::ranges::count(ys, token.id, &Likeliest::Token::id)) /
                          static_cast<double>(xs.size());
    const Likeliest::Token& x = xs.front();
    const Likeliest::Token& y = ys.front();
    totals.agreeing = x.id == y.id ? 1 : 0;
    if (x.id != y.id) {
        totals.first = {coordinateOf(row, positions), {x.id, y.id}, x.logit - y.otherLogit};
        totals.noise = position.noiseWithout({x.otherLogit - x.logit, y.logit - y.otherLogit});
        const double magnitude = std::max(std::abs(x.logit), std::abs(y.logit));
        totals.worst = {*totals.first, magnitude,
                        totals.first->margin / (rule.limit(totals.noise, magnitude) + 1e-300)};
    }
    return totals;
}

/// Reads the positions on all cores. `add` puts one into the Part of its neighbours, and `merge` takes the Parts in
/// order.
template <class Part, class Add, class Merge>
void forEachPosition(const Tensor& baseline, const Tensor& target, const Omission& omission, const Control& control,
                     Add add, Merge merge) {
    const Index words = target.shape().back();
    const Index rows = countOf({target.shape().begin(), target.shape().end() - 1});
    const Index rowsInPiece = std::max<Index>(pieceElements / words, 1);
    runOnAllCores(divideUp(rows, rowsInPiece), [&](Index piece) -> std::function<void()> {
        control.check();
        const Index end = std::min(rows, (piece + 1) * rowsInPiece);
        std::array readers{LogitReader(baseline, end * words), LogitReader(target, end * words)};
        Part own;
        for (Index row = piece * rowsInPiece; row < end; ++row)
            if (omission.gapAt(row * words) != Gap::Padding)
                add(own, readPosition(readers, {row, row}, words, omission.maskBelow), row);
        return [&merge, own = std::move(own)] { merge(own); };
    });
}

} // namespace

bool namesLogits(std::string_view name) {
    name = name.substr(0, name.find_first_of("#[")); // a repeat's number, or SGLang's tags
    name = lastPart(name, "./");
    return name == "logits" || name == "lm_head" || name == "result_output";
}

std::string Flip::tokenText(std::size_t side) const {
    const std::optional<std::string>& text = texts[side];
    return text ? fmt::format("\"{}\" ({})", *text, tokens[side]) : fmt::format("token {}", tokens[side]);
}

std::string Flip::choicesText() const {
    return tokenText(0) + " in the baseline and " + tokenText(1) + " in the target";
}

std::string LogitFigures::text(std::optional<Index> step) const {
    if (tokens == 0)
        return "no position has a distribution.";
    std::string line = fmt::format("{} of {} choices agree, top-5 overlap {:.3g}%, mean KL {:.3g}.",
                                   grouped(std::llround(top1Agreement * static_cast<double>(tokens))), grouped(tokens),
                                   100 * top5Overlap, klMean);
    if (const std::optional<Flip>& flip = firstMismatch)
        line += fmt::format(" First flip at {}{}: {} → {}, margin {:.3g}.", toText(flip->at),
                            step ? fmt::format(" of step {}", *step) : "", flip->tokenText(0), flip->tokenText(1),
                            flip->margin);
    return line;
}

std::vector<Choices> choicesOf(const Tensor& baseline, const Tensor& target, const Omission& omission,
                               const Control& control) {
    std::vector<Choices> all;
    const auto add = [](std::vector<Choices>& own, const Position& position, Index row) {
        const LogitSums& sums = position.sums;
        Choices& choices = own.emplace_back(Choices{row});
        for (std::size_t side = 0; side < choices.likeliest.size(); ++side)
            for (const Likeliest::Token& token : position.likeliest[side].tokens())
                if (!position.isBroken(side))
                    choices.likeliest[side].push_back({token.id, side == 0
                                                                     ? std::exp(token.logit - sums.maxX) / sums.massX
                                                                     : std::exp(token.logit - sums.maxY) / sums.massY});
        choices.kl = position.isBroken(0) || position.isBroken(1) ? std::nan("") : sums.divergence();
    };
    forEachPosition<std::vector<Choices>>(
        baseline, target, omission, control, add,
        [&all](const std::vector<Choices>& own) { all.insert(all.end(), own.begin(), own.end()); });
    return all;
}

LogitFigures measureLogits(const Tensor& baseline, const Tensor& target, const Omission& omission,
                           const Control& control) {
    const Shape positions(target.shape().begin(), target.shape().end() - 1);
    const TieRule rule(baseline, target);
    LogitTotals all;
    forEachPosition<LogitTotals>(
        baseline, target, omission, control,
        [&](LogitTotals& own, const Position& position, Index row) {
            own.merge(totalsOf(position, row, positions, rule));
        },
        [&all](const LogitTotals& own) { all.merge(own); });
    if (all.tokens == 0)
        return {};
    const auto tokens = static_cast<double>(all.tokens);
    LogitFigures figures{all.tokens,
                         static_cast<double>(all.agreeing) / tokens,
                         all.overlap / tokens,
                         all.klSum / tokens,
                         all.klMax,
                         coordinateOf(all.klMaxAt, positions),
                         all.first};
    // A position with a few classes says little of the noise, so that of all positions must agree.
    if (all.worst && all.worst->excess > 1 && all.worst->flip.margin > rule.limit(all.noise, all.worst->magnitude))
        figures.clearFlip = all.worst->flip;
    figures.centredRelDiff = all.centredValues > 0 ? all.centredSquares / all.centredValues : 0;
    return figures;
}

bool isNearTie(const Tensor& baseline, const Tensor& target, std::array<Index, 2> positions, Flip& choice) {
    constexpr double usualMasks = -1e4;
    const Index words = target.shape().back();
    std::array readers{LogitReader(baseline, baseline.count()), LogitReader(target, target.count())};
    const Position position = readPosition(readers, positions, words, usualMasks);
    const auto logit = [&](std::size_t side, std::size_t chooser) {
        return static_cast<double>(valueAt(readers[side].read(positions[side] * words + choice.tokens[chooser], 1), 0));
    };
    choice.margin = logit(0, 0) - logit(0, 1);
    const auto noise = position.noiseWithout({logit(1, 0) - logit(0, 0), logit(1, 1) - logit(0, 1)});
    return std::abs(choice.margin) <= TieRule(baseline, target).limit(noise, std::abs(logit(0, 0)));
}

} // namespace ts
