// The shipped kernels and host code on the emulated GPU, against the plain loops.
#include "gpu/check/Checks.h"
#include "gpu/check/Timings.h"
#include "tests/gpu/emulator/Emulator.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"

namespace ts::test::kernels_test {

using emulator::machine;

class KernelsTest : public QObject {
    Q_OBJECT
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
    }

    void theTimingsRun() {
        gpu::printTimings(1 << 15, 1);
        QVERIFY(machine().launches >= 27 && !machine().faulted);
    }
};

const Registered<KernelsTest> registered;

} // namespace ts::test::kernels_test

#include "KernelsTest.moc"
