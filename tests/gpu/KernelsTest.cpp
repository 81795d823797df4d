// The shipped kernels and host code on the emulated GPU, against the plain loops.
#include "core/base/Text.h"
#include "gpu/check/Checks.h"
#include "gpu/check/Timings.h"
#include "tests/gpu/emulator/Emulator.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"

#include <set>

namespace ts::test::kernels_test {

using emulator::machine;

class KernelsTest : public QObject {
    Q_OBJECT
    std::set<std::size_t> m_haveRun;

private slots:
    void init() { machine() = {}; }
    void cleanup() { QCOMPARE(machine().bytesInUse, 0); }

    void agree_data() {
        QTest::addColumn<std::size_t>("check");
        QTest::addColumn<bool>("backwards");
        for (std::size_t check = 0; check < gpu::allChecks().size(); ++check)
            for (const bool backwards : {false, true})
                QTest::addRow("%s, %s", gpu::allChecks()[check].name, backwards ? "backwards" : "forwards")
                    << check << backwards;
    }
    void agree() {
        QFETCH(std::size_t, check);
        QFETCH(bool, backwards);
        machine().backwards = backwards;
        // In the larger chunk, a thread takes more than one pack.
        CHECK_TEXT(gpu::allChecks()[check].run({.chunkElements = backwards ? 4096 : 40'000}), "");
        m_haveRun.insert(check);
    }

    void theChecksRunEveryKernel() {
        for (std::size_t check = 0; check < gpu::allChecks().size(); ++check)
            if (!m_haveRun.contains(check))
                gpu::allChecks()[check].run({.chunkElements = 4096});
        const gpu::KernelCount kernels = gpu::countKernels();
        QVERIFY(kernels.run.size() > 60);
        CHECK_TEXT(join(kernels.notRun, "\n"), "");
    }

    void theKnownAnswersTryEachKindOfKernel() {
        gpu::countKernels();
        gpu::cudaBackend({});
        const std::string names = join(gpu::countKernels().run, "\n");
        for (const char* kind : {"packDiff", "elementDiff", "rowSurvey", "picks", "scan", "stats", "forecast", "study",
                                 "sylvester", "family"})
            CHECK_CONTAINS(names, std::string(kind) + "Kernel");
    }

    void usualWorkNeedsNoKernelInDouble() {
        gpu::countKernels();
        gpu::timingsText(1 << 15, 1, {});
        const std::string names = join(gpu::countKernels().run, "\n");
        CHECK_CONTAINS(names, "scanKernel<float");
        QVERIFY(names.find("Kernel<double") == std::string::npos);
    }

    void theTimingsRun() {
        const std::string text = gpu::timingsText(1 << 15, 1, "copy 0.5\nstudy 0.25\n");
        CHECK_CONTAINS(text, "100%    500.000\n");
        CHECK_CONTAINS(text, " 250.000\nA diff, by where the pair lies\n  lent on the device");
        QVERIFY(!machine().faulted);
    }
};

const Registered<KernelsTest> registered;

} // namespace ts::test::kernels_test

#include "KernelsTest.moc"
