#pragma once

#include "core/compare/Aligning.h"

namespace ts {

/// Gives the entries of two dumps their partners: by the map's pairs, by name, and then, if the options say so, by
/// convention, value and template.
void matchEntries(const std::array<const Dump*, 2>& dumps, Entries& baseline, Entries& target, const Aligner& aligner,
                  const PairingOptions& options, PairingFindings& findings, std::vector<Problem>& warnings,
                  const Control& control);

} // namespace ts
