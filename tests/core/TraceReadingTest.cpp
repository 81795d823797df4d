#include "core/traces/TraceFile.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/RawTraces.h"
#include "tests/support/Registered.h"
#include "tests/support/TraceText.h"

#include <rapidcheck.h>

namespace ts::test::trace_reading_test {

using namespace ts::traces;

namespace {

TraceFile readText(const std::string& text, std::size_t pieceSize = 1 << 16) {
    return readTraceFile(bytesInMemory(text, "t.json"), {}, pieceSize);
}

std::string namesOf(const TraceFile& file) {
    std::string names;
    for (const Slice& slice : file.trace->slices)
        names += file.trace->names[slice.name] + "|";
    return names;
}

std::string warningsOf(const TraceFile& file) {
    std::string text;
    for (const Problem& warning : file.warnings)
        text += warning.text() + "\n";
    return text;
}

std::optional<Nanos> nanos(std::string_view text) {
    return Token{text, Token::Type::Number}.nanos();
}

} // namespace

class TraceReadingTest : public QObject {
    Q_OBJECT

private slots:
    void convertsTimesDigitByDigit() {
        QCOMPARE(nanos("1712195495519689.011"), 1712195495519689011);
        QCOMPARE(nanos("1.712195495519689011E+15"), 1712195495519689011);
        QVERIFY(nanos("0.0005") == 1 && nanos("-0.0005") == -1 && nanos("0.00049") == 0 && nanos("5e-4") == 1);
        QVERIFY(nanos("2e-2") == 20 && nanos("7") == 7000 && nanos("0e999999999") == 0 && nanos("9e-999999999") == 0);
        QVERIFY(!nanos("1e16") && !nanos("1e999999999") && !nanos("") && !nanos("1.2.3") && !nanos("-"));
    }

    void mendsWhatProfilersWrite() {
        const TraceFile file = readText(mendableTrace);
        CHECK_TEXT(namesOf(file), mendedNames);
        CHECK_TEXT(warningsOf(file), "t.json: byte 23: repaired 11 faults in the JSON, the first here\n");
    }

    void losesOnlyTheDamagedEvents() {
        const TraceFile file = readText(damagedTrace);
        CHECK_TEXT(namesOf(file), "a|b|");
        CHECK_CONTAINS(warningsOf(file), "byte 52: skipped 2 damaged events");
        CHECK_CONTAINS(warningsOf(file), "dropped 2 events");
        QVERIFY(file.rank == 3 && file.warnings.size() == 2);
    }

    void keepsEveryWholeEventBeforeACut() {
        const std::string text = traceText(modelEvents(5));
        for (std::size_t size = text.find('[') + 1; size < text.size(); ++size) {
            const TraceFile file = readText(text.substr(0, size), 64);
            QCOMPARE(file.trace->events, asText(text.substr(0, std::min(size, text.size() - 2))).count("}}"));
            CHECK_CONTAINS(warningsOf(file), "byte " + std::to_string(size) + ": the trace is truncated");
        }
    }

    void letsABareArrayStopAfterAnyEvent() {
        for (const char* end : {"", ",", ",\n", "]"})
            CHECK_TEXT(warningsOf(readText("[" + traceSlice("cpu_op", "a", 0, 1) + end)), "");
    }

    void readsTheSameInPiecesOfAnySize() {
        std::vector<std::string> events = modelEvents(5);
        // These look like boundaries between events.
        events.insert(events.begin() + 9, 20,
                      traceSlice("cpu_op", "a", 1, 2, R"("x": [{"y": 1}, {"ph": "X", "ts": 0}, {"z": 2}])"));
        const std::string sound = traceText(events, R"(, "more": [{"a": 1}, {"ph": "X", "ts": 0}])");
        QCOMPARE(readText(sound, 16).trace->events, std::ssize(events));
        QVERIFY(rc::check([&] {
            std::string text = sound;
            for (int fault = *rc::gen::inRange(0, 6); fault > 0; --fault)
                text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(200, text.size()))] =
                    *rc::gen::elementOf(std::string("{}[]\",:\\ x"));
            const TraceFile whole = readText(text);
            const TraceFile inPieces = readText(text, *rc::gen::inRange<std::size_t>(8, 400));
            RC_ASSERT(namesOf(whole) + warningsOf(whole) == namesOf(inPieces) + warningsOf(inPieces));
        }));
    }

    void readsAnEventLargerThanItsWindow() {
        const std::string name(100'000, 'n');
        CHECK_TEXT(namesOf(readText(traceText({traceSlice("", "a", 0, 1), traceSlice("", name, 0, 1)}), 64)),
                   "a|" + name + "|");
    }

    void readsGzipMembersAndChecksThem() {
        const std::string text = traceText(modelEvents(5));
        const std::string packed = gzipped(text.substr(0, 999)) + gzipped("") + gzipped(text.substr(999));
        CHECK_TEXT(namesOf(readText(packed, 64)) + warningsOf(readText(packed + std::string(9, '\0'))),
                   namesOf(readText(text)));
        const TraceFile cut = readText(packed.substr(0, packed.size() - 60));
        QVERIFY(cut.trace->events > 9 && namesOf(readText(text)).starts_with(namesOf(cut)));
        CHECK_CONTAINS(warningsOf(cut), "truncated");
        std::string wrong = packed;
        wrong[wrong.size() - 6] ^= 1;
        CHECK_CONTAINS(warningsOf(readText(wrong)), "checksum");
    }

    void refusesOtherFiles() {
        for (const std::string& text :
             std::vector<std::string>{"", "{}", "[1, 2]", "[{}]", "[INFO] step 1", "\x1F\x8B", "hello",
                                      std::string(100'000, '['), R"({"traceEvents": 3})"})
            CHECK_CONTAINS(errorOf([&] { readText(text); }), "not a trace");
        CHECK_CONTAINS(warningsOf(readText("[]")), "no events");
    }

    void joinsBeginsAndEnds() {
        const TraceFile file =
            readText(R"([{"ph": "E", "ts": 9, "tid": "1", "args": {"step_num": "4"}}, {"ph": "E", "ts": 1, "tid": 1},
            {"ph": "B", "name": "closed", "ts": 3, "tid": 1}, {"ph": "B", "name": "open", "ts": 2, "tid": 1},
            {"ph": "X", "ts": 10, "dur": 5, "tid": 2}, {"ph": "i", "ts": 99}])");
        QVERIFY(file.trace->slices[0].duration == 6000 && file.trace->slices[1].duration == 13'000);
        QCOMPARE(file.trace->steps.at(0).number, 4);
        QCOMPARE(asText(warningsOf(file)).count("1 unmatched"), 2);
    }

    void stopsWhenCancelled() {
        std::stop_source stop;
        const Control control{stop.get_token(), [&](double) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, readTraceFile(bytesInMemory(traceText(modelEvents(5))), control, 16));
    }
};

const Registered<TraceReadingTest> registered;

} // namespace ts::test::trace_reading_test

#include "TraceReadingTest.moc"
