// What crosses the bus, and how often the host allocates and waits.
#include "app/gui/plots/Heatmap.h"
#include "core/compute/RotatedRows.h"
#include "core/cpu/Parallel.h"
#include "core/rotate/RotatedValues.h"
#include "core/tensor/StoredTensor.h"
#include "gpu/Cuda.h"
#include "tests/gpu/emulator/Emulator.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::residents_test {

using emulator::machine;

/// Counts the elements that are read from it.
class Counted final : public Tensor {
public:
    explicit Counted(TensorPtr values) : Tensor(values->type(), values->shape()), m_values(std::move(values)) {}
    void readRange(Index first, Index count, std::byte* out) const override {
        m_values->readRange(first, count, out);
        read += count;
    }
    mutable std::atomic<Index> read = 0;

private:
    TensorPtr m_values;
};

/// A backend that only notes how many tensors have been kept and let go.
class Keeper final : public Backend {
public:
    std::string name() const override { return "keeper"; }
    Stats stats(const Tensor&, const Control&) const override { return {}; }
    DiffSums diff(const Tensor&, const Tensor&, const DiffSettings&, const Control&) const override { return {}; }
    ScanResult scan(const ScanRequest&, const Control&) const override { return {}; }
    Forecast forecast(const Tensor&, const ForecastRequest&, const Control&) const override { return {}; }
    void rotateRows(const Rotation&, const Tensor&, Index, Index, std::byte*) const override {}

    Lease keep(const TensorPtr&, const Demand&, const Control&) const override {
        ++kept;
        return {this, [this](const void*) { ++released; }};
    }
    RotationSums rotationSums(const Tensor&, const Rotation& rotation, const RotationQuery&,
                              const Control&) const override {
        return RotationSums(rotation.dim);
    }
    mutable std::atomic<int> kept = 0;
    mutable std::atomic<int> released = 0;
};

std::function<void()> stolenTask;

/// As oneTBB may, it runs another task on the thread that waits for the pieces.
void runAndSteal(Index count, const PieceWork& work) {
    if (const std::function<void()> task = std::exchange(stolenTask, {}))
        task();
    runSerially(count, work);
}

class ResidentsTest : public QObject {
    Q_OBJECT
    static constexpr Index count = 20'480;
    const TensorPtr m_x = tensorOf({80, 256}, gaussian(count, 1));
    const TensorPtr m_y = tensorOf({80, 256}, gaussian(count, 1), DType::F16);
    const ScanRequest m_zoomed{
        .baseline = m_x, .target = m_y, .box = {{5, 5}, {70, 190}}, .pooling = Pooling{0, 1, 9, 9}};
    const gpu::CudaOptions m_options{.scheduler = runOnAllCores, .chunkElements = 8192};

private slots:
    void init() { machine() = {}; }
    void cleanup() { QCOMPARE(machine().bytesInUse, 0); }

    void sendsAnUnkeptPairInItsStoredDTypes() {
        const BackendPtr backend = gpu::cudaBackend(m_options);
        machine().bytesUploaded = 0;
        backend->diff(*m_x, *m_y, {}, {});
        QCOMPARE(machine().bytesUploaded / count, 4 + 2);
    }

    void movesOnlyPixelsOfAKeptPairUntilItsLeaseEnds() {
        const BackendPtr backend = gpu::cudaBackend(m_options);
        std::array leases{backend->keep(m_x, {}, {}), backend->keep(reshaped(m_y, {count}), {}, {})};
        machine().bytesUploaded = machine().bytesDownloaded = 0;
        CHECK_TEXT(departure(backend->scan(m_zoomed, {}), plainBackend()->scan(m_zoomed, {}), 0), "");
        QCOMPARE(machine().bytesUploaded, 0);
        QVERIFY(machine().bytesDownloaded < count / 2);
        leases = {};
        QVERIFY(!backend->keeps(*m_x) && !backend->keeps(*m_y));
    }

    void rotatesAViewOnTheDeviceAndOnlyOnce() {
        const BackendPtr backend = gpu::cudaBackend(m_options);
        const auto rows = std::make_shared<Counted>(m_x);
        ScanRequest request = m_zoomed;
        request.baseline = rows;
        request.target = std::make_shared<RotatedRows>(rows, RotationPlan{256, 256, 256}, backend);
        const Lease lease = backend->keep(request.target, {}, {});
        machine().bytesDownloaded = 0;
        backend->scan(request, {});
        machine().launches = 0;
        backend->scan(request, {});
        QCOMPARE(machine().launches, 1);
        QCOMPARE(rows->read, count);
        QVERIFY(machine().bytesDownloaded < count);
    }

    void leavesRoomForOthers() {
        gpu::CudaOptions options = m_options;
        options.residentShare = 1e-4; // 107 KB
        const BackendPtr backend = gpu::cudaBackend(options);
        const Lease lease = backend->keep(m_x, {}, {});
        QVERIFY(lease && !backend->keep(m_y, {}, {}));
        CHECK_TEXT(departure(backend->scan(m_zoomed, {}), plainBackend()->scan(m_zoomed, {}), 0), "");
    }

    void survivesATaskThatIsStolenDuringAnUpload() {
        const BackendPtr backend = gpu::cudaBackend({.scheduler = runAndSteal, .chunkElements = 8192});
        std::vector<std::string> findings;
        const auto look = [&] {
            const std::array leases{backend->keep(m_x, {}, {}), backend->keep(m_y, {}, {})};
            findings.push_back(departure(backend->scan(m_zoomed, {}), plainBackend()->scan(m_zoomed, {}), 0));
        };
        stolenTask = look;
        look();
        QVERIFY(findings == std::vector<std::string>(2));
    }

    void studiesATensorInManyWaysWithOneUpload() {
        const BackendPtr backend = gpu::cudaBackend(m_options);
        for (const Index axis : {-1, 0}) {
            const auto tensor = std::make_shared<Counted>(m_x);
            RotationStudy study = studyRotation("t", tensor, {.axis = axis}, *backend);
            const Index readOnce = tensor->read;
            for (const QuantFormat& format : quantFormats) {
                const RotationOptions options{.axis = axis, .block = 16, .seed = 5, .quant = &format};
                machine().launches = 0;
                study = studyRotation("t", tensor, options, *backend, {}, &study);
                QCOMPARE(machine().launches, options.quantiser(16).value_or(Quantiser()).needsTensorMax() ? 2 : 1);
                CHECK_CLOSE(study.gain().value_or(9) + 1,
                            studyRotation("t", m_x, options, *plainBackend()).gain().value_or(0) + 1, 1e-4);
            }
            collectRotated(study, 0, nullptr, backend);
            QCOMPARE(tensor->read, readOnce);
        }
    }

    void hasTheNextTensorOfARankingUpBeforeItsTurn() {
        const TensorPtr large = storedTensor(bytesInMemory(std::string(4, '\0')), {DType::F32, {4096, 1024}, {0, 0}});
        std::vector<RankedTensor> tensors{{"a", large}, {"bias", tensorOf({1}, {1})}, {"b", large}, {"c", large}};
        const Keeper keeper;
        std::string order;
        studyAll(tensors, {}, keeper, {},
                 [&] { order += std::to_string(keeper.kept) + "/" + std::to_string(keeper.released) + " "; });
        CHECK_TEXT(order, "2/1 3/2 3/3 ");
    }

    void writesALargerRotationWithNoFurtherAllocationAndOneWaitAChunk() {
        constexpr Index chunk = 1 << 19;
        const auto countsFor = [](Index chunks) {
            const TensorPtr tensor = storedTensor(bytesInMemory(bytesOf(*tensorOf({4096}, gaussian(4096, 1)))),
                                                  {DType::F32, {chunks * chunk / 4096, 4096}, {0, 1}});
            const BackendPtr backend = gpu::cudaBackend({.scheduler = runOnAllCores, .chunkElements = chunk});
            machine().allocations = machine().waits = 0;
            machine().bytesUploaded = 0;
            collectRotated(studyRotation("t", tensor, {}, *backend), 0, nullptr, backend);
            return std::array<Index, 3>{machine().allocations, machine().waits - chunks,
                                        static_cast<Index>(machine().bytesUploaded / sizeof(float)) / tensor->count()};
        };
        const auto few = countsFor(4);
        QVERIFY(few[0] <= 6 && few[1] <= 2 && few[2] == 1);
        QVERIFY(countsFor(8) == few);
    }

    void allocatesNothingForAnotherTensorOfARanking() {
        const BackendPtr backend = gpu::cudaBackend(m_options);
        studyRotation("x", m_x, {}, *backend);
        machine().allocations = 0;
        studyRotation("y", m_y, {}, *backend);
        backend->diff(*m_x, *m_y, {.rowLength = 256}, {});
        const long afterOne = machine().allocations;
        studyRotation("x", m_x, {}, *backend);
        backend->diff(*m_y, *m_x, {.rowLength = 256}, {});
        QCOMPARE(machine().allocations, afterOne);
    }

    void theWindowKeepsWhatItShows() {
        constexpr std::size_t bytes = 300 * 512 * sizeof(float);
        const BackendPtr backend = gpu::cudaBackend({.scheduler = runOnAllCores});
        Window window(backend);
        const auto dump = [&](const std::string& name, int seed) {
            return window.folder().write(name, torchFile({{"t", tensorOf({300, 512}, gaussian(300 * 512, seed))}}));
        };
        window.drop({dump("a.pt", 1), dump("b.pt", 2)});
        for (const Qt::Key page : {Qt::Key_1, Qt::Key_2}) {
            window.press(page, Qt::ControlModifier);
            auto& map = window.find<gui::Heatmap>("targetMap");
            machine().bytesUploaded = 0;
            machine().launches = 0;
            window.wheel(map, map.area().center(), 2);
            QVERIFY(machine().launches > 0);
            QVERIFY(machine().bytesUploaded < bytes / 20);
        }
    }
};

const Registered<ResidentsTest> registered;

} // namespace ts::test::residents_test

#include "ResidentsTest.moc"
