#pragma once

#include "core/compute/Backend.h"
#include "core/dumps/Dump.h"
#include "core/tables/Table.h"

namespace ts {

struct TensorRow {
    std::string name;
    TensorPtr tensor;
    std::optional<RunPlace> place;
    /// Neither is set until the tensor has been read.
    std::optional<Stats> stats;
    std::optional<Problem> problem;
    /// Nothing for a masked entry.
    std::vector<std::optional<Wide>> firstValues;
};

struct InspectOptions {
    /// List only the tensors of this name.
    std::optional<std::string> name;
    /// How many leading values to keep.
    std::optional<Index> valueCount;
    /// Of a dump that has steps, list only this one.
    std::optional<Index> step;
};

struct Inspection {
    DumpPtr dump;
    InspectOptions options;
    std::vector<TensorRow> rows;
    std::vector<Problem> warnings;
    /// The rows that measureAll() has turned into warnings.
    Index failedReads = 0;
};

/// The rows, not yet read. An unknown name is an Error that suggests others.
Inspection planInspection(DumpPtr dump, InspectOptions options);

/// Fills in one row's stats and values, or its problem.
void measure(TensorRow& row, const InspectOptions& options, const Backend& backend, const Control& control);

/// Reads every tensor. One that cannot be read is an Error, or in a folder a warning.
void measureAll(Inspection& inspection, const Backend& backend, const Control& control = {});

/// `rows` must outlive the table.
Table tensorTable(const std::vector<TensorRow>& rows);
/// The first 1,000 plain values of a dump.
Table plainTable(const DumpPtr& dump);
std::string inspectionJson(const Inspection& inspection);
std::string inspectionText(const Inspection& inspection, bool colour);

} // namespace ts
