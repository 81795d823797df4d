#pragma once

#include "app/cli/CommandLine.h"

namespace ts::cli {

/// The options that all commands share, as typed.
struct CommonArguments {
    bool json = false;
    std::string xlsx;
    std::string csv;
    std::string png;
    std::string dtype;
    std::string shape;
    std::string device = "auto";
    int threads = 0;
};

struct InspectArguments {
    std::string path;
    std::optional<std::string> tensor;
    std::optional<Index> values;
};

struct CompareArguments {
    std::string baseline;
    std::string target;
    std::optional<double> threshold;
    MeasureOptions measuring;
    std::vector<std::pair<std::string, std::string>> rules;
    std::optional<std::string> filter;
    std::optional<std::string> exclude;
    std::string map;
    std::int32_t stepOffset = 0;
    bool strict = false;
};

/// Applies --threads and --device. Throws an Error if the device cannot be had.
BackendPtr chooseBackend(const CommonArguments& common);

// Each returns the exit status, or throws an Error.
int runInspect(const InspectArguments& arguments, const CommonArguments& common);
int runCompare(const CompareArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runDevices(const CommonArguments& common);
int runExample(const std::string& folder, const CommonArguments& common);

} // namespace ts::cli
