// libFuzzer's entry points. `--target=NAME` chooses the parser; libFuzzer passes over options with two dashes.
#include "core/cpu/Parallel.h"
#include "tests/fuzz/targets/Mutation.h"
#include "tests/fuzz/targets/Targets.h"

#include <QApplication>

#include <iostream>
#include <span>

namespace {

ts::fuzz::Target chosen = nullptr;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Fontconfig keeps offsets in the place of pointers, so its patterns look lost. libhdf5 loses a few KiB when it fails
/// to open a damaged dataset, and returns no handle by which they could be freed.
const char* __lsan_default_suppressions() { // NOLINT(*-reserved-identifier,cert-dcl*)
    return "leak:libfontconfig.so\nleak:libhdf5\n";
}

int LLVMFuzzerInitialize(int* argc, char*** argv) {
    for (const std::string_view argument : std::span(*argv, *argc))
        for (const auto& [name, target] : ts::fuzz::targets())
            chosen = argument == "--target=" + std::string(name) ? target : chosen;
    if (!chosen) {
        for (const auto& [name, target] : ts::fuzz::targets())
            std::cout << name << std::endl; // NOLINT(performance-avoid-endl): nothing is flushed at this exit
        std::_Exit(0);
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    static int count = 1;
    static const auto* const application = new QApplication(count, *argv);
    ts::setThreadCount(1);
    return application ? 0 : 1;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    ts::fuzz::accepts(chosen, {reinterpret_cast<const char*>(data), size});
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    // The window takes few inputs a second, so none should be spent on broken JSON.
    const bool isSlow = chosen == ts::fuzz::showWorkspace || chosen == ts::fuzz::showResult;
    if (seed % 4 >= (isSlow ? 3 : 1))
        return LLVMFuzzerMutate(data, size, room);
    auto* const text = reinterpret_cast<char*>(data);
    return ts::fuzz::withExtremeNumber({text, size}, seed).copy(text, room);
}
}
// NOLINTEND(readability-identifier-naming)
