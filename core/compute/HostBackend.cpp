#include "core/compute/HostBackend.h"

#include "core/compute/Chunks.h"
#include "core/compute/Scanner.h"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t wideBlock = 2048;

/// Calls `visit(first, count)` for each read that makes up a piece of `total` elements.
template <class Visit>
void forEachRead(Index piece, Index pieceSize, Index total, Index step, const Control& control, Visit visit) {
    const Index end = std::min(total, (piece + 1) * pieceSize);
    for (Index first = piece * pieceSize; first < end; first += step) {
        control.check();
        visit(first, std::min(step, end - first));
    }
}

struct DiffPiece {
    DiffSums sums;
    Survey survey;
    /// The sums of consecutive runs of tokenLength elements, from run `firstRun`.
    Index firstRun = 0;
    std::vector<TokenSums> runs;
};

void addTokenRuns(Values x, Values y, Index first, const DiffSettings& settings, DiffPiece& piece) {
    const Index tokenLength = settings.tokenLength;
    const bool areComplex = isComplex(x.type) || isComplex(y.type);
    if (piece.runs.empty())
        piece.firstRun = first / tokenLength;
    std::vector<Wide> xs(wideBlock);
    std::vector<Wide> ys(wideBlock);
    for (std::size_t done = 0; done < x.count;) {
        const Index position = first + static_cast<Index>(done);
        const std::size_t count =
            std::min({wideBlock, x.count - done, static_cast<std::size_t>(tokenLength - position % tokenLength)});
        decode(x.part(done, count), xs.data());
        decode(y.part(done, count), ys.data());
        TokenSums sums;
        for (std::size_t i = 0; i < count; ++i) {
            if (std::isfinite(xs[i]) && std::isfinite(ys[i]) &&
                !(std::min(xs[i], ys[i]) <= settings.omission.maskBelow)) {
                const Wide d = areComplex ? std::abs(complexAt(y, done + i) - complexAt(x, done + i)) : ys[i] - xs[i];
                ++sums.compared;
                sums.differenceSquares += d * d;
                sums.valueSquares += xs[i] * xs[i] + ys[i] * ys[i];
            }
        }
        piece.runs.resize(position / tokenLength - piece.firstRun + 1);
        piece.runs.back().merge(sums);
        done += count;
    }
}

} // namespace

void runSerially(Index count, const PieceWork& work) {
    for (Index piece = 0; piece < count; ++piece)
        work(piece)();
}

template <class Work, class Merge>
void HostBackend::forEachPiece(Index count, const Control& control, Work work, Merge merge) const {
    m_scheduler(count, [&](Index piece) -> std::function<void()> {
        return [&, piece, result = work(piece)] {
            merge(result);
            control.report(static_cast<double>(piece + 1) / static_cast<double>(count));
        };
    });
}

template <class Total, class Add>
Total HostBackend::reduce(const Tensor& given, const Control& control, Add add) const {
    const TensorPtr faster = given.inFileOrder();
    const Tensor& tensor = faster ? *faster : given;
    const auto work = [&](Index piece) {
        thread_local ChunkBuffer buffer;
        alignas(64) std::array<double, wideBlock> wide;
        Total part;
        forEachRead(piece, pieceElements, tensor.count(), readElements(tensor), control, [&](Index first, Index count) {
            const Values values = buffer.read(tensor, first, count);
            for (std::size_t start = 0; start < values.count; start += wideBlock) {
                const std::size_t length = std::min(wideBlock, values.count - start);
                m_kernels.widen(values.part(start, length), wide.data());
                add(std::span<const double>(wide.data(), length), part);
            }
        });
        return part;
    };
    Total total;
    forEachPiece(divideUp(tensor.count(), pieceElements), control, work, [&](const Total& part) { total.merge(part); });
    return total;
}

Stats HostBackend::stats(const Tensor& tensor, const Control& control) const {
    return reduce<Stats>(tensor, control, [this](auto values, Stats& stats) { m_kernels.addStats(values, stats); });
}

Forecast HostBackend::forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const {
    return reduce<Forecast>(tensor, control,
                            [&](auto values, Forecast& counts) { m_kernels.addForecast(request, values, counts); });
}

DiffSums HostBackend::diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                           const Control& control) const {
    const bool countsSuspects = settings.countsSuspects(baseline.type(), target.type());
    const Index unit = countsSuspects ? settings.rowLength : 1;
    const Index pieceSize = pieceElements / unit * unit;
    const Index readSize = std::max<Index>(readElements(baseline, &target) / unit, 1) * unit;
    DiffSettings withoutMasks = settings; // saves looking for them again where there are none
    withoutMasks.omission.maskBelow = noMasks;
    const auto addRun = [&](Values x, Values y, Index first, DiffPiece& part) {
        DiffSums& sums = part.sums;
        const Index nonFiniteBefore = sums.nonFiniteEqual + sums.nonFiniteMismatch;
        m_kernels.addDiff(x, y, first, settings, sums);
        const bool isFinite = sums.nonFiniteEqual + sums.nonFiniteMismatch == nonFiniteBefore;
        if (countsSuspects)
            m_kernels.addSurvey(x, y, first, sums.masks.count() > 0 ? settings : withoutMasks,
                                isFinite ? static_cast<double>(sums.maxD) : infinity, part.survey);
        part.survey.addToStripes(x, y);
        if (settings.tokenCount > 0)
            addTokenRuns(x, y, first, settings, part);
    };
    const auto newSurvey = [&] {
        return countsSuspects ? Survey(target.count(), settings.rowLength, settings.suspectLimit) : Survey();
    };
    const auto work = [&](Index piece) {
        thread_local std::array<ChunkBuffer, 2> buffers;
        DiffPiece part{.survey = newSurvey()};
        forEachRead(piece, pieceSize, target.count(), readSize, control, [&](Index first, Index count) {
            const Values x = buffers[0].read(baseline, first, count);
            const Values y = buffers[1].read(target, first, count);
            settings.omission.forEachRun(first, count, [&](Gap gap, Index start, Index length) {
                const Values runX = x.part(start - first, length);
                const Values runY = y.part(start - first, length);
                if (gap == Gap::None)
                    return addRun(runX, runY, start, part);
                DiffSums inGap;
                m_kernels.addDiff(runX, runY, start, settings, inGap);
                part.sums.nonFiniteInGaps += inGap.nonFiniteMismatch;
            });
        });
        return part;
    };
    DiffSums total;
    Survey survey = newSurvey();
    total.tokens.resize(settings.tokenCount);
    forEachPiece(divideUp(target.count(), pieceSize), control, work, [&](const DiffPiece& part) {
        total.merge(part.sums);
        survey.merge(part.survey);
        for (std::size_t run = 0; run < part.runs.size(); ++run)
            total.tokens[(part.firstRun + run) % settings.tokenCount].merge(part.runs[run]);
    });
    if (countsSuspects && target.count() > 0)
        total.suspects = std::min(survey.suspects, DiffSettings::mostSuspects);
    if (survey.isDetailed())
        total.survey = std::move(survey);
    return total;
}

ScanResult HostBackend::scan(const ScanRequest& request, const Control& control) const {
    Scanner scanner(m_kernels, request);
    const Tiling pieces(request.box, pieceElements);
    forEachPiece(
        pieces.count(), control, [&](Index piece) { return scanner.scanPiece(pieces[piece], control); },
        [&](const ScanResult& part) { scanner.merge(part); });
    return scanner.finish();
}

RotationSums HostBackend::rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                                       const Control& control) const {
    const auto inWholeRows = [&](Index elements) { return std::max<Index>(elements / rotation.dim, 1) * rotation.dim; };
    const Index pieceSize = inWholeRows(pieceElements);
    const Index readSize = inWholeRows(readElements(rows));
    const auto work = [&](Index piece) {
        ChunkBuffer buffer;
        RotationSums part(rotation.dim);
        const Index end = std::min(rows.count(), (piece + 1) * pieceSize);
        for (Index first = piece * pieceSize; first < end; first += readSize) {
            control.check();
            m_kernels.addRotation(rotation, query, buffer.read(rows, first, std::min(readSize, end - first)), part);
        }
        return part;
    };
    RotationSums total(rotation.dim);
    forEachPiece(divideUp(rows.count(), pieceSize), control, work,
                 [&](const RotationSums& part) { total.merge(part); });
    return total;
}

void HostBackend::rotateRows(const Rotation& rotation, const Tensor& rows, Index first, Index count,
                             std::byte* out) const {
    const Index step = std::max<Index>(readElements(rows) / rotation.dim, 1) * rotation.dim;
    ChunkBuffer buffer;
    for (Index done = 0; done < count; done += step)
        m_kernels.rotateRows(rotation, buffer.read(rows, first + done, std::min(step, count - done)),
                             out + done * sizeOf(rotation.resultType()));
}

BackendPtr plainBackend() {
    static const Kernels plain;
    return std::make_shared<HostBackend>(plain, runSerially);
}

} // namespace ts
