#include "core/base/SplitMix.h"
#include "core/tensor/StoredTensor.h"
#include "gpu/host/Passes.h"

namespace ts::gpu {
namespace {

/// The figures that a backend gives. The sums among them may differ in a float's last digits.
struct Answers {
    std::vector<double> exact;
    std::vector<Wide> sums;

    template <class Values> void add(const Values& values) { exact.insert(exact.end(), values.begin(), values.end()); }

    bool agreeWith(const Answers& known) const {
        return exact == known.exact && std::ranges::equal(sums, known.sums, [](Wide own, Wide right) {
                   return std::abs(own - right) <= 1e-4 * std::abs(right);
               });
    }
};

void askForDiff(const Backend& backend, const Tensor& x, const Tensor& y, Answers& answers) {
    const DiffSums diff = backend.diff(x, y, {.atol = 2.5, .rowLength = x.shape().back(), .suspectLimit = 0.3}, {});
    answers.add(std::array{diff.maxPosition, diff.beyondTolerance, diff.compared, diff.masks.count(),
                           diff.suspects.value_or(-1)});
    answers.add(diff.firstNonFiniteMismatches);
    answers.add(std::array{diff.sumDD, diff.sumXY});
    answers.add(diff.histogram.percentiles(std::array{50, 90}));
    const Survey survey = diff.survey.value_or(Survey());
    answers.add(survey.columnSquares);
    for (const std::vector<Survey::Point>& points : {survey.sample, survey.worst})
        for (const Survey::Point& point : points)
            answers.add(std::array<double, 2>{static_cast<double>(point.position), point.gap});
}

void askForPictures(const Backend& backend, const TensorPtr& x, const TensorPtr& y, Answers& answers) {
    const ScanResult scan = backend.scan({.baseline = x,
                                          .target = y,
                                          .box = Box::whole(x->shape()),
                                          .pooling = Pooling{0, 1, 1, 7},
                                          .valueBins = Bins{{-32, 32}, 8}},
                                         {});
    answers.add(scan.density);
    for (const Interval& extremes : scan.grid.extremes[Baseline])
        answers.add(std::array{extremes.low, extremes.high});
    const Forecast forecast = backend.forecast(*x, {FormatRange(*infoOf(DType::F16).format), 4096}, {});
    answers.add(std::array{forecast.overflow, forecast.flush});
    answers.sums.push_back(backend.stats(*y, {}).magnitudeSum);
}

void askForRotation(const Backend& backend, const Tensor& rows, int family, Index block, Answers& answers) {
    const Rotation rotation({.dim = rows.shape()[1], .block = block, .padded = block, .family = family, .seed = 1});
    for (const RotationSums::Side& side :
         backend.rotationSums(rows, rotation, {Quantiser{{3, 3, 7}, {}, 32}}, {}).sides) {
        answers.add(side.channelMax);
        answers.sums.insert(answers.sums.end(), {side.moments.m4, side.quantError});
    }
    std::vector<float> rotated(rows.count());
    backend.rotateRows(rotation, rows, 0, rows.count(), reinterpret_cast<std::byte*>(rotated.data()));
    answers.add(rotated);
}

} // namespace

void checkKnownAnswers(const Backend& backend) {
    // Small whole numbers, whose sums are exact in any order. They are enough for a detailed survey.
    const Shape shape{3, 6144};
    std::vector<float> wide(countOf(shape));
    std::vector<std::uint16_t> narrow(wide.size());
    for (std::size_t i = 0; i < wide.size(); ++i) {
        wide[i] = static_cast<float>(splitMix(1, i) % 64) - 32;
        const auto error = static_cast<float>(i % 1000 == 0 ? 20 : splitMix(2, i) % 5);
        narrow[i] = floatToHalf(i == 777 ? std::nanf("") : wide[i] + error);
    }
    const TensorPtr x = tensorInMemory(DType::F32, shape, wide);
    const TensorPtr y = tensorInMemory(DType::F16, shape, narrow);
    const auto answersOf = [&](const Backend& tested) {
        Answers answers;
        askForDiff(tested, *x, *y, answers);
        askForPictures(tested, x, y, answers);
        askForRotation(tested, *y, 1, 2048, answers);
        askForRotation(tested, *y, 12, 6144, answers);
        return answers;
    };
    if (!answersOf(backend).agreeWith(answersOf(*plainBackend())))
        throw CudaError(wrongAnswer);
}

} // namespace ts::gpu
