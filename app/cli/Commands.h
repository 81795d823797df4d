#pragma once

#include "app/cli/CommandLine.h"
#include "app/cli/Common.h"
#include "core/compare/CompareRequest.h"
#include "core/logs/Options.h"

namespace ts::cli {

struct InspectArguments {
    std::string path;
    std::optional<std::string> tensor;
    std::optional<Index> values;
};

struct SaveArguments {
    std::string path;
    std::uint32_t budgetMib = 64;
};

struct CompareArguments : CompareRequest {
    SaveArguments saving;
    std::string shard;
};

struct MergeArguments {
    std::string folder;
    SaveArguments saving;
};

struct ExportArguments {
    std::vector<std::string> paths;
    std::string out;
    std::optional<std::string> tensor;
    std::string map;
    std::optional<std::string> slice;
    bool rotates = false;
    RotationOptions rotation;
};

struct RotateArguments {
    std::string path;
    std::optional<std::string> tensor;
    bool all = false;
    RotationOptions options;
    std::string out;
    std::optional<Index> values;
};

struct AccuracyArguments {
    std::string fp32;
    std::optional<std::string> fp16;
    double lossScale = 1;
    std::optional<DType> format;
    bool abnormalOnly = false;
};

struct LogArguments {
    std::vector<std::string> paths;
    std::vector<std::string> labels;
    std::vector<std::string> series;
    std::vector<std::string> patterns;
    logs::ReadOptions reading;
    logs::OutputOptions report;
    logs::FigureOptions figures;
};

struct TraceArguments {
    std::vector<std::string> paths;
    std::optional<traces::TableKind> table;
    traces::Limits limits;
    std::optional<std::int64_t> rank;
    std::optional<std::int64_t> step;
    std::optional<std::string> phase;
};

// Each returns the exit status, or throws an Error.
int runInspect(const InspectArguments& arguments, const CommonArguments& common);
int runCompare(const CompareArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runMerge(const MergeArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runExport(const ExportArguments& arguments, const CommonArguments& common);
int runRotate(const RotateArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runAccuracy(const AccuracyArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runLog(const LogArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runTrace(const TraceArguments& arguments, const CommonArguments& common, Graphics* graphics);
int runDevices(const CommonArguments& common);
int runExample(const std::string& folder, const CommonArguments& common);

} // namespace ts::cli
