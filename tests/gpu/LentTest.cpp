// Tensors that another library holds on a GPU.
#include "gpu/Lent.h"
#include "core/cpu/Parallel.h"
#include "gpu/AutoBackend.h"
#include "tests/gpu/emulator/Emulator.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::lent_test {

using emulator::machine;

/// Its values arrive only once their stream is waited for. They start `offset` elements into their allocation.
TensorPtr lent(const Tensor& values, int gpu, std::size_t offset = 0) {
    const std::size_t before = offset * sizeOf(values.type());
    const std::shared_ptr<const void> memory = emulator::foreignMemory(std::string(before, 'x') + bytesOf(values), gpu);
    return gpu::lentTensor(values.type(), values.shape(), static_cast<const char*>(memory.get()) + before, gpu, memory);
}

class LentTest : public QObject {
    Q_OBJECT
    static constexpr Index count = Index{401} * 501;
    const TensorPtr m_x = tensorOf({401, 501}, gaussian(count, 1));
    const TensorPtr m_y = tensorOf({401, 501}, gaussian(count, 1), DType::BF16);
    const gpu::AutoBackend m_backend{{.scheduler = runOnAllCores, .chunkElements = 16384}};

    std::string wrongness(const Tensor& x, const Tensor& y) const {
        const DiffSettings settings{.rowLength = 501, .suspectLimit = 0.003};
        return departure(m_backend.diff(x, y, settings, {}), plainBackend()->diff(*m_x, *m_y, settings, {}), 1e-5);
    }

private slots:
    void init() { machine().gpus = 2; }

    void areComparedOnTheirOwnGpuAfterTheirStream() {
        for (const int gpu : {1, 0}) {
            CHECK_TEXT(wrongness(*lent(*m_x, gpu), *lent(*m_y, gpu)), ""); // it wakes that GPU
            for (const std::size_t offset : {0, 3}) {
                machine().bytesUploaded = machine().bytesDownloaded = 0;
                CHECK_TEXT(wrongness(*lent(*m_x, gpu), *reshaped(lent(*m_y, gpu, offset), {count})), "");
                QCOMPARE(machine().gpuUsed, gpu);
                QVERIFY(machine().bytesUploaded < count / 8);
            }
        }
        QVERIFY(m_backend.warnings().empty());
    }

    void bringTheOtherSideToThem() {
        CHECK_TEXT(wrongness(*lent(*m_x, 1), *m_y), "");
        QCOMPARE(machine().gpuUsed, 1);
        CHECK_TEXT(wrongness(*lent(*m_x, 1), *lent(*m_y, 0)), "");
        QCOMPARE(machine().gpuUsed, 0);
        QVERIFY(m_backend.warnings().empty());
    }

    void areReadByTheHostInFewCopies() {
        const TensorPtr x = lent(*m_x, 1, 1);
        for (const Box& box : {Box::whole(x->shape()), Box{{3, 7}, {390, 2}}, Box{{400, 500}, {1, 1}}}) {
            machine().downloads = 0;
            QVERIFY(x->valuesIn(box) == m_x->valuesIn(box));
            QCOMPARE(machine().downloads, 1);
        }
        const TensorPtr wide = reshaped(lent(*m_x, 0), {3, count / 3});
        QVERIFY(wide->valuesIn(Box{{0, 9}, {3, 4}}) == reshaped(m_x, wide->shape())->valuesIn(Box{{0, 9}, {3, 4}}));
    }

    void areRefusedIfTheirGpuCannotBeUsed() {
        QVERIFY(!lent(*m_x, 2));
        machine().driverVersion = 12'040;
        QVERIFY(!lent(*m_x, 0));
        machine().driverVersion = 13'000;
    }

    void goToTheCpuIfTheGpuFails() {
        CHECK_TEXT(wrongness(*lent(*m_x, 0), *lent(*m_y, 0)), "");
        machine().refusedLaunch = machine().launches + 1;
        CHECK_TEXT(wrongness(*lent(*m_x, 0), *lent(*m_y, 0)), "");
        CHECK_CONTAINS(m_backend.warnings().at(0).text(), "the CPU has taken over");
    }
};

const Registered<LentTest> registered;

} // namespace ts::test::lent_test

#include "LentTest.moc"
