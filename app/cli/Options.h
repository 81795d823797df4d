#pragma once

// Each command's arguments, with their help and checks. The options of the analyses come from their rows.
#include "app/cli/Commands.h"
#include "app/cli/Settings.h"

namespace ts::cli {

/// Describes commands. Parsing fills in what it refers to, which must outlive them.
struct Describer {
    Arguments& arguments;
    CommonArguments& common;
    Settings& settings;

    void inspect(CLI::App& command) const;
    void compare(CLI::App& command) const;
    void rotate(CLI::App& command) const;
    void accuracy(CLI::App& command) const;
    void log(CLI::App& command) const;
    void trace(CLI::App& command) const;
    void watch(CLI::App& command) const;
    void report(CLI::App& command) const;
    void merge(CLI::App& command) const;
    void exporting(CLI::App& command) const;
    void captureScript(CLI::App& command) const;
    void devices(CLI::App& command) const;
    void example(CLI::App& command) const;

    /// --dtype, --shape, --device and --threads.
    void input(CLI::App& command) const;

private:
    void json(CLI::App& command) const;
    void output(CLI::App& command) const;
    void threads(CLI::App& command) const;
    void device(CLI::App& command) const;
    void step(CLI::App& command) const;
    void saving(CLI::App& command) const;
};

} // namespace ts::cli
