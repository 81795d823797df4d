#pragma once

#include <cmath>
#include <functional>
#include <string>

namespace ts::test {

/// JSON Lines for the steps from `first` to before `end`, a second apart, with a loss and a constant learning rate.
inline std::string trainingLog(int first, int end, const std::function<double(int step)>& loss) {
    std::string text;
    for (int step = first; step < end; ++step)
        text += R"({"step": )" + std::to_string(step) + R"(, "timestamp": )" + std::to_string(1000 + step) +
                R"(, "loss": )" + (std::isnan(loss(step)) ? "NaN" : std::to_string(loss(step))) + ", \"lr\": 0.1}\n";
    return text;
}

/// Two epochs of an OpenPifPaf run, with two fields.
inline std::string openPifPafLog(int batches) {
    std::string text = R"({"type": "config", "field_names": ["cif.c", "caf.c"]})"
                       "\nsome other output\n";
    for (int epoch = 0; epoch < 2; ++epoch) {
        const std::string shared = R"(, "asctime": "2024-01-01 00:0)" + std::to_string(epoch * 3) +
                                   R"(:00,500", "time": 2, "head_losses": [1.5, null], "loss": )";
        for (int batch = 0; batch < batches; ++batch)
            text += R"({"type": "train", "epoch": )" + std::to_string(epoch) + R"(, "batch": )" +
                    std::to_string(batch) + R"(, "n_batches": )" + std::to_string(batches) +
                    R"(, "lr": 0.01, "data_time": 0.5)" + shared + std::to_string(3 + batch % 2) + "}\n";
        for (const std::string type : {"train-epoch", "val-epoch"})
            text.append(R"({"type": ")")
                .append(type)
                .append(R"(", "epoch": )")
                .append(std::to_string(epoch + 1))
                .append(shared)
                .append("3}\n");
    }
    return text;
}

} // namespace ts::test
