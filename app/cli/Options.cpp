#include "app/cli/Options.h"

#include "core/base/Text.h"

#include <CLI/CLI.hpp>

namespace ts::cli {
namespace {

CLI::Validator atLeastZero() {
    const auto check = [](const std::string& text) -> std::string {
        return parseNumber<double>(text).value_or(-1) >= 0 ? "" : "'" + text + "' is not a number from 0 up";
    };
    return {check, ""};
}

template <class Place> CLI::Option* addPath(CLI::App& command, const char* name, Place& place, const char* help) {
    return command.add_option(name, place, help)->required()->type_name("");
}

} // namespace

void Describer::json(CLI::App& command) const {
    command.add_flag("--json", common.json, "Print one JSON object");
}

void Describer::output(CLI::App& command) const {
    command.add_flag("--json", common.json, "Print one JSON object in place of the table");
    command.add_option("--xlsx", common.xlsx, "Write the table as a workbook")->type_name("FILE");
    command.add_option("--csv", common.csv, "Write the table as CSV")->type_name("FILE");
}

void Describer::threads(CLI::App& command) const {
    command.add_option("--threads", common.threads, "Use at most N threads")->check(atLeastZero())->type_name("N");
}

void Describer::device(CLI::App& command) const {
    command.add_option("--device", common.device, "Where the arithmetic runs")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
        ->type_name("");
    threads(command);
}

void Describer::input(CLI::App& command) const {
    command.add_option("--dtype", common.dtype, "The dtype of raw files, such as f32 or bf16")->type_name("DTYPE");
    command.add_option("--shape", common.shape, "The shape of raw files; one extent may be -1")->type_name("D,D,...");
    device(command);
}

void Describer::saving(CLI::App& command) const {
    const auto keepBudget = [&budget = arguments.budgetMib](const std::string& text) { // CLI11 would read 010 as octal
        const std::optional<std::uint32_t> number = parseNumber<std::uint32_t>(text);
        budget = number ? *number : throw CLI::ValidationError("--save-budget", "'" + text + "' is not a whole number");
    };
    command
        .add_option_function<std::string>("--save-budget", keepBudget,
                                          "The most that the saved heatmaps may take (default 64)")
        ->type_name("MIB");
    command
        .add_option("--save", arguments.save,
                    "Save the result, to open without the dumps; with --shard, the folder of parts")
        ->type_name("FILE.h5");
}

void Describer::step(CLI::App& command) const {
    const auto keep = [&step = arguments.step](const std::string& text) {
        step = parseNumber<std::int32_t>(text);
        if (!step)
            throw CLI::ValidationError("--step", "'" + text + "' is not a whole number");
    };
    command.add_option_function<std::string>("--step", keep, "Keep only this forward pass, counted from 0")
        ->type_name("N");
}

void Describer::inspect(CLI::App& command) const {
    addPath(command, "PATH", arguments.first, "A file or a folder");
    command.add_option("--tensor", arguments.tensor, "List this tensor alone")->type_name("NAME");
    command.add_option("--values", arguments.values, "Add each tensor's first N values")
        ->check(atLeastZero())
        ->type_name("N");
    step(command);
    settings.describe(command, "compare", {"dequantise"});
    output(command);
    input(command);
}

void Describer::compare(CLI::App& command) const {
    addPath(command, "BASELINE", arguments.first, "The dump that is trusted");
    addPath(command, "TARGET", arguments.second, "The dump under test");
    settings.describe(command, "compare");
    step(command);
    command.add_option("--save-map", arguments.saveMap, "Write the pairs and views that were found, for --map")
        ->type_name("FILE");
    output(command);
    command.add_option("--png", common.png, "Draw a figure for each pair into a folder, or all into one .svg or .pdf")
        ->type_name("PATH");
    saving(command);
    command.add_option("--shard", arguments.shard, "Do only share I of N, from 0; auto asks Slurm or Open MPI")
        ->type_name("I/N")
        ->needs("--save")
        ->excludes("--xlsx", "--csv", "--png", "--save-map");
    input(command);
}

void Describer::rotate(CLI::App& command) const {
    addPath(command, "PATH", arguments.first, "A dump");
    settings.describe(command, "rotate");
    settings.describe(command, "compare", {"dequantise"});
    command.add_option("--out", arguments.out, "Write the result")->type_name("FILE.npy");
    output(command);
    command.add_option("--png", common.png, "Draw the tensor before and after, as PNG, .svg or .pdf")
        ->type_name("FILE");
    input(command);
    command.get_option("--all")->excludes("--tensor", "--out", "--values", "--png");
}

void Describer::accuracy(CLI::App& command) const {
    addPath(command, "FP32", arguments.first, "Paddle's precision log or folder of logs, or a dump");
    addPath(command, "FP16", arguments.second, "The mixed-precision run; without it, see what would not fit")
        ->required(false);
    settings.describe(command, "accuracy");
    step(command);
    settings.describe(command, "compare", {"dequantise"});
    output(command);
    command
        .add_option("--png", common.png,
                    "Draw each tensor's magnitudes against the format's range, as PNG, .svg or .pdf")
        ->type_name("FILE");
    input(command);
}

void Describer::log(CLI::App& command) const {
    addPath(command, "PATH", arguments.paths, "A log, several joined by commas, or a folder");
    settings.describe(command, "log");
    output(command);
    command.add_flag("--follow", arguments.follows, "Print new points and events until Ctrl-C")->excludes("--json");
    command.add_option("--png", common.png, "Draw each figure as PATH/NAME.png, or all into one .svg or .pdf")
        ->type_name("PATH");
    command.add_option("-o", common.picturePrefix, "Draw each figure as PREFIXNAME.png")->type_name("PREFIX");
    device(command);
}

void Describer::trace(CLI::App& command) const {
    addPath(command, "PATH", arguments.paths, "A trace or a folder of ranks; with a second, what changed")
        ->expected(1, 2);
    settings.describe(command, "trace");
    output(command);
    command.add_option("--png", common.png, "Draw the timeline and the bar chart, as PNG, .svg or .pdf")
        ->type_name("FILE");
    device(command);
}

void Describer::watch(CLI::App& command) const {
    addPath(command, "FOLDER", arguments.first, "What tensorscope.watch has written, or is still writing");
    output(command);
    command.add_option("--png", common.png, "Draw max |x| by layer and step, as PNG, .svg or .pdf")->type_name("FILE");
}

void Describer::report(CLI::App& command) const {
    addPath(command, "PATH", arguments.paths, "A workspace, or dumps, logs, traces, run folders and watch folders");
    addPath(command, "-o", arguments.out, "A file that ends in .xlsx, .html, .pdf or .md")->type_name("FILE");
    json(command);
    input(command);
    settings.describeAll(command);
}

void Describer::merge(CLI::App& command) const {
    addPath(command, "FOLDER", arguments.first, "Where 'compare --shard' saved its parts");
    output(command);
    command.add_option("--png", common.png, "Draw a figure for each pair into a folder, or all into one .svg or .pdf")
        ->type_name("PATH");
    saving(command);
    device(command);
}

void Describer::exporting(CLI::App& command) const {
    addPath(command, "PATH", arguments.paths, "A dump; with a second, the second less the first is saved")
        ->expected(1, 2);
    addPath(command, "-o", arguments.out, "A file that ends in .npy, .safetensors, .h5, .csv or .pt")
        ->type_name("FILE");
    command.add_option("--tensor", arguments.tensor, "The tensor, if the dump has several")->type_name("NAME");
    settings.describe(command, "compare", {"map", "pair", "adapt", "keep_positions", "dequantise"});
    command.add_option("--slice", arguments.slice, "Only this part, as in '0, 16:32, :'")->type_name("SLICE");
    command.add_flag("--rotate", arguments.rotates, "Hadamard-rotate it, as the next options say");
    const Words rotation{"kind", "axis", "block", "scale", "inverse", "seed"};
    settings.describe(command, "rotate", rotation);
    for (const std::string& key : rotation)
        command.get_option("--" + key)->needs("--rotate");
    json(command);
    input(command);
}

void Describer::captureScript(CLI::App& command) const {
    command
        .add_option("--for", arguments.engine,
                    "python, the default, records PyTorch and ONNX Runtime; c is a header for C, C++ and CUDA")
        ->transform(CLI::IsMember({"python", "llama.cpp", "c"}, CLI::ignore_case))
        ->type_name("");
}

void Describer::devices(CLI::App& command) const {
    json(command);
    threads(command);
}

void Describer::example(CLI::App& command) const {
    addPath(command, "FOLDER", arguments.first, "Where to put them");
    json(command);
}

} // namespace ts::cli
