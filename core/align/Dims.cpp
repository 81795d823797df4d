#include "core/align/Dims.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>
#include <set>

namespace ts {
namespace {

std::vector<std::string_view> wordsOf(std::string_view text) {
    std::vector<std::string_view> words = split(text, " ");
    std::erase(words, "");
    return words;
}

class DimsParser {
public:
    explicit DimsParser(Dims& result) : m_result(result) {}

    void parse(std::string_view text) {
        const std::size_t hash = text.find('#');
        for (const std::string_view word : wordsOf(text.substr(0, hash)))
            m_result.dims.push_back(dimOf(word));
        if (m_result.dims.empty())
            fail("they name no dimension");
        for (const std::string_view note : wordsOf(hash == std::string_view::npos ? "" : text.substr(hash + 1))) {
            if (note.starts_with("dp:="))
                m_result.dataParallelAxis = identifier(note.substr(4));
            else if (note.ends_with(":replicated"))
                once(m_axes, note.substr(0, note.rfind(':')), "axis");
            else
                fail("'" + std::string(note) + "' is no note", "write AXIS:replicated or dp:=AXIS");
        }
    }

private:
    [[noreturn]] void fail(const std::string& cause, const std::string& remedy = {}) const {
        throw Error({.cause = "bad dims '" + m_result.text + "': " + cause, .remedy = remedy});
    }

    std::string identifier(std::string_view word) const {
        const auto startsName = [](char c) { return isLetter(c) || c == '_'; };
        if (word.empty() || !startsName(word[0]) ||
            !std::ranges::all_of(word, [&](char c) { return startsName(c) || isDigit(c); }))
            fail("'" + std::string(word) + "' is not a name", "write them like 'b s[cp:zigzag] (heads*d)[tp]'");
        return std::string(word);
    }

    std::string once(std::set<std::string>& seen, std::string_view word, const std::string& what) const {
        const auto [name, isNew] = seen.insert(identifier(word));
        if (!isNew)
            fail("the " + what + " '" + *name + "' appears twice");
        return *name;
    }

    Dims::Dim dimOf(std::string_view word) {
        Dims::Dim dim;
        if (word == "1")
            return dim;
        if (const std::size_t bracket = word.find('['); bracket != std::string_view::npos && word.ends_with(']')) {
            for (const std::string_view part : split(word.substr(bracket + 1, word.size() - bracket - 2), ","))
                dim.modifiers.push_back(modifierOf(part));
            word = word.substr(0, bracket);
        }
        const bool isFused = word.starts_with('(') && word.ends_with(')') && word.find('*') != std::string_view::npos;
        for (const std::string_view name : isFused ? split(word.substr(1, word.size() - 2), "*") : std::vector{word})
            dim.names.push_back(once(m_names, name, "name"));
        return dim;
    }

    Dims::Modifier modifierOf(std::string_view text) {
        const std::size_t colon = text.find(':');
        const std::vector<std::string_view> qualifiers =
            split(colon == std::string_view::npos ? "sharded" : text.substr(colon + 1), "+");
        for (const std::string_view word : qualifiers)
            if (word != "sharded" && word != "natural" && word != "zigzag" && word != "partial")
                fail("'" + std::string(word) + "' is no qualifier", "there are sharded, natural, zigzag and partial");
        const auto has = [&](std::string_view word) { return std::ranges::count(qualifiers, word) > 0; };
        if (has("zigzag") && has("natural"))
            fail("zigzag and natural exclude each other");
        return {once(m_axes, text.substr(0, colon), "axis"), has("zigzag"), has("partial")};
    }

    Dims& m_result;
    std::set<std::string> m_names;
    std::set<std::string> m_axes;
};

} // namespace

Dims::Dims(std::string_view written) : text(trimmed(written)) {
    DimsParser(*this).parse(text);
}

std::optional<std::size_t> Dims::tokenAxis() const {
    for (const char* name : {"t", "s"})
        if (const auto found = std::ranges::find_if(dims, [name](const Dim& dim) { return dim.is(name); });
            found != dims.end())
            return found - dims.begin();
    return std::nullopt;
}

void Dims::requireCount(std::size_t count) const {
    if (dims.size() != count)
        throw Error({.cause = "the dims '" + text + "' name " + counted(std::ssize(dims), "dimension") +
                              ", and the tensor has " + std::to_string(count),
                     .remedy = "give others with --dims"});
}

} // namespace ts
