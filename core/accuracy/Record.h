#pragma once

#include "core/dumps/Dump.h"

#include <cmath>
#include <unordered_set>

namespace ts {

/// A string that a NamePool owns: a million records share a few thousand names.
using Name = const std::string*;

class NamePool {
public:
    Name intern(std::string_view text) {
        const auto found = m_names.find(text);
        return &*(found != m_names.end() ? found : m_names.emplace(text).first);
    }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    std::unordered_set<std::string, Hash, std::equal_to<>> m_names;
};

/// What is known of one tensor of one run: a line of a log, or the statistics of a dump's tensor.
struct Record {
    /// Null in a dump.
    Name op = nullptr;
    Name tensor = nullptr;
    /// Null if the log leaves it empty.
    Name dtype = nullptr;
    Index numel = 0;
    /// A log always has these three. In a dump they cover the finite values, and are absent if there is none.
    bool hasValues = true;
    bool hasZeroCount = true;
    double max = 0;
    double min = 0;
    double mean = 0;
    Index zeros = 0;
    Index infs = 0;
    Index nans = 0;
    /// From 1; 0 in a dump.
    Index line = 0;
    /// The least magnitude above zero, infinite if there is none. Of a log, the least among max, min and mean.
    double leastMagnitude = 0;
    /// Null in a log.
    const Tensor* values = nullptr;
    /// Such as "step 3, rank 0", if the records span several steps or ranks; else null.
    Name place = nullptr;

    std::optional<double> value(double Record::* which) const {
        return hasValues ? std::optional(this->*which) : std::nullopt;
    }
    double largestMagnitude() const { return std::fmax(std::abs(max), std::abs(min)); }
};

struct Worker {
    std::string name;
    std::vector<Record> records;
    /// The number of damaged records.
    Index skipped = 0;
    NamePool names;
};

/// The records of one run, from its logs or its dump.
struct RunRecords {
    std::string path;
    /// Null for logs. It owns the records' values.
    DumpPtr dump;
    /// In natural order.
    std::vector<Worker> workers;
    std::vector<Problem> warnings;
    std::vector<std::string> files;
    /// What was not looked at, as in "2 tensors could not be read".
    std::vector<std::string> omissions;
};

using RunRecordsPtr = std::shared_ptr<const RunRecords>;

} // namespace ts
