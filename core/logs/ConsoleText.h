#pragma once

// What a terminal and Python put around the words and numbers of a line.

#include <optional>
#include <string>

namespace ts::logs {

/// Less its ANSI sequences and backspaces.
std::string withoutEscapes(std::string_view line);
/// Less its quotes, and with each printed tensor or array as its bare value.
std::string unwrapped(std::string_view line);
/// Whether NaN stands anywhere as a value would, and not as a word in a sentence or a name.
bool showsNan(std::string_view line);

/// `Epoch 2:  40%|████      | 4/10 [00:01<00:02, 3.1it/s, loss=2.5]`
struct ProgressBar {
    std::string_view description;
    std::optional<double> count;
    double total = 0;
    /// What follows the rate.
    std::string_view postfix;
    bool isClosed = false;
    /// Other output that went on in the same line.
    std::string_view rest;
};
/// The first of tqdm's bars.
std::optional<ProgressBar> progressBarIn(std::string_view line);

} // namespace ts::logs
