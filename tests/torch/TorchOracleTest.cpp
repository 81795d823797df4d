// libtorch as an independent writer of files, and an independent calculator of casts and metrics.
#include <ATen/ATen.h>
#include <torch/csrc/jit/serialization/pickle.h>

#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

using namespace ts;
using namespace ts::test;

namespace {

std::vector<double> numbersOf(const at::Tensor& tensor) {
    const at::Tensor flat = tensor.to(at::kDouble).contiguous();
    return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

} // namespace

class TorchOracleTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    int m_files = 0;

    TensorPtr saved(const at::Tensor& tensor) {
        const std::vector<char> bytes = torch::jit::pickle_save(tensor);
        return openDump(m_folder.write(std::to_string(m_files++), {bytes.data(), bytes.size()}))->entries.at(0).tensor;
    }

private slots:
    void initTestCase() { at::manual_seed(1); }

    void readsViewsOfEveryDType() {
        for (const at::ScalarType type : {at::kDouble, at::kFloat, at::kHalf, at::kBFloat16, at::kLong, at::kInt,
                                          at::kShort, at::kChar, at::kByte, at::kBool}) {
            const at::Tensor view = (at::rand({6, 7, 8}) * 100).to(type).permute({2, 0, 1}).slice(1, 1, 6, 2);
            const TensorPtr read = saved(view);
            QCOMPARE(read->shape(), view.sizes().vec());
            QVERIFY(valuesOf(*read) == numbersOf(view));
        }
    }

    void dequantisesAsTorchDoes() {
        const at::Tensor quantised = at::quantize_per_channel(at::randn({3, 5}), at::tensor({0.5, 0.25, 0.125}),
                                                              at::tensor({1, 0, -2}, at::kLong), 0, at::kQInt8);
        QVERIFY(valuesOf(*saved(quantised)) == numbersOf(quantised.dequantize()));
    }

    void roundsAsTorchDoes() {
        const at::Tensor values = at::randn({200'000}) * at::exp2(at::randint(-30, 20, {200'000}).to(at::kFloat));
        QVERIFY(valuesOf(*tensorOf({200'000}, numbersOf(values), DType::F16)) == numbersOf(values.to(at::kHalf)));
        QVERIFY(valuesOf(*tensorOf({200'000}, numbersOf(values), DType::BF16)) == numbersOf(values.to(at::kBFloat16)));
    }

    void forecastsWhatTorchsCastsGive() {
        // Few mantissa bits make many exact ties, and the exponents span both formats' ends.
        const at::Tensor values =
            (at::randint(-4095, 4096, {400'000}) * at::exp2(at::randint(-149, 116, {400'000}).to(at::kDouble)))
                .to(at::kFloat);
        for (const auto& [ours, theirs] : {std::pair(DType::F16, at::kHalf), std::pair(DType::BF16, at::kBFloat16)}) {
            const FloatFormat format = *infoOf(ours).format;
            const at::Tensor cast = values.to(theirs).to(at::kDouble).abs();
            const Forecast forecast = cpuBackend()->forecast(*saved(values), {FormatRange(format)}, {});
            QCOMPARE(forecast.overflow, cast.isinf().sum().item<Index>());
            QCOMPARE(forecast.flush, ((cast == 0) & (values != 0)).sum().item<Index>());
            QCOMPARE(forecast.subnormal, ((cast > 0) & (cast < std::ldexp(1, format.minExponent))).sum().item<Index>());
        }
    }

    void measuresAsTorchDoes() {
        for (const at::ScalarType type : {at::kFloat, at::kHalf, at::kBFloat16}) {
            const at::Tensor baseline = at::randn({1100, 1001}) + 0.5;
            const at::Tensor target = (baseline + 0.003 * at::randn_like(baseline)).to(type);
            const Metrics metrics =
                measurePair(*saved(baseline), *saved(target), {.rtol = 1e-2, .atol = 1e-3}, *cpuBackend());
            const Differences& ours = *metrics.finite;

            const at::Tensor x = baseline.to(at::kDouble).flatten();
            const at::Tensor y = target.to(at::kDouble).flatten();
            const at::Tensor d = (y - x).abs();
            CHECK_CLOSE(ours.relDiff, (1 - 2 * x.dot(y) / (x.dot(x) + y.dot(y))).item<double>(), 1e-5);
            CHECK_CLOSE(ours.meanAbs, d.mean().item<double>(), 1e-5);
            CHECK_CLOSE(ours.rmse, at::mse_loss(x, y).sqrt().item<double>(), 1e-5);
            CHECK_CLOSE(ours.cosine, at::cosine_similarity(x, y, 0).item<double>(), 1e-7);
            CHECK_CLOSE(ours.sqnrDb, 20 * (x.norm() / d.norm()).log10().item<double>(), 1e-5);
            CHECK_CLOSE(ours.percentiles[3], d.quantile(0.95).item<double>(), 0.01);
            CHECK_CLOSE(ours.maxAbs, d.max().item<double>(), 0);
            QCOMPARE(flatIndexOf(ours.maxCoordinate, {1100, 1001}), d.argmax().item<Index>());
            QCOMPARE(metrics.mismatched, (~at::isclose(y, x, 1e-2, 1e-3)).sum().item<Index>());
            CHECK_CLOSE(*cpuBackend()->stats(*saved(target), {}).deviation(), y.std().item<double>(), 1e-9);
        }
    }
};

QTEST_APPLESS_MAIN(TorchOracleTest)
#include "TorchOracleTest.moc"
