#include "app/cli/Terminal.h"

#include "core/text/Unicode.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace ts::cli {

using namespace std::chrono_literals;

void holdClosedStreams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(stream, F_GETFD) < 0)
            ::open("/dev/null", O_RDONLY); // it gets the lowest free number
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw Error({.file = "standard output", .cause = "cannot write: " + systemCause(errno)});
}

void printWarnings(const std::vector<Problem>& warnings) {
    for (const Problem& warning : warnings)
        std::fprintf(stderr, "tensorscope: warning: %s\n", printable(warning.text()).c_str());
}

void printNote(const std::string& text) {
    std::fprintf(stderr, "tensorscope: note: %s\n", printable(text).c_str());
}

void printError(const Problem& problem) {
    std::fprintf(stderr, "tensorscope: error: %s\n", printable(problem.text()).c_str());
}

bool wantsColour() {
    return ::isatty(STDOUT_FILENO) != 0 && !std::getenv("NO_COLOR");
}

ProgressLine::ProgressLine(std::string label)
    : m_label(std::move(label)), m_nextUpdate(std::chrono::steady_clock::now() + 300ms) {
    if (::isatty(STDERR_FILENO) != 0)
        m_control.onProgress = [this](double fraction) { show(fraction); };
}

ProgressLine::~ProgressLine() {
    if (m_shown)
        std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::show(double fraction) {
    const std::lock_guard lock(m_mutex);
    const auto now = std::chrono::steady_clock::now();
    if (now < m_nextUpdate)
        return;
    m_nextUpdate = now + 100ms;
    m_shown = true;
    std::fprintf(stderr, "\r%s %d%%\x1b[K", m_label.c_str(), static_cast<int>(fraction * 100));
}

} // namespace ts::cli
