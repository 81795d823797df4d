#include "core/tokens/TokenTexts.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/json/Json.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

bool isByteLevel(const Json& decoder) {
    return decoder["type"].spelling() == "ByteLevel" || std::ranges::any_of(decoder["decoders"].items(), isByteLevel);
}

/// A byte-level vocabulary spells a byte as the character of that number if that is visible, and the rest as U+0100
/// onward.
std::string bytesOfPiece(std::string_view piece) {
    std::string bytes;
    for (std::size_t at = 0; at < piece.size(); ++at) {
        int code = static_cast<unsigned char>(piece[at]);
        if (code >= 0xC0 && at + 1 < piece.size())
            code = code % 32 * 64 + static_cast<unsigned char>(piece[++at]) % 64;
        const int hidden = code - 0x100;
        bytes.push_back(static_cast<char>(hidden < 0 ? code : hidden <= 32 ? hidden : hidden < 67 ? hidden + 94 : 173));
    }
    return bytes;
}

std::string withSpaces(std::string_view piece) {
    return withReplaced(std::string(piece), "▁", " ");
}

} // namespace

TokenTexts::TokenTexts(const std::string& path) {
    const BytesPtr file = openInputFile(path);
    const Problem foreign{.file = path, .cause = "it holds no vocabulary", .remedy = "give the model's tokenizer.json"};
    if (file->size() > 256 << 20)
        throw Error(foreign);
    const Json json = Json::parseForeign(decodedText(file->readAll()), path);
    for (Index id = 0; json.type() == Json::Type::List && id < std::ssize(json.items()); ++id)
        m_texts.emplace(id, json[id].spelling());
    const auto decoded = isByteLevel(json["decoder"]) ? bytesOfPiece : withSpaces;
    for (Index place = 0; const Json& item : json["model"]["vocab"].items()) { // Unigram's is a list
        m_texts.emplace(item.asInteger().value_or(place), decoded(item.asInteger() ? item.key() : item[0].spelling()));
        ++place;
    }
    for (const Json& added : json["added_tokens"].items())
        m_texts[added["id"].asInteger().value_or(-1)] = added["content"].spelling();
    if (m_texts.empty())
        throw Error(foreign);
}

std::optional<std::string> TokenTexts::textOf(Index id) const {
    const auto found = m_texts.find(id);
    return found == m_texts.end() ? std::nullopt : std::optional(validUtf8(found->second));
}

void TokenTexts::addTo(Flip& flip) const {
    for (std::size_t side = 0; side < flip.tokens.size(); ++side)
        flip.texts[side] = textOf(flip.tokens[side]);
}

} // namespace ts
