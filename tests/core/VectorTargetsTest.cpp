// Every vector target that this CPU can run, against the plain loops.
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/StoredTensor.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <cstring>
#include <numeric>

namespace ts::test::vector_targets_test {

namespace {

constexpr std::array<Index, 10> raggedCounts{0, 1, 7, 15, 16, 17, 63, 1025, 4099, 40'003};

DiffSettings settingsFor(DType x, DType y) {
    if (isInteger(x) && isInteger(y))
        return {};
    return {.rtol = 1e-3, .atol = 1e-5, .ulpFormat = infoOf(std::max(x, y)).format};
}

} // namespace

class VectorTargetsTest : public QObject {
    Q_OBJECT
    const std::vector<const Kernels*> m_targets = allVectorKernels();

    const Kernels& kernels() const {
        QFETCH_GLOBAL(std::size_t, target);
        return *m_targets[target];
    }

    std::string disagreement(const Tensor& x, const Tensor& y) const {
        const HostBackend backend(kernels(), runSerially);
        DiffSettings settings = settingsFor(x.type(), y.type());
        settings.rowLength = std::gcd<Index>(x.count(), 64 * 3 * 5 * 7 * 11);
        settings.suspectLimit = 1e-3;
        const std::string found =
            departure(backend.diff(x, y, settings, {}), plainBackend()->diff(x, y, settings, {}), 1e-5) +
            departure(backend.stats(y, {}), plainBackend()->stats(y, {}), 1e-9);
        return found.empty() ? found
                             : found + " for " + std::to_string(x.count()) + " of " + std::string(x.dtypeName()) +
                                   " and " + std::string(y.dtypeName());
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<std::size_t>("target");
        for (std::size_t target = 0; target < m_targets.size(); ++target)
            QTest::newRow(m_targets[target]->name().c_str()) << target;
    }

    void widensEverySixteenBitPattern() {
        std::vector<std::uint16_t> patterns(65'537); // one more, for a start that is not aligned
        std::iota(patterns.begin(), patterns.end(), 0);
        for (const DType type : {DType::F16, DType::BF16}) {
            const Values values{reinterpret_cast<const std::byte*>(patterns.data() + 1), type, 65'536};
            std::vector<double> wide(values.count);
            kernels().widen(values, wide.data());
            for (std::size_t i = 0; i < values.count; ++i)
                QVERIFY(isSame(wide[i], static_cast<double>(valueAt(values, i))));
            const TensorPtr all = tensorInMemory(type, {65'537}, patterns);
            const DiffSums sums =
                HostBackend(kernels(), runSerially).diff(*tensorOf({65'537}, valuesOf(*all)), *all, {}, {});
            QCOMPARE(sums.nonFiniteMismatch + sums.beyondTolerance, 0);
        }
    }

    void agreesOnRandomBitsOfEveryDType() {
        for (const DTypeInfo& x : allDTypes())
            for (const DTypeInfo& y : allDTypes())
                CHECK_TEXT(disagreement(*randomBits(x.type, 1531, 1), *randomBits(y.type, 1531, 2)), "");
    }

    void agreesOnRoundedValuesOfAnyMagnitude() {
        for (const double scale : {1.0, 3e4, 1e-7, 1e-30, 1e-41, 5e37, 1e200, 1e-200}) {
            for (const Index count : raggedCounts) {
                std::vector<double> values = gaussian(count, count);
                std::ranges::transform(values, values.begin(), [scale](double value) { return value * scale; });
                for (const DType wide : {DType::F64, DType::F32})
                    for (const DType narrow : {DType::F32, DType::F16, DType::BF16})
                        CHECK_TEXT(disagreement(*tensorOf({count}, values, wide), *tensorOf({count}, values, narrow)),
                                   "");
            }
        }
    }

    void findsALoneValueInEveryLane() {
        const std::vector<double> clean = gaussian(70, 3);
        for (const double lone : {notANumber, inf, -inf, -3e38, 1e-42}) {
            for (std::size_t at = 0; at < clean.size(); ++at) {
                std::vector<double> marked = clean;
                marked[at] = lone;
                CHECK_TEXT(disagreement(*tensorOf({70}, clean), *tensorOf({70}, marked)), "");
                CHECK_TEXT(disagreement(*tensorOf({70}, marked), *tensorOf({70}, marked, DType::BF16)), "");
            }
        }
    }

    void agreesOnMasksAndPadding() {
        for (const DType type : {DType::F16, DType::BF16, DType::F64}) {
            const MaskedPair pair(1001, type);
            for (const Omission& omission : {pair.omission, Omission{.maskBelow = pair.omission.maskBelow}}) {
                DiffSettings settings = settingsFor(DType::F32, type);
                settings.rowLength = pair.omission.gapLength;
                settings.suspectLimit = 1e-4;
                settings.omission = omission;
                const DiffSums expected = plainBackend()->diff(*pair.baseline, *pair.target, settings, {});
                QVERIFY(expected.masks.onBothSides > 0 && expected.masks.onOneSide > 0);
                CHECK_TEXT(
                    departure(HostBackend(kernels(), runSerially).diff(*pair.baseline, *pair.target, settings, {}),
                              expected, 1e-5),
                    "");
            }
        }
    }

    void forecastsAsThePlainLoopsDo() {
        for (const DType type : {DType::F64, DType::F32, DType::F16, DType::BF16, DType::F8E5M2}) {
            const TensorPtr tensor = randomBits(type, 70'001, 1);
            for (const double factor : {1.0, 0.001, 65536.0, 1e300}) {
                const ForecastRequest request{FormatRange(*infoOf(DType::F8E4M3Fn).format), factor};
                QVERIFY(HostBackend(kernels(), runSerially).forecast(*tensor, request, {}) ==
                        plainBackend()->forecast(*tensor, request, {}));
            }
        }
    }

    void scansAsThePlainLoopsDo() {
        const Shape shape{3, 37, 131};
        std::vector<double> target = gaussian(countOf(shape), 4);
        target[700] = notANumber;
        target[9000] = -inf;
        ScanRequest request{.baseline = tensorOf(shape, gaussian(countOf(shape), 4)),
                            .target = tensorOf(shape, target, DType::BF16),
                            .box = {{0, 1, 2}, {3, 35, 127}},
                            .wantsStats = true,
                            .sampleCount = 500,
                            .worstCount = 5,
                            .pooling = Pooling{1, 2, 4, 19},
                            .valueBins = Bins{{-2, 2}, 21},
                            .differenceBins = Bins{{-0.004, 0.004}, 9}};
        for (const int kind : {0, 1, 2}) {
            request.difference = {static_cast<DifferenceKind>(kind)};
            request.brush = {static_cast<Brush::Kind>(kind), {0.001, 0.3}, {0.1, 1}};
            CHECK_TEXT(departure(HostBackend(kernels(), runSerially).scan(request, {}),
                                 plainBackend()->scan(request, {}), 1e-9),
                       "");
        }
    }

    void unpacksCodesOfEveryWidth() {
        for (const Index count : raggedCounts) {
            for (const unsigned bits : {1, 2, 3, 4, 5, 6, 7, 8, 12}) { // 12 stands for 4 with the high half first
                const std::string bytes =
                    bytesOf(*randomBits(DType::U8, divideUp(count * ((bits - 1) % 8 + 1), 8), bits));
                const std::vector<std::uint8_t> packed(bytes.begin(), bytes.end());
                const BitStream stream{packed.data(), (bits - 1) % 8 + 1, bits == 12};
                std::array<std::vector<std::uint8_t>, 2> codes;
                codes.fill(std::vector<std::uint8_t>(count));
                kernels().unpack(stream, count, codes[0].data());
                Kernels().unpack(stream, count, codes[1].data());
                QCOMPARE(codes[0], codes[1]);
                std::vector<std::uint32_t> words(count);
                std::iota(words.begin(), words.end(), 0x9E37'79B9);
                kernels().pickNibbles(words, bits % 8 * 4, codes[0].data());
                Kernels().pickNibbles(words, bits % 8 * 4, codes[1].data());
                QCOMPARE(codes[0], codes[1]);
            }
        }
    }

    void dequantisesEveryCode() {
        constexpr std::size_t count = 531;
        const std::vector<double> random = gaussian(3 * count, 1);
        const std::vector<float> figures(random.begin(), random.end());
        for (int variant = 0; variant < 5 * 4 * 2; ++variant) {
            const std::size_t levels = std::array{0, 0, 0, 16, 256}[variant % 5];
            std::vector<std::uint8_t> codes(count);
            std::vector<std::int32_t> groups(count);
            for (std::size_t i = 0; i < count; ++i) {
                codes[i] = static_cast<std::uint8_t>(levels == 16 ? i % 16 : i);
                groups[i] = static_cast<std::int32_t>(i * 7 % 11);
            }
            const std::size_t groupSize = std::array{1, 1, 5, 32}[variant / 5 % 4];
            const CodeRun run{.codes = codes.data(),
                              .count = count,
                              .levels = std::span(figures).last(levels),
                              .type = std::array{DType::U8, DType::I8, DType::F8E4M3Fn}[variant % 5 % 3],
                              .scales = figures.data(),
                              .zeros = variant < 20 ? nullptr : &figures[count],
                              .biases = variant < 20 ? nullptr : &figures[2 * count],
                              .groupSize = groupSize,
                              .skipped = groupSize / 2,
                              .groups = variant / 5 % 4 == 0 ? groups.data() : nullptr};
            std::array<std::array<float, count>, 2> values{};
            kernels().dequantise(run, values[0].data());
            Kernels().dequantise(run, values[1].data());
            QVERIFY2(std::ranges::equal(values[0], values[1], isSame), std::to_string(variant).c_str());
        }
    }

    void dequantisesBlocksWithEveryScale() {
        constexpr std::size_t count = 65'536;
        for (const std::size_t size : {18, 34}) {
            const std::string random = bytesOf(*randomBits(DType::U8, static_cast<Index>(count * size), 1));
            std::vector<std::uint8_t> blocks(random.begin(), random.end());
            for (std::size_t scale = 0; scale < count; ++scale)
                std::memcpy(&blocks[scale * size], &scale, 2);
            std::vector<float> values(32 * count);
            std::vector<float> expected(values.size());
            kernels().dequantiseBlocks(blocks.data(), count, size == 34, values.data());
            Kernels().dequantiseBlocks(blocks.data(), count, size == 34, expected.data());
            QVERIFY(std::ranges::equal(values, expected, isSame));
        }
    }

    void countsUlpsAtTiesAndBeyondTheFormat() {
        for (const double lone : {1 + 0x1p-8, 1 + 3 * 0x1p-8, -1 - 0x1p-8, 1 + 0x1p-8 + 0x1p-20, 3.4e38}) {
            for (const double rounded : {1.0, 1 + 0x1p-7, 1 + 0x1p-6, -1.0}) {
                std::vector<double> x(64, 0.5);
                std::vector<double> y = x;
                x[9] = lone;
                y[9] = rounded;
                CHECK_TEXT(disagreement(*tensorOf({64}, x), *tensorOf({64}, y, DType::BF16)), "");
                CHECK_TEXT(disagreement(*tensorOf({64}, y, DType::BF16), *tensorOf({64}, x)), "");
            }
        }
    }

    void takesTheDetectorsSums() {
        for (const std::size_t count : {1, 7, 64, 1021, 4096}) {
            std::vector<double> x = gaussian(static_cast<Index>(count), 1);
            std::vector<double> y = gaussian(static_cast<Index>(count), 2);
            for (std::size_t i = 3; i < count; i += 5)
                x[i] = y[i] = 0;
            const auto figuresBy = [&](const Kernels& own) {
                std::vector<LineSums> columns(std::min<std::size_t>(count, 21));
                own.addColumns(x.data(), y.data(), count, count % 2 == 0, columns);
                std::vector<double> figures(6 * count, 0.25);
                const auto array = [&](std::size_t number) { return &figures[number * count]; };
                std::size_t above = 0;
                std::vector<double> indices(count);
                const Energy energy = own.energyBelow(x.data(), y.data(), count, 1.5, indices.data(), above);
                const double squares = own.addSquares(x, array(0));
                const double largest = own.relativeErrors(x.data(), y.data(), count, 0.5, array(0), array(1));
                const Tally tally = own.addErrors({array(1), count}, 1, {array(2), array(3), array(4)});
                std::copy_n(indices.begin(), above, array(5));
                figures.insert(figures.end(),
                               {energy.count, energy.values, energy.differences, squares, largest, tally.wrong,
                                tally.live, tally.sum, own.squaredDistance(x.data(), y.data(), count)});
                for (const LineSums& sums : columns)
                    figures.insert(figures.end(), {sums.n, sums.x, sums.d, sums.xx, sums.xd, sums.dd});
                return figures;
            };
            QVERIFY(std::ranges::equal(figuresBy(kernels()), figuresBy(Kernels()),
                                       [](double a, double b) { return std::abs(a - b) < 1e-10; }));
        }
    }

    void weighsSixteenBitLogitsWithinTheirBound() {
        constexpr Index words = 1021;
        std::vector<double> values = gaussian(words, 1);
        std::ranges::transform(values, values.begin(), [](double value) { return 3 * value - 100; });
        const std::string x = bytesOf(*tensorOf({words}, values));
        for (const DType type : {DType::F16, DType::BF16}) {
            const std::string y = bytesOf(*tensorOf({words}, values, type));
            const auto sumsBy = [&](const Kernels& own) {
                return own.logitSums({reinterpret_cast<const std::byte*>(x.data()), DType::F32, words},
                                     {reinterpret_cast<const std::byte*>(y.data()), type, words}, 0, noMasks, {});
            };
            const LogitSums sums = sumsBy(kernels());
            const LogitSums expected = sumsBy(Kernels());
            QVERIFY(expected.divergence() > 1e-5 && std::abs(sums.divergence() - expected.divergence()) < 1e-8);
            CHECK_CLOSE(sums.sumSquares, expected.sumSquares, 1e-8);
            CHECK_CLOSE(sums.sumDD, expected.sumDD, 1e-6);
        }
    }

    void givesTheSameBitsOnAnyNumberOfThreads() {
        constexpr Index count = 3'500'000;
        static const TensorPtr x = tensorOf({count}, gaussian(count, 5));
        static const TensorPtr y = tensorOf({count}, valuesOf(*x), DType::BF16);
        const HostBackend serial(kernels(), runSerially);
        const HostBackend parallel(kernels(), runOnAllCores);
        CHECK_TEXT(departure(parallel.diff(*x, *y, {}, {}), serial.diff(*x, *y, {}, {}), 0), "");
        CHECK_TEXT(departure(parallel.stats(*x, {}), serial.stats(*x, {}), 0), "");
    }
};

const Registered<VectorTargetsTest> registered;

} // namespace ts::test::vector_targets_test

#include "VectorTargetsTest.moc"
