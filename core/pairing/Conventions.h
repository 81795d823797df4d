#pragma once

// What a format fixes about names and layouts. No value is read, so a file that breaks its convention fails.
#include "core/dumps/Dump.h"
#include "core/pairing/Match.h"

namespace ts {

/// How a GGUF file holds the weights of a Hugging Face checkpoint, whichever side each is.
class GgufConvention {
public:
    /// It pairs nothing unless just one of them is a GGUF file.
    GgufConvention(const Dump& baseline, const Dump& target);

    bool applies() const { return !m_architecture.empty(); }
    /// For two weights that are known to pair; empty unless the file stores its own in another way.
    View viewOf(const Candidate& baseline, const Candidate& target) const;
    /// Of free names, and of a tied embedding also where that has a partner already.
    std::vector<Match> matches(const Candidates& baseline, const Candidates& target) const;

private:
    std::optional<std::string> nameInFile(const std::string& checkpointName) const;

    bool m_isBaseline = false;
    std::string m_architecture;
    Index m_heads = 0;
    Index m_keyHeads = 0;
};

/// `qkv_proj` and `gate_up_proj` on either side, with their parts on the other.
std::vector<Match> matchFusedParts(const Candidates& baseline, const Candidates& target);

} // namespace ts
