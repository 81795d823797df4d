#pragma once

#include "core/anatomy/Anatomy.h"

namespace ts {

/// The verdict for people, with its tone: where the error enters, what it is in a few words, and how far it reaches. Of
/// one dump alone, it says what that holds. It is empty until there is something to say.
Cell headlineOf(const Roster& roster, const Anatomy& anatomy);

/// A hint says what it is in its first sentence, and what to check in the rest.
std::pair<std::string, std::string> sentencesOf(const Hint& hint);

/// The heads that a row's hints speak of, rising; none unless they are some of its heads and not all.
std::vector<Index> faultyHeads(const PairRow& row, const Anatomy& anatomy);

/// "Heads 0 and 1 are swapped.", where the hints and the anatomy say so much; otherwise empty.
std::string headsText(const PairRow& row, const Anatomy& anatomy);

/// The figures on which a fault rests, and what to check next.
std::string evidenceOf(const PairRow& row);
std::string adviceOn(const PairRow& row, const Anatomy& anatomy);

} // namespace ts
