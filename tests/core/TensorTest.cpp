#include "core/base/InputFile.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/StoredTensor.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <fstream>

namespace ts::test::tensor_test {

using Numbers = std::vector<double>;

class TensorTest : public QObject {
    Q_OBJECT
private slots:
    void decodesFloat8_data() {
        QTest::addColumn<DType>("type");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<Numbers>("expected");
        const auto add = [](DType type, const char* hex, const Numbers& expected) {
            QTest::newRow(std::string(nameOf(type)).c_str()) << type << QByteArray::fromHex(hex) << expected;
        };
        add(DType::F8E4M3Fn, "01 38 7E FE 7F", {0x1p-9, 1, 448, -448, notANumber});
        add(DType::F8E4M3Fnuz, "01 40 7F 80", {0x1p-10, 1, 240, notANumber});
        add(DType::F8E5M2, "01 3C 7B 7C FC 7D", {0x1p-16, 1, 57344, inf, -inf, notANumber});
        add(DType::F8E5M2Fnuz, "01 40 7F 80", {0x1p-17, 1, 57344, notANumber});
        add(DType::F8E8M0, "00 7F FE FF", {0x1p-127, 1, 0x1p127, notANumber});
    }
    void decodesFloat8() {
        QFETCH(DType, type);
        QFETCH(QByteArray, bytes);
        QFETCH(Numbers, expected);
        const Numbers values = valuesOf(*storedTensor(bytesInMemory(bytes.toStdString()), {type, {bytes.size()}}));
        for (std::size_t i = 0; i < expected.size(); ++i)
            QVERIFY(isSame(values[i], expected[i]));
    }

    void roundsToHalfWithTiesToEven() {
        for (std::uint16_t bits = 0; bits < 0x7BFF; ++bits) {
            QCOMPARE(floatToHalf(halfToFloat(bits)), bits);
            QCOMPARE(floatToHalf((halfToFloat(bits) + halfToFloat(bits + 1)) / 2), bits + bits % 2);
        }
        QCOMPARE(floatToHalf(65519.99F), 0x7BFF);
        QCOMPARE(floatToHalf(-65520.0F), 0xFC00);
    }

    void readsAnyBoxOfAView_data() {
        QTest::addColumn<Shape>("strides");
        QTest::newRow("row-major") << Shape{35, 7, 1};
        QTest::newRow("column-major") << Shape{1, 3, 15};
        QTest::newRow("gaps") << Shape{5000, 300, 2};
        QTest::newRow("expanded") << Shape{0, 1, 0};
        QTest::newRow("overlapping") << Shape{1, 1, 1};
    }
    void readsAnyBoxOfAView() {
        QFETCH(Shape, strides);
        const Shape shape{3, 5, 7};
        const BytesPtr storage = bytesInMemory(bytesOf(*tensorOf({12'000}, counting(12'000))));
        const TensorPtr view = storedTensor(storage, {.shape = shape, .strides = strides, .offset = 4});
        const auto at = [&](const Coordinate& c) {
            return 4 + c[0] * strides[0] + c[1] * strides[1] + c[2] * strides[2];
        };
        const Box box{{1, 1, 2}, {2, 3, 4}};
        for (Index i = 0; const Wide value : view->valuesIn(box)) {
            const Coordinate inBox = coordinateOf(i++, box.extent);
            QCOMPARE(static_cast<Index>(value), at({inBox[0] + 1, inBox[1] + 1, inBox[2] + 2}));
        }
        for (Index i = 11; const Wide value : view->valuesIn(11, 80))
            QCOMPARE(static_cast<Index>(value), at(coordinateOf(i++, shape)));
    }

    void refusesAViewBeyondItsStorage() {
        const BytesPtr storage = bytesInMemory(std::string(16, '\0'), "small.pt");
        CHECK_CONTAINS(errorOf([&] { storedTensor(storage, {.shape = {2, 2}, .offset = 1}, "tensor 'w'"); }),
                       "small.pt: tensor 'w'");
        QVERIFY(!checkedCount({Index{1} << 40, Index{1} << 40}));
    }

    void tilesABoxInOrder() {
        const Shape shape{4, 6, 10};
        for (const Index limit : {1, 7, 10, 25, 61, 1000}) {
            const Tiling tiles(Box::whole(shape), limit);
            Index next = 0;
            for (Index piece = 0; piece < tiles.count(); ++piece) {
                QCOMPARE(flatIndexOf(tiles[piece].start, shape), next);
                QVERIFY(tiles[piece].count() <= limit);
                next += tiles[piece].count();
            }
            QCOMPARE(next, 240);
        }
    }

    void joinsAndReshapesLazily() {
        const TensorPtr joined = concatenated({tensorOf({2}, {1, 2}), tensorOf({4}, {3, 4, 5, 6})}, {6});
        QVERIFY(reshaped(joined, {3, 2})->valuesIn(Box{{0, 1}, {3, 1}}) == (std::vector<Wide>{2, 4, 6}));
    }

    void countsPastTwoBillionElements() {
        const Scratch folder;
        constexpr Index count = (Index{1} << 31) + 1000;
        const std::string spike = folder.write("spike", "");
        std::ofstream(spike).seekp(count - 2) << '\3' << '\0'; // sparse, so it takes no room
        const DiffSums sums = cpuBackend()->diff(*storedTensor(bytesInMemory({'\0'}), {DType::U8, {count}, {0}}),
                                                 *storedTensor(openInputFile(spike), {DType::U8, {count}}), {}, {});
        QCOMPARE(sums.compared, count);
        QCOMPARE(sums.maxPosition, count - 2);
        QVERIFY(sums.sumDD == 9);
    }
};

const Registered<TensorTest> registered;

} // namespace ts::test::tensor_test

#include "TensorTest.moc"
