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

/// An option that takes a number for which `isValid` holds. CLI11's own conversion would read 010 as octal.
template <class T, class Place, class Valid>
CLI::Option* addNumber(CLI::App& command, const std::string& name, Place& place, const char* wanted, Valid isValid,
                       const char* help) {
    const auto keep = [=, &place](const std::string& text) {
        const std::optional<T> number = parseNumber<T>(text);
        if (!number || !isValid(*number))
            throw CLI::ValidationError(name, "'" + text + "' is not " + wanted);
        const T value = *number;
        place = value;
    };
    return command.add_option_function<std::string>(name, keep, help);
}

/// An option that takes the name of one of `choices`.
template <class Choices, class Keep>
CLI::Option* addChoice(CLI::App& command, const char* name, const Choices& choices, Keep keep, const char* help) {
    using Choice = typename Choices::value_type;
    std::vector<std::string> names(choices.size());
    std::ranges::transform(choices, names.begin(), &Choice::name);
    const auto find = [&choices, keep](const std::string& text) {
        keep(*std::ranges::find(choices, text, &Choice::name));
    };
    return command.add_option_function<std::string>(name, find, help)->check(CLI::IsMember(names))->type_name("");
}

void describeOutput(CLI::App& command, CommonArguments& common) {
    command.add_flag("--json", common.json, "Print one JSON object in place of the table");
    command.add_option("--xlsx", common.xlsx, "Write the table as a workbook")->type_name("FILE");
    command.add_option("--csv", common.csv, "Write the table as CSV")->type_name("FILE");
}

void describeDevice(CLI::App& command, CommonArguments& common) {
    command.add_option("--device", common.device, "Where the arithmetic runs")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
        ->type_name("");
    describeThreads(command, common);
}

void describeRotation(CLI::App& command, RotationOptions& options) {
    const auto from = [](Index least) { return [least](Index number) { return number >= least; }; };
    addChoice(
        command, "--kind", rotationKinds, [&options](const RotationKind& kind) { options.family = kind.family; },
        "The matrix; auto never pads");
    addNumber<int>(
        command, "--axis", options.axis, "an axis", [](int) { return true; }, "The axis of the channels (default -1)")
        ->type_name("A");
    addNumber<Index>(command, "--block", options.block, "a whole number from 1 up", from(1),
                     "Rotate each B channels apart")
        ->type_name("B");
    addNumber<double>(
        command, "--scale", options.scale, "a finite number other than 0",
        [](double scale) { return std::isnormal(scale); }, "The factor on the result (default 1/sqrt(B))")
        ->type_name("S");
    command.add_flag("--inverse", options.inverse, "Undo the rotation that the other options describe");
    addNumber<Index>(command, "--seed", options.seed, "a whole number from 0 to 2^63 - 1", from(0),
                     "Flip the channels' signs at random first")
        ->type_name("N");
}

CLI::Option* describeSaving(CLI::App& command, SaveArguments& saving) {
    addNumber<std::uint32_t>(
        command, "--save-budget", saving.budgetMib, "a whole number", [](auto) { return true; },
        "The most that the saved heatmaps may take (default 64)")
        ->type_name("MIB");
    return command
        .add_option("--save", saving.path,
                    "Save the result, to open without the dumps; with --shard, the folder of parts")
        ->type_name("FILE.h5");
}

} // namespace

void describeThreads(CLI::App& command, CommonArguments& common) {
    command.add_option("--threads", common.threads, "Use at most N threads")->check(atLeastZero())->type_name("N");
}

void describeInput(CLI::App& command, CommonArguments& common) {
    command.add_option("--dtype", common.dtype, "The dtype of raw files, such as f32 or bf16")->type_name("DTYPE");
    command.add_option("--shape", common.shape, "The shape of raw files; one extent may be -1")->type_name("D,D,...");
    describeDevice(command, common);
}

void describe(CLI::App& command, InspectArguments& arguments, CommonArguments& common) {
    command.add_option("PATH", arguments.path, "A file or a folder")->required()->type_name("");
    command.add_option("--tensor", arguments.tensor, "List this tensor alone")->type_name("NAME");
    command.add_option("--values", arguments.values, "Add each tensor's first N values")
        ->check(atLeastZero())
        ->type_name("N");
    describeOutput(command, common);
    describeInput(command, common);
}

void describe(CLI::App& command, CompareArguments& arguments, CommonArguments& common) {
    const auto addLimit = [&](const char* name, std::optional<double>& limit, const char* help) {
        const auto keep = [&limit](const std::string& text) { limit = parseNumber<double>(text); };
        command.add_option_function<std::string>(name, keep, help)->check(atLeastZero())->type_name("X");
    };
    command.add_option("BASELINE", arguments.baseline, "The dump that is trusted")->required()->type_name("");
    command.add_option("TARGET", arguments.target, "The dump under test")->required()->type_name("");
    addLimit("--threshold", arguments.threshold, "The largest rel_diff that passes (default 1e-3)");
    addLimit("--rtol", arguments.measuring.rtol, "Fail a pair if any |target - baseline| > atol + rtol * |baseline|");
    addLimit("--atol", arguments.measuring.atol, "See --rtol; the one not given keeps its dtype's default");
    command
        .add_option("--rule", arguments.rules,
                    "Judge matching names by a rule, such as 'rel <= 0.0085 or max_abs <= 1e-3'")
        ->allow_extra_args(false)
        ->type_name("REGEX RULE");
    command.add_flag("--strict", arguments.strict, "Count an unmatched tensor as a difference");
    command.add_option("--filter", arguments.filter, "Keep only the rows whose name matches")->type_name("REGEX");
    command.add_option("--exclude", arguments.exclude, "Drop the rows whose name matches")->type_name("REGEX");
    command.add_option("--map", arguments.map, "Rename the baseline's tensors by lines of REGEX => REPLACEMENT")
        ->type_name("FILE");
    command.add_option("--step-offset", arguments.stepOffset, "Pair target step n with baseline step n + N")
        ->type_name("N");
    const auto addDims = [&](const char* name, std::optional<Side> side, const char* help) {
        const auto keep = [&arguments, side](const std::string& text) { arguments.dims.emplace_back(text, side); };
        command.add_option_function<std::string>(name, keep, help)->trigger_on_parse()->type_name("REGEX=DIMS");
    };
    addDims("--dims", std::nullopt,
            "Name the dimensions of matching tensors and say how ranks share them: 'q=t h[tp]'");
    addDims("--baseline-dims", Side::Baseline, "The same for the baseline alone");
    addDims("--target-dims", Side::Target, "The same for the target alone");
    command.add_flag("--per-rank", arguments.perRank, "Compare rank by rank, and join nothing");
    command.add_flag("--concat-steps", arguments.concatSteps, "Join each tensor's steps along its tokens");
    command.add_flag("--per-token", arguments.measuring.perToken, "Add rel_diff for each token, to --json and --png");
    describeOutput(command, common);
    command.add_option("--png", common.png, "Draw a figure for each pair")->type_name("FOLDER");
    command.add_option("--shard", arguments.shard, "Do only share I of N, from 0; auto asks Slurm or Open MPI")
        ->type_name("I/N")
        ->needs(describeSaving(command, arguments.saving))
        ->excludes("--xlsx", "--csv", "--png");
    describeInput(command, common);
}

void describe(CLI::App& command, MergeArguments& arguments, CommonArguments& common) {
    command.add_option("FOLDER", arguments.folder, "Where 'compare --shard' saved its parts")
        ->required()
        ->type_name("");
    describeOutput(command, common);
    command.add_option("--png", common.png, "Draw a figure for each pair")->type_name("FOLDER");
    describeSaving(command, arguments.saving);
    describeDevice(command, common);
}

void describe(CLI::App& command, ExportArguments& arguments, CommonArguments& common) {
    command.add_option("PATH", arguments.paths, "A dump; with a second, the second less the first is saved")
        ->required()
        ->expected(1, 2)
        ->type_name("");
    command.add_option("-o", arguments.out, "A file that ends in .npy, .safetensors, .h5, .csv or .pt")
        ->required()
        ->type_name("FILE");
    command.add_option("--tensor", arguments.tensor, "The tensor, if the dump has several")->type_name("NAME");
    command.add_option("--map", arguments.map, "Rename the first dump's tensors, as compare does")->type_name("FILE");
    command.add_option("--slice", arguments.slice, "Only this part, as in '0, 16:32, :'")->type_name("SLICE");
    command.add_flag("--rotate", arguments.rotates, "Hadamard-rotate it, as the next options say");
    describeRotation(command, arguments.rotation);
    for (const char* name : {"--kind", "--axis", "--block", "--scale", "--inverse", "--seed"})
        command.get_option(name)->needs("--rotate");
    command.add_flag("--json", common.json, "Print one JSON object");
    describeInput(command, common);
}

void describe(CLI::App& command, RotateArguments& arguments, CommonArguments& common) {
    RotationOptions& options = arguments.options;
    const auto from = [](Index least) { return [least](Index number) { return number >= least; }; };
    command.add_option("PATH", arguments.path, "A dump")->required()->type_name("");
    command.add_option("--tensor", arguments.tensor, "The tensor, if the dump has several")->type_name("NAME");
    CLI::Option* all = command.add_flag("--all", arguments.all, "Rank every tensor by what rotation gains");
    describeRotation(command, options);
    addChoice(
        command, "--quant", quantFormats, [&options](const QuantFormat& format) { options.quant = &format; },
        "Measure the error of quantising before and after");
    const auto keepGroup = [&options](const std::string& text) {
        const std::optional<Index> channels = parseNumber<Index>(text);
        if (text != "tensor" && text != "row" && channels.value_or(0) < 1)
            throw CLI::ValidationError("--group", "'" + text + "' is not tensor, row or a number of channels");
        options.group = channels.value_or(text == "row" ? RotationOptions::eachRow : Quantiser::wholeTensor);
    };
    command.add_option_function<std::string>("--group", keepGroup, "What shares a scale (default row)")
        ->type_name("tensor|row|N");
    command.add_option("--out", arguments.out, "Write the result")->type_name("FILE.npy");
    addNumber<Index>(command, "--values", arguments.values, "a whole number from 0 up", from(0),
                     "Add the result's first N values and a checksum")
        ->type_name("N");
    describeOutput(command, common);
    command.add_option("--png", common.png, "Draw the tensor before and after")->type_name("FILE");
    describeInput(command, common);
    all->excludes("--tensor", "--out", "--values", "--png");
    command.callback([&command, &options] {
        if (command.count("--group") > 0 && options.quant && options.quant->fixesGroup())
            throw CLI::ValidationError("--group", std::string(options.quant->name) + " fixes its group at " +
                                                      std::to_string(options.quant->quantiser.group));
    });
}

void describe(CLI::App& command, AccuracyArguments& arguments, CommonArguments& common) {
    command.add_option("FP32", arguments.fp32, "Paddle's precision log or folder of logs, or a dump")
        ->required()
        ->type_name("");
    command.add_option("FP16", arguments.fp16, "The mixed-precision run; without it, see what would not fit")
        ->type_name("");
    addNumber<double>(
        command, "--loss-scale", arguments.lossScale, "a finite number above 0",
        [](double scale) { return scale > 0 && std::isfinite(scale); },
        "The factor on the fp16 run's gradients (default 1)")
        ->type_name("S");
    const auto keepFormat = [&arguments](const std::string& text) {
        arguments.format = findDType(&DTypeInfo::name, text);
    };
    std::vector<std::string> formats(accuracyFormats.size());
    std::ranges::transform(accuracyFormats, formats.begin(), nameOf);
    command.add_option_function<std::string>("--as", keepFormat, "The format that values must fit")
        ->check(CLI::IsMember(formats))
        ->type_name("");
    command.add_flag("--abnormal-only", arguments.abnormalOnly, "List only the flagged rows");
    describeOutput(command, common);
    command.add_option("--png", common.png, "Draw each tensor's magnitudes against the format's range")
        ->type_name("FILE");
    describeInput(command, common);
}

void describe(CLI::App& command, LogArguments& arguments, CommonArguments& common) {
    const auto addRepeated = [&command](const char* name, std::vector<std::string>& values, const char* type,
                                        const char* help) {
        command
            .add_option_function<std::string>(
                name, [&values](const std::string& value) { values.push_back(value); }, help)
            ->trigger_on_parse()
            ->type_name(type);
    };
    const auto fromZero = [](double number) { return number >= 0; };
    command.add_option("PATH", arguments.paths, "A log, several joined by commas, or a folder")
        ->required()
        ->type_name("");
    addRepeated("--label", arguments.labels, "NAME", "A name for each PATH, in order");
    addRepeated("--series", arguments.series, "NAME", "Only these series; * matches any text");
    addRepeated("--pattern", arguments.patterns, "REGEX",
                "Your own line format, with groups named step, epoch and the metrics");
    command.add_flag("--points", arguments.report.points, "Add every point to the output");
    addNumber<double>(
        command, "--smooth", arguments.report.smoothing, "a number from 0 to below 1",
        [](double weight) { return weight >= 0 && weight < 1; }, "TensorBoard's smoothing")
        ->type_name("W");
    addNumber<double>(command, "--rtol", arguments.report.tolerance.rtol, "a number from 0 up", fromZero,
                      "Two runs part where |b - a| > atol + rtol * |a| (default 0.01)")
        ->type_name("R");
    addNumber<double>(command, "--atol", arguments.report.tolerance.atol, "a number from 0 up", fromZero,
                      "See --rtol (default 0)")
        ->type_name("A");
    command.add_flag("--keep-all", arguments.reading.keepAll, "Drop nothing at a restart");
    addNumber<double>(
        command, "--first-epoch", arguments.reading.firstEpoch, "a number",
        [](double epoch) { return !std::isnan(epoch); }, "Leave out the rows of earlier epochs")
        ->type_name("E");
    addNumber<Index>(
        command, "--eval-edge", arguments.reading.evalEdge, "a whole number", [](Index edge) { return edge >= 0; },
        "The edge of OpenPifPaf's evaluation files (default 641)")
        ->type_name("N");
    command.add_flag("--no-share-y{false}", arguments.figures.shareY, "Give each panel of a grid its own y axis");
    command.add_flag("--show-mtl-sigmas", arguments.figures.showSigmas, "Draw OpenPifPaf's sigmas too");
    describeOutput(command, common);
    command.add_flag("--follow", arguments.reading.following, "Print new points and events until Ctrl-C")
        ->excludes("--json");
    command.add_option("--png", common.png, "Draw each figure as FOLDER/NAME.png")->type_name("FOLDER");
    command.add_option("-o", common.picturePrefix, "Draw each figure as PREFIXNAME.png")->type_name("PREFIX");
    describeDevice(command, common);
}

void describe(CLI::App& command, TraceArguments& arguments, CommonArguments& common) {
    const auto any = [](auto) { return true; };
    const auto chooseTable = [&arguments](const std::string& name) {
        arguments.table = traces::allTables[std::ranges::find(traces::tableNames, name) - traces::tableNames.begin()];
    };
    command.add_option("PATH", arguments.paths, "A trace or a folder of ranks; with a second, what changed")
        ->required()
        ->expected(1, 2)
        ->type_name("");
    command.add_option_function<std::string>("--table", chooseTable, "Only this table")
        ->check(CLI::IsMember(std::vector<std::string>(traces::tableNames.begin(), traces::tableNames.end())))
        ->type_name("");
    addNumber<std::size_t>(command, "--top", arguments.limits.top, "a whole number from 0 up", any,
                           "Only the first N operators and kernels")
        ->type_name("N");
    addNumber<std::uint32_t>(command, "--depth", arguments.limits.depth, "a whole number from 0 up", any,
                             "Only the modules down to depth D; a root has 0")
        ->type_name("D");
    addNumber<std::int64_t>(command, "--rank", arguments.rank, "a whole number", any,
                            "The rank to analyse (default the lowest)")
        ->type_name("R");
    addNumber<std::int64_t>(command, "--step", arguments.step, "a whole number", any,
                            "Only this step and the GPU work that it launches")
        ->type_name("N");
    command
        .add_option_function<std::string>(
            "--phase", [&arguments](const std::string& name) { arguments.phase = name; },
            "The phase of vLLM's layerwise profile (default the first)")
        ->type_name("NAME");
    describeOutput(command, common);
    command.add_option("--png", common.png, "Draw the timeline and the bar chart")->type_name("FILE");
    describeDevice(command, common);
}

} // namespace ts::cli
