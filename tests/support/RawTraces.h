#pragma once

// Traces as text. They stand apart from the tests, as moc cannot read such raw strings.
namespace ts::test {

inline constexpr const char* mendableTrace = R"json({"traceName": "D:\data\", "traceEvents": [
{"ph": "X", "name": "D:\data\new", "pid": 1, "ts": 1, "args": {"a": inf, "b": N/A, "c": , "d": [1,],}},
{"ph": "X", "name": "load "train" split", "pid": 1, "ts": 2},
{"ph": "X", "name": "5" tall", "pid": 1, "ts": 3},
{"ph": "X", "name": "\u00e9\ud83d\ude00\"\\\ud800", "pid": 1, "ts": 4},
{"ph": "X", "name": ")json"
                                             "\xFF\t"
                                             R"json(", "pid": 1, "ts": 5},
]})json";
inline constexpr const char* mendedNames = "D:\\data\\new|load \"train\" split|5\" tall|é😀\"\\�|�\t|";

inline constexpr const char* damagedTrace = R"json({"traceEvents": [{"ph": "X", "name": "a", "ts": 1},
{"ph": "M", tid": 0, "args": {"name": "no event"}}, {"name": "b", "ph": "X", "ts": 2}, {"ph": "X", "name": "no time"},
{"ph": "X", "ts": 3, "dur": -1}, {"ph": "X", "ts": ?}], "distributedInfo": {"rank": 3}})json";

inline constexpr const char* xlaTrace =
    R"([{"ph": "X", "pid": 1, "tid": 1, "ts": 5, "dur": 2, "name": "fusion", "args": {"correlation_id": "3"}},
            {"ph": "X", "pid": 1, "tid": 2, "ts": 5, "dur": 2, "name": "fusion"},
            {"ph": "X", "pid": 7, "ts": 1, "dur": 1, "name": "launch", "args": {"correlation_id": "3"}},
            {"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": "Stream #1"}},
            {"ph": "M", "pid": 1, "tid": 2, "name": "thread_name", "args": {"name": "XLA Ops"}},
            {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/device:GPU:0"}}])";

inline constexpr const char* samplesTrace =
    R"([{"ph": "i", "name": "[memory]", "ts": 3, "args": {"Device Type": 1, "Device Id": 2, "Bytes": -5}},
            {"ph": "i", "name": "[memory]", "ts": 2, "args": {"Device Type": 1, "Device Id": 2, "Bytes": 8}},
            {"ph": "C", "name": "queue", "ts": 9, "args": {"ready": 1, "note": "x"}}, {"ph": "C", "name": "queue", "ts": 1, "args": {"ready": 6}}])";

} // namespace ts::test
