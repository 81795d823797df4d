#include "core/base/Text.h"
#include "core/sources/Opening.h"
#include "core/watch/WatchOutput.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/WatchText.h"

#include <filesystem>
#include <fstream>
#include <random>

namespace ts::test::watch_test {

using namespace watch_text;
using Curve = std::function<double(double)>;

class WatchTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    std::string write(const std::string& text, int rank = 0) {
        return m_folder.write("w/watch-rank" + std::to_string(rank) + ".jsonl", text);
    }
    watch::RecordPtr read() { return watch::Reader(m_folder.path("w")).update(); }
    watch::RecordPtr read(const std::string& text) {
        write(text);
        return read();
    }
    static std::string growingIn(const watch::Record& record) {
        std::vector<std::string> names;
        names.reserve(record.growing.size());
        for (const watch::Growth& growth : record.growing)
            names.push_back(record.tensors[growth.tensor].name);
        return join(names, " ");
    }

private slots:
    void init() { std::filesystem::remove_all(m_folder.path("w")); }

    void readsTheFirstVersion() {
        const OpenSource source = readSource({TENSORSCOPE_STORED "/watch-1"}, {});
        QVERIFY(source.kind == SourceKind::Watch && source.problems.empty() && !source.dump && !source.runs);
        const watch::Record& record = *source.watched;
        QVERIFY(record.steps == 6 && record.skipped == std::vector<Index>{4} && record.hasEnded);
        CHECK_TEXT(record.finding->place(), "step 4, up, forward pass, aten.addmm.default");
        CHECK_TEXT(record.tensors[*record.offender()].name, "up");
        QVERIFY(!openDump(*record.finding->dump)->entries.empty());
    }

    void readsOnAtAnyByte() {
        const std::string whole = climb(0, 12) + ending();
        const std::string path = write("");
        watch::Reader reader(m_folder.path("w"));
        for (std::size_t at = 0; at < whole.size(); at += 7) {
            QVERIFY(!reader.update()->hasEnded);
            std::ofstream(path, std::ios::app) << whole.substr(at, 7);
        }
        const watch::RecordPtr record = reader.update();
        CHECK_TEXT(watch::watchJson(*record), watch::watchJson(*read()));
        QVERIFY(record->steps == 12 && record->hasEnded && reader.update() == record);
    }

    void startsAfreshWhenAnotherRunTakesTheFolder() {
        write(climb(0, 12));
        write(climb(0, 20), 1);
        watch::Reader reader(m_folder.path("w"));
        QCOMPARE(reader.update()->steps, 20);
        std::filesystem::remove(m_folder.path("w/watch-rank1.jsonl"));
        QCOMPARE(reader.update()->steps, 12);
        write(header() + tensor("x") + steps(0, 99, [](int) { return std::vector{1.0}; }));
        QVERIFY(reader.update()->steps == 99 && reader.update()->tensors.size() == 1);
    }

    void joinsRanksByName() {
        write(header() + tensor("a") + tensor("b") + step(0, {1, 9}) + step(1, {1, 1}) + finding(1, "a", "backward") +
              ending());
        write(header(1) + tensor("b") + tensor("c") + step(0, {2, 3}) + step(1, {5, infinity}) + finding(1, "c"), 1);
        const watch::RecordPtr record = read();
        QVERIFY(record->steps == 2 && record->tensors.size() == 3 && record->spans.size() == 2 && !record->hasEnded);
        const std::size_t b = std::ranges::find(record->tensors, "b", &watch::Watched::name) - record->tensors.begin();
        QVERIFY(record->spans[0].peakOf(b).finite == 9 && record->spans[1].peakOf(b).finite == 5);
        QVERIFY(record->finding->name == "c" && record->finding->rank == 1);
    }

    void poolsALongRunAndLosesNoSpike() {
        const auto valuesOf = [](int at) { return std::vector{at == 1234 ? 500.0 : 1, at == 9000 ? infinity : 1}; };
        const watch::RecordPtr record = read(header() + tensor("a") + tensor("b") + steps(0, 9001, valuesOf) +
                                             finding(9000, "b") + steps(9001, 30'000, valuesOf));
        QVERIFY(record->steps == 30'000 && record->spans.size() < 3100);
        const watch::Span& spike = record->spans[record->spanAt(1234)];
        QVERIFY(spike.first < spike.last && spike.peakOf(0).finite == 500 && record->tensors[0].largestStep == 1234);
        for (const Index at : {8600, 9000, 9050, 29'500, 29'999})
            QVERIFY(record->spans[record->spanAt(at)].first == at && record->spans[record->spanAt(at)].last == at);
        for (std::size_t at = 0; at < record->spans.size(); ++at)
            QCOMPARE(record->endOf(at), record->spans[at].last + 1);
    }

    void countsTheStepsThatWereNotWatched() {
        const auto valuesOf = [](int at) {
            return at % 10 == 0 ? std::vector{std::pow(1.1, at)} : std::vector<double>();
        };
        Json unfinished = Json::parse(step(106, {}), {});
        unfinished.set("unfinished", true);
        const watch::RecordPtr record =
            read(header(0, 10) + tensor("a") + steps(0, 105, valuesOf) + step(105, {}, 2, true) + lineOf(unfinished));
        QVERIFY(record->steps == 106 && record->skipped == std::vector<Index>{105} && record->growing.size() == 1);
        QCOMPARE(record->growing.front().toStep, 100);
    }

    void passesOverWhatItDoesNotKnow() {
        const std::string novel =
            lineOf(Json::object({{"type", "tensor"}, {"kind", "moment"}})) + lineOf(Json::object({{"type", "loss"}}));
        const watch::RecordPtr record = read(header() + novel + tensor("a", "f4") + step(0, {7, 3}));
        QVERIFY(record->tensors.size() == 1 && record->tensors[0].last == 3 && !record->tensors[0].limit);
    }

    void refusesDamage_data() {
        QTest::addColumn<std::string>("text");
        QTest::addColumn<QString>("error");
        const std::string start = header() + tensor("a");
        QTest::newRow("no header") << tensor("a") << "line 1: it is not the start of a watch";
        QTest::newRow("newer") << lineOf(Json::object({{"type", "watch"}, {"version", 2}})) << "a newer Tensorscope";
        QTest::newRow("two runs") << start + start << "line 3: a second run";
        QTest::newRow("cut line") << start + step(0, {1}).substr(0, 20) + step(1, {1}) << "line 3: ";
        QTest::newRow("lost column") << start + step(0, {1, 2}) << "line 3: 'max_abs' has 8 bytes for 1 tensor";
        QTest::newRow("backwards") << start + step(1, {1}) + step(0, {1}) << "step 0 follows step 1";
        QTest::newRow("negative") << start + step(-1, {1}) << "'step'";
        QTest::newRow("dump elsewhere") << start + finding(0, "a", "forward", "../x") << "'dump'";
    }
    void refusesDamage() {
        QFETCH(std::string, text);
        QFETCH(QString, error);
        CHECK_CONTAINS(errorOf([&] { read(text); }), error);
    }

    void doesNotVouchForARunWithAnUnexplainedNan() {
        const Cell verdict = watch::verdictOf(*read(header() + tensor("a") + step(0, {1}) + step(1, {std::nan("")})));
        QVERIFY(verdict.tone == Tone::Doubtful);
        CHECK_CONTAINS(exactText(verdict), "a is not finite in step 1");
        const watch::RecordPtr skips =
            read(header() + tensor("a.grad") + step(0, {infinity}, 1, true) + step(1, {infinity}, 0.5, true));
        QVERIFY(skips->tensors[0].firstNonFiniteStep == 1);
    }

    void tellsAClimbFromASoundRun_data() {
        QTest::addColumn<Curve>("curve");
        QTest::addColumn<double>("noiseInBits");
        QTest::addColumn<bool>("grows");
        QTest::newRow("noisy") << Curve([](double) { return 1000; }) << 1.0 << false;
        QTest::newRow("near the limit") << Curve([](double) { return 30'000; }) << 0.15 << false;
        QTest::newRow("mask") << Curve([](double) { return 65'504; }) << 0.0 << false;
        QTest::newRow("warm-up") << Curve([](double t) { return 1 + 3000 * std::pow(std::min(2 * t, 1.0), 2); }) << 0.1
                                 << false;
        QTest::newRow("in a warm-up") << Curve([](double t) { return 1 + 200 * t * t; }) << 0.1 << false;
        QTest::newRow("steep start") << Curve([](double t) { return 0.01 * std::pow(5000, t); }) << 0.1 << false;
        QTest::newRow("jump") << Curve([](double t) { return t < 0.8 ? 10 : 5000; }) << 0.1 << false;
        QTest::newRow("last spike") << Curve([](double t) { return t < 1 ? 100 : 30'000; }) << 0.2 << false;
        QTest::newRow("recovered") << Curve([](double t) { return t < 0.8 ? 10 * std::pow(1e4, t) : 10; }) << 0.1
                                   << false;
        QTest::newRow("exponential") << Curve([](double t) { return 50 * std::pow(200, t); }) << 0.2 << true;
        QTest::newRow("linear") << Curve([](double t) { return 100 + 45'000 * t; }) << 0.05 << true;
        QTest::newRow("late") << Curve([](double t) { return 50 * std::pow(400, std::max(5 * t - 4, 0.0)); }) << 0.2
                              << true;
        QTest::newRow("creeping") << Curve([](double t) { return 25'000 + 30'000 * t; }) << 0.02 << true;
    }
    void tellsAClimbFromASoundRun() {
        QFETCH(Curve, curve);
        QFETCH(double, noiseInBits);
        QFETCH(bool, grows);
        constexpr std::size_t count = 20;
        std::seed_seq seed{1};
        std::mt19937 chance(seed);
        std::normal_distribution<double> normal;
        for (const int length : {24, 300, 4000}) {
            std::string text = header();
            for (std::size_t at = 0; at < count; ++at)
                text += tensor(std::to_string(at));
            text += steps(0, length, [&](int at) {
                std::vector<double> values(count);
                for (double& value : values)
                    value = curve(at / (length - 1.0)) * std::exp2(noiseInBits * normal(chance));
                return values;
            });
            QCOMPARE(read(text)->growing.size(), grows ? count : 0);
        }
    }

    void dividesTheLossScaleOut() {
        std::string text = header() + tensor("steady.grad") + tensor("far") + tensor("rising.grad") + tensor("near");
        for (int at = 0; at < 14; ++at) {
            const double power = std::exp2(at);
            text += step(at, {4 * power, power, power * power / 4, 4 * power}, power);
        }
        const watch::RecordPtr record = read(text);
        CHECK_TEXT(growingIn(*record), "near far rising.grad");
        QCOMPARE(record->growing.back().to, 2048.0);
    }

    void keepsWarningWhileTheScalerSkips() {
        const std::array climbed{50.0, 36.0, 76.0, 849.0, 8376.0, 20'240.0, 42'944.0};
        std::string text = header() + tensor("a");
        for (int at = 0; at < 30; ++at) {
            text += step(at, {climbed[std::min(at, 6)]}, 256, at >= 6);
            const watch::RecordPtr record = read(text);
            QVERIFY2(at < 4 || (record->growing.size() == 1 && record->growing.front().toStep == at),
                     qPrintable(QString::number(at)));
        }
    }

    void warnsOfAnExplosionInAWideDtype() {
        const auto valuesOf = [](int at) { return std::vector{std::pow(4, at), std::pow(1.4, at)}; };
        CHECK_TEXT(growingIn(*read(header() + tensor("a", "bf16") + tensor("b", "f32") + steps(0, 20, valuesOf))), "a");
    }

    void keepsTheClimbThatLedToTheFinding() {
        const watch::RecordPtr record = read(climb(0, 900));
        QVERIFY(growingIn(*record) == "up" && record->growing.front().toStep == 69);
        QVERIFY(record->isRoutineOverflow(10, 3) && !record->isRoutineOverflow(70, 3));
        QVERIFY(!record->finding->dump);
        CHECK_CONTAINS(record->warnings.at(0).text(), "the kept tensors are no longer there");
    }
};

const Registered<WatchTest> registered;

} // namespace ts::test::watch_test

#include "WatchTest.moc"
