#pragma once

#include "core/base/Error.h"

#include <QTest>

#include <cmath>
#include <string>

namespace ts::test {

inline bool isNear(long double actual, long double expected, double tolerance) {
    return actual == expected || std::abs(actual - expected) <= tolerance * std::abs(expected);
}

/// Equal, or both NaN.
inline bool isSame(double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
}

/// The text of the Error that `work` throws; empty if it throws none.
template <class Work> std::string errorOf(Work work) {
    try {
        work();
    } catch (const Error& error) {
        return error.problem().text();
    }
    return {};
}

inline QString asText(const QString& text) {
    return text;
}
inline QString asText(const std::string& text) {
    return QString::fromStdString(text);
}
inline QString asText(const char* text) {
    return text;
}

} // namespace ts::test

/// Passes if `actual` is within `tolerance`, relative, of `expected`.
#define CHECK_CLOSE(actual, expected, tolerance)                                                                       \
    QVERIFY2(ts::test::isNear(actual, expected, tolerance),                                                            \
             qPrintable(QString::asprintf("%.17Lg, expected %.17Lg", static_cast<long double>(actual),                 \
                                          static_cast<long double>(expected))))

#define CHECK_CONTAINS(text, part)                                                                                     \
    QVERIFY2(ts::test::asText(text).contains(ts::test::asText(part)), qPrintable(ts::test::asText(text)))

#define CHECK_TEXT(actual, expected) QCOMPARE(ts::test::asText(actual), ts::test::asText(expected))
