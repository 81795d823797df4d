#include "gpu/AutoBackend.h"
#include "app/cli/RateFile.h"
#include "core/cpu/Parallel.h"
#include "tests/gpu/emulator/Emulator.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <fstream>

namespace ts::test::auto_backend_test {

using emulator::machine;
using emulator::Machine;

class AutoBackendTest : public QObject {
    Q_OBJECT
    static constexpr Index count = 20'000;
    const TensorPtr m_x = tensorOf({100, 200}, gaussian(count, 1));
    const TensorPtr m_y = tensorOf({100, 200}, gaussian(count, 1), DType::F16);
    const gpu::CudaOptions m_options{.scheduler = runOnAllCores, .chunkElements = 8192};

    /// The GPU is a hundred times as fast. A pass gains 20 ms on it, and the upload of m_x takes 8.
    gpu::Rates m_rates;
    const gpu::RateStore m_store{.load = [this] { return m_rates; }};

    std::string wrongness(const Backend& backend) const {
        return departure(backend.diff(*m_x, *m_y, {}, {}), plainBackend()->diff(*m_x, *m_y, {}, {}), 1e-5);
    }
    std::string wrongnessIfShown(const Backend& backend) const {
        const std::array leases{backend.keep(m_x, {}, {}), backend.keep(m_y, {}, {})};
        return wrongness(backend);
    }
    bool isKeptFor(const Demand& demand) const {
        return gpu::AutoBackend(m_options, m_store).keep(m_x, demand, {}) != nullptr;
    }

private slots:
    void init() {
        machine() = {};
        m_rates = {"CPU, plain loops", "CUDA, emulated GPU", 1, 1e-4, 1e7, {1e6, 1e6, 1e6}, {1e8, 1e8, 1e8}};
    }
    void cleanup() { QCOMPARE(machine().bytesInUse, 0); }

    void doesNotWakeTheGpuForASinglePass() {
        const gpu::AutoBackend backend(m_options, m_store);
        CHECK_TEXT(wrongness(backend), "");
        QVERIFY(!gpu::AutoBackend(m_options).keep(m_x, {PassKind::Rotation, 2}, {})); // nor to measure for a small job
        QCOMPARE(machine().driverCalls, 0);
        CHECK_CONTAINS(backend.name() + ": " + backend.reason(), "CPU, plain loops: no GPU has been needed");
    }

    void worksOnTheGpuOnWhatItKeepsAndOnNothingElse() {
        const gpu::AutoBackend backend(m_options, m_store);
        const Lease x = backend.keep(m_x, {}, {});
        CHECK_TEXT(backend.name(), "CUDA, emulated GPU");
        machine().launches = 0;
        CHECK_TEXT(wrongness(backend), "");
        const Lease y = backend.keep(m_y, {}, {});
        backend.scan({m_x, m_y, {{0, 0}, {2, 2}}}, {}); // the call would cost more than these four cells
        QCOMPARE(machine().launches, 0);
        CHECK_TEXT(wrongness(backend), "");
        QVERIFY(machine().launches > 0);
    }

    void keepsATensorIfTheRatesSayThatItPays() {
        QVERIFY(!isKeptFor({PassKind::Rotation, 1}));
        QCOMPARE(machine().driverCalls, 0);
        QVERIFY(isKeptFor({PassKind::Rotation, 60}));
        QVERIFY(isKeptFor({PassKind::Rotation, 1, 100 * count})); // which share the second that waking takes
        m_rates.uploadBytesPerSecond = 1e6;
        QVERIFY(!isKeptFor({PassKind::Rotation, 1, 100 * count}));
        QVERIFY(isKeptFor({}));
        m_rates.onGpu[static_cast<std::size_t>(PassKind::Scan)] = 1e5;
        QVERIFY(!isKeptFor({}));
    }

    void measuresTheRatesOnceForEachMachine() {
        const Scratch cache;
        qputenv("XDG_CACHE_HOME", cache.path("cache").c_str());
        const auto rates = [this] {
            return gpu::AutoBackend(m_options, cli::rateFile(2)).rates().value_or(gpu::Rates());
        };
        const gpu::Rates first = rates();
        QVERIFY(first.areUsable());
        QVERIFY(cli::ratesJson(rates()) == cli::ratesJson(first));
        CHECK_CONTAINS(cli::ratesText(first), "\n  rotation ");

        m_rates.gpu = "CUDA, another GPU";
        cli::rateFile(2).save(m_rates);
        CHECK_TEXT(rates().gpu, "CUDA, emulated GPU");
        for (const char* damaged : {"{\"cpu\": 1}", "[", ""}) {
            std::ofstream(cli::rateFilePath(2)) << damaged;
            QVERIFY(rates().areUsable() && cli::rateFile(2).load());
        }
        qputenv("XDG_CACHE_HOME", cache.write("a file", "").c_str());
        QVERIFY(rates().areUsable());
    }

    void saysWhyThereIsNoGpuAndIsNotAlarmed() {
        for (const auto& [version, reason] :
             {std::pair(0, "no NVIDIA driver is installed"),
              {12'040, "the NVIDIA driver is for CUDA 12.4, and this build with CUDA 13 needs driver 580 or later"}}) {
            machine().driverVersion = version;
            const gpu::AutoBackend backend(m_options, m_store);
            CHECK_TEXT(wrongnessIfShown(backend), "");
            CHECK_TEXT(backend.reason(), reason);
            QVERIFY(backend.warnings().empty());
        }
    }

    void redoesTheWorkOnTheCpuAfterAnyFailure() {
        for (const auto& [failing, counted, cause] :
             {std::tuple(&Machine::failingAllocation, &Machine::allocations, "out of memory"),
              {&Machine::refusedLaunch, &Machine::launches, "cannot launch"},
              {&Machine::faultingLaunch, &Machine::launches, "launch failure"}}) {
            machine() = {};
            CHECK_TEXT(wrongnessIfShown(gpu::AutoBackend(m_options, m_store)), "");
            // The first is in the known-answer check, and the last are in the uploads or the diff.
            for (const long last = machine().*counted; const long call : {1L, last / 2, last - 2, last - 1, last}) {
                QCOMPARE(machine().bytesInUse, 0);
                machine() = {};
                machine().*failing = call;
                const gpu::AutoBackend backend(m_options, m_store);
                CHECK_TEXT(wrongnessIfShown(backend), "");
                CHECK_CONTAINS(backend.warnings().at(0).text(), cause);
                CHECK_CONTAINS(backend.name() + ": " + backend.reason(), "CPU, plain loops: the GPU failed");
                const long launches = machine().launches;
                CHECK_TEXT(wrongnessIfShown(backend), "");
                QCOMPARE(machine().launches, launches);
            }
        }
    }

    void distrustsAGpuThatAnswersWrongly() {
        machine().ignoresBarriers = true;
        const gpu::AutoBackend backend(m_options, m_store);
        CHECK_TEXT(wrongnessIfShown(backend), "");
        CHECK_CONTAINS(backend.reason(), "known-answer check");
    }

    /// A spoilt result looks like values that only the host can take, and must not be handed to it.
    void distrustsAGpuIfAnyKernelOrResultOfTheCheckIsLost() {
        for (const auto& [failing, counted] :
             {std::pair(&Machine::lostLaunch, &Machine::launches), {&Machine::spoiltDownload, &Machine::downloads}}) {
            machine() = {};
            gpu::cudaBackend({});
            const long last = machine().*counted;
            QVERIFY(last > 10);
            for (long call = 1; call <= last; ++call) {
                machine() = {};
                machine().*failing = call;
                QVERIFY_THROWS_EXCEPTION(gpu::CudaError, gpu::cudaBackend({}));
            }
        }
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
