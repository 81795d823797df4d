// Tensors that are read or written in another order than they are stored in.
#include "core/cpu/CpuBackend.h"
#include "core/rotate/BoxWriter.h"
#include "core/tensor/Assembled.h"
#include "core/tensor/StoredTensor.h"
#include "core/tensor/Views.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <atomic>
#include <numeric>

namespace ts::test::turned_tensors_test {

namespace {

/// Holds its own indices as i32, and counts the bytes that are read.
class Counted final : public Bytes {
public:
    explicit Counted(Index count) : m_values(count) { std::iota(m_values.begin(), m_values.end(), 0); }

    std::uint64_t size() const override { return m_values.size() * sizeof(std::int32_t); }
    const std::string& path() const override { return m_path; }
    /// How many times all of it has been read since the last call.
    double takePasses() const { return static_cast<double>(m_read.exchange(0)) / static_cast<double>(size()); }

private:
    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        std::memcpy(out, reinterpret_cast<const char*>(m_values.data()) + offset, count);
        m_read += count;
    }

    std::vector<std::int32_t> m_values;
    std::string m_path;
    mutable std::atomic<std::size_t> m_read = 0;
};

} // namespace

class TurnedTensorsTest : public QObject {
    Q_OBJECT

private slots:
    void aFewLongRowsAreNotReadOverAndOver() {
        constexpr Index rows = 170;
        constexpr Index columns = 100'003;
        const auto file = std::make_shared<const Counted>(rows * columns);
        const TensorPtr plain = storedTensor(file, {DType::I32, {columns, rows}});
        const TensorPtr view = storedTensor(file, {DType::I32, {rows, columns}, {1, rows}});
        for (const TensorPtr& turned : {view, permuted(plain, {1, 0}), rowsAlong(plain, 0)}) {
            std::vector<std::int32_t> piece(1'000'003);
            Index wrong = 0;
            for (Index first = 0; first < turned->count(); first += std::ssize(piece)) {
                const Index count = std::min(std::ssize(piece), turned->count() - first);
                turned->readRange(first, count, reinterpret_cast<std::byte*>(piece.data()));
                for (Index i = 0; i < count; ++i)
                    wrong += piece[i] != (first + i) % columns * rows + (first + i) / columns ? 1 : 0;
            }
            QCOMPARE(wrong, 0);
            QVERIFY(file->takePasses() < 3.1); // three bands and a short rest, for 18 pieces
        }
        QCOMPARE(cpuBackend()->stats(*view, {}).high, rows * columns - 1);
        QCOMPARE(file->takePasses(), 1);
    }

    void everyOrderOfAxesIsCopiedRight() {
        const Shape shape{3, 70, 1, 19};
        for (const DType type : {DType::BF16, DType::F32, DType::F64}) {
            const TensorPtr tensor = tensorOf(shape, gaussian(countOf(shape), 1), type);
            const std::vector<double> values = valuesOf(*tensor);
            for (std::vector<std::size_t> order{0, 1, 2, 3}; std::ranges::next_permutation(order).found;) {
                const TensorPtr turned = permuted(tensor, order);
                Coordinate place(shape.size());
                for (Index i = 0; const double value : valuesOf(*turned)) {
                    for (std::size_t axis = 0; const Index index : coordinateOf(i++, turned->shape()))
                        place[order[axis++]] = index;
                    QCOMPARE(value, values[flatIndexOf(place, shape)]);
                }
            }
        }
    }

    void boxesLandInTheirPlacesWithAnyBudget() {
        const Scratch folder;
        const Shape shape{2, 5, 11};
        const TensorPtr tensor = tensorOf(shape, counting(countOf(shape)));
        for (const std::size_t budget : {1, 100, 10'000}) {
            OutputFile file(OutputGuard().claim(folder.path("out")));
            file.seekablePath();
            file.write("head");
            BoxWriter writer(file, 4, shape, sizeof(float), budget);
            for (Index outer = 0; outer < 2; ++outer) {
                for (Index first = 0; first < 11; first += 3) {
                    const Box box{{outer, 0, first}, {1, 5, std::min<Index>(3, 11 - first)}};
                    std::string values(box.count() * sizeof(float), '\0');
                    tensor->readBox(box, reinterpret_cast<std::byte*>(values.data()));
                    writer.add(box, values);
                }
            }
            writer.flush();
            file.commit();
            QVERIFY(folder.read("out") == "head" + bytesOf(*tensor));
        }
    }
};

const Registered<TurnedTensorsTest> registered;

} // namespace ts::test::turned_tensors_test

#include "TurnedTensorsTest.moc"
