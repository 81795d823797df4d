#pragma once

#include "core/compare/PairRow.h"

namespace ts {

/// Gives hints to rows that have been measured, in order: how much error rounding explains depends on the earlier ones.
/// A row that can no longer be read becomes an Error.
void findHints(std::vector<PairRow>& rows, const Control& control = {});

/// The part of that which needs no other row. findHints() then reads again only the rows whose limit rises.
void findOwnHints(std::vector<PairRow>& rows, const Control& control = {});

/// Gives each row that has been examined its cause.
void assignCauses(std::vector<PairRow>& rows);

/// The row where the error that fails the run enters.
std::optional<std::size_t> originOf(const std::vector<PairRow>& rows);

/// "The error enters at NAME: 12% here, at most 0.4% before."
std::string originText(const PairRow& origin);

} // namespace ts
