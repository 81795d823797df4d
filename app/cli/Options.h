#pragma once

// Each command's options, with their help and checks. Parsing fills in the structs, which must outlive the command.

#include "app/cli/Commands.h"

namespace CLI {
class App;
}

namespace ts::cli {

void describeThreads(CLI::App& command, CommonArguments& common);
/// --dtype, --shape, --device and --threads.
void describeInput(CLI::App& command, CommonArguments& common);

void describe(CLI::App& command, InspectArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, CompareArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, MergeArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, ExportArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, RotateArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, AccuracyArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, LogArguments& arguments, CommonArguments& common);
void describe(CLI::App& command, TraceArguments& arguments, CommonArguments& common);

} // namespace ts::cli
