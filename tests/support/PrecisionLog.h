#pragma once

#include <QString>

#include <string>

namespace ts::test {

/// A line of Paddle's tensor checker.
struct Logged {
    std::string op;
    std::string tensor;
    double max = 1;
    double min = -1;
    const char* dtype = "fp32";
    long long numel = 100;
    int zeros = 0;
    int infs = 0;
    int nans = 0;

    std::string line() const {
        const QString counts = infs + nans > 0 ? QString::asprintf("num_nan=%d, num_inf=%d, ", nans, infs) : "";
        return QString::asprintf("[PRECISION] %sin [device=gpu:0, op=%s, tensor=%s, dtype=%s], numel=%lld, "
                                 "%snum_zero=%d, max=%e, min=%e, mean=%e\n",
                                 counts.isEmpty() ? "" : "[ERROR] ", op.c_str(), tensor.c_str(), dtype, numel,
                                 qPrintable(counts), zeros, max, min, (max + min) / 2)
            .toStdString();
    }
};

inline std::string logOf(std::initializer_list<Logged> records) {
    std::string text;
    for (const Logged& record : records)
        text += record.line();
    return text;
}

} // namespace ts::test
