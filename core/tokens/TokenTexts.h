#pragma once

#include "core/tokens/Logits.h"

#include <unordered_map>

namespace ts {

/// The text of each id of a vocabulary.
class TokenTexts {
public:
    /// What the capture script calls its list of texts in a dump's folder.
    static constexpr const char* fileInDump = "token_texts.json";

    /// Reads Hugging Face's tokenizer.json, or such a list. Throws an Error.
    explicit TokenTexts(const std::string& path);

    Index count() const { return std::ssize(m_texts); }
    /// Nothing for an id that it lacks.
    std::optional<std::string> textOf(Index id) const;
    void addTo(Flip& flip) const;

private:
    std::unordered_map<Index, std::string> m_texts;
};

} // namespace ts
