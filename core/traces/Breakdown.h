#pragma once

#include "core/traces/Columns.h"

namespace ts::traces {

/// What `tensorscope trace` prints or exports.
struct Breakdown {
    /// One, or the baseline and the target.
    std::vector<StudyPtr> studies;
    /// Nothing for all.
    std::optional<TableKind> only;
    Limits limits;

    /// Of the one study, or the changes between the two.
    Table table(TableKind kind) const;
    /// The four tables or the one, and then those of each overview that have rows.
    std::vector<Table> sheets() const;
    std::vector<Problem> warnings() const;
    /// In a line: where the GPU's time goes, or how it changed.
    std::string headline() const;
    std::string text() const;
    void writeJson(const std::function<void(std::string_view)>& write) const;
};

} // namespace ts::traces
