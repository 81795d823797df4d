#pragma once

#include "core/compare/RunKind.h"

namespace ts {

/// Gives hints and causes to rows that have been measured. A row that can no longer be read becomes an Error.
void diagnose(std::vector<PairRow>& rows, RunKind kind, const Control& control = {});

/// The part of that which needs no other row. diagnose() then reads again only the rows whose limit changes.
void findOwnHints(std::vector<PairRow>& rows, RunKind kind, const Control& control = {});

/// The last part of it. In a run of a quantised model, an error within a row's limit is `accumulated`.
void assignCauses(std::vector<PairRow>& rows, RunKind kind, bool isQuantisedRun = false);

} // namespace ts
