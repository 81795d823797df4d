#pragma once

// The JSON of logits and of what the pairing finds, as `compare` prints it and saved results keep it.
#include "core/compare/Pairing.h"
#include "core/json/JsonWriter.h"

namespace ts {

/// The member "logits".
void writeLogits(JsonWriter& json, const LogitFigures* figures);
/// Throws a Json::Misfit.
LogitFigures readLogits(const Json& json);

/// The members "parted_at" and "unpaired_from".
void writeFindings(JsonWriter& json, const PairingFindings& findings);
/// Of the object that has those. Throws a Json::Misfit.
PairingFindings readFindings(const Json& json);

} // namespace ts
