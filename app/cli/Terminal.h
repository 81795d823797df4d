#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"

#include <chrono>
#include <mutex>
#include <vector>

namespace ts::cli {

/// Keeps a standard stream that was closed from giving its number to the next file that is opened, which would then
/// receive what is printed. Writing to it still fails.
void holdClosedStreams();

/// Writes to standard output, or throws an Error if that fails.
void print(std::string_view text);
void printWarnings(const std::vector<Problem>& warnings);
void printNote(const std::string& text);
void printError(const Problem& problem);
/// Whether standard output is a terminal that wants colour.
bool wantsColour();

/// A line of progress on standard error, shown only on a terminal and only once the work has taken a while.
class ProgressLine {
public:
    explicit ProgressLine(std::string label);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    const Control& control() const { return m_control; }

private:
    void show(double fraction);

    std::string m_label;
    Control m_control;
    std::mutex m_mutex;
    std::chrono::steady_clock::time_point m_nextUpdate;
    bool m_shown = false;
};

} // namespace ts::cli
