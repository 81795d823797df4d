#include "gpu/AutoBackend.h"
#include "core/cpu/Parallel.h"
#include "tests/gpu/emulator/Emulator.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::auto_backend_test {

using emulator::machine;
using emulator::Machine;

class AutoBackendTest : public QObject {
    Q_OBJECT
    static constexpr Index count = 20'000;
    const TensorPtr m_x = tensorOf({100, 200}, gaussian(count, 1));
    const TensorPtr m_y = tensorOf({100, 200}, gaussian(count, 1), DType::F16);
    const gpu::CudaOptions m_options{.scheduler = runOnAllCores, .chunkElements = 8192};

    std::string wrongness(const Backend& backend) const {
        return departure(backend.diff(*m_x, *m_y, {}, {}), plainBackend()->diff(*m_x, *m_y, {}, {}), 1e-5);
    }

private slots:
    void init() { machine() = {}; }
    void cleanup() { QCOMPARE(machine().bytesInUse, 0); }

    void doesNotWakeTheGpuForSmallWork() {
        const gpu::AutoBackend backend(m_options, count + 1);
        CHECK_TEXT(wrongness(backend), "");
        QCOMPARE(machine().driverCalls, 0);
        CHECK_CONTAINS(backend.name() + ": " + backend.reason(), "CPU, plain loops: too little work");
    }

    void sendsLargeWorkInItsStoredDType() {
        const gpu::AutoBackend backend(m_options, count);
        CHECK_TEXT(wrongness(backend), "");
        CHECK_TEXT(backend.name(), "CUDA, emulated GPU");
        machine().bytesUploaded = 0;
        CHECK_TEXT(wrongness(backend), "");
        QCOMPARE(machine().bytesUploaded / count, 4 + 2);
    }

    void keepsTheScannedPairOnTheDevice() {
        const gpu::AutoBackend backend(m_options, 1);
        backend.scan({m_x, m_y, Box::whole(m_x->shape())}, {});
        machine().bytesUploaded = 0;
        const ScanRequest zoomed{
            .baseline = m_x, .target = m_y, .box = {{5, 5}, {90, 190}}, .pooling = Pooling{0, 1, 3, 3}};
        CHECK_TEXT(departure(backend.scan(zoomed, {}), plainBackend()->scan(zoomed, {}), 0), "");
        QVERIFY(machine().bytesUploaded < count);
    }

    void usesTheCpuWithoutADriverAndIsNotAlarmed() {
        machine().hasDriver = false;
        const gpu::AutoBackend backend(m_options, 1);
        CHECK_TEXT(wrongness(backend), "");
        CHECK_TEXT(backend.reason(), "no NVIDIA driver is installed");
        QVERIFY(backend.warnings().empty());
    }

    void redoesTheWorkOnTheCpuAfterAnyFailure() {
        for (const auto& [failing, counted, cause] :
             {std::tuple(&Machine::failingAllocation, &Machine::allocations, "out of memory"),
              {&Machine::refusedLaunch, &Machine::launches, "cannot launch"},
              {&Machine::faultingLaunch, &Machine::launches, "launch failure"}}) {
            machine() = {};
            CHECK_TEXT(wrongness(gpu::AutoBackend(m_options, 1)), "");
            // The first is in the known-answer check, and the last three are in the diff.
            for (const long last = machine().*counted; const long call : {1L, last / 2, last - 2, last - 1, last}) {
                QCOMPARE(machine().bytesInUse, 0);
                machine() = {};
                machine().*failing = call;
                const gpu::AutoBackend backend(m_options, 1);
                CHECK_TEXT(wrongness(backend), "");
                CHECK_CONTAINS(backend.warnings().at(0).text(), cause);
                CHECK_CONTAINS(backend.name() + ": " + backend.reason(), "CPU, plain loops: the GPU failed");
                const long launches = machine().launches;
                CHECK_TEXT(wrongness(backend), "");
                QCOMPARE(machine().launches, launches);
            }
        }
    }

    void distrustsAGpuThatAnswersWrongly() {
        machine().ignoresBarriers = true;
        const gpu::AutoBackend backend(m_options, 1);
        CHECK_TEXT(wrongness(backend), "");
        CHECK_CONTAINS(backend.reason(), "known-answer check");
    }

    void servesSeveralThreadsAndSurvivesACancel() {
        const BackendPtr backend = gpu::cudaBackend(m_options);
        std::stop_source stop;
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, backend->diff(*m_x, *m_y, {}, {stop.get_token(), [&](double) { stop.request_stop(); }}));
        std::array<std::string, 6> findings;
        parallelFor(findings.size(), [&](std::size_t i) { findings[i] = wrongness(*backend); });
        for (const std::string& finding : findings)
            CHECK_TEXT(finding, "");
    }
};

const Registered<AutoBackendTest> registered;

} // namespace ts::test::auto_backend_test

#include "AutoBackendTest.moc"
