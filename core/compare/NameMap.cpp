#include "core/compare/NameMap.h"

#include "core/base/Error.h"
#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace ts {
namespace {

/// From our "$1", or the "\1" of sed and Python, to RE2's "\1".
std::string rewriteOf(std::string_view replacement) {
    std::string rewrite;
    for (std::size_t i = 0; i < replacement.size(); ++i) {
        const bool isGroup =
            (replacement[i] == '$' || replacement[i] == '\\') && parseNumber<unsigned>(replacement.substr(i + 1, 1));
        rewrite.append(replacement[i] == '\\' && !isGroup ? 2 : 1, isGroup ? '\\' : replacement[i]);
    }
    return rewrite;
}

/// A quote, a backslash and what cannot be shown are written as \xNN.
std::string quotedName(const std::string& name) {
    const bool isShowable = printable(name) == name;
    std::string text = "\"";
    for (const char c : name)
        text += c == '"' || c == '\\' || (!isShowable && (c < ' ' || c > '~'))
                    ? fmt::format("\\x{:02x}", static_cast<unsigned char>(c))
                    : std::string(1, c);
    return text + '"';
}

std::string unquotedName(std::string name) {
    for (std::size_t at = name.find("\\x"); at != std::string::npos && at + 4 <= name.size();
         at = name.find("\\x", at + 1))
        if (unsigned char byte = 0; std::from_chars(&name[at + 2], &name[at + 4], byte, 16).ptr == &name[at + 4])
            name.replace(at, 4, 1, static_cast<char>(byte));
    return name;
}

std::optional<NameMap::Pair> pairIn(std::string_view line, int number) {
    static const re2::RE2 pair(R"re((?i)\s*pair\s+"([^"]*)"\s+with\s+"([^"]*)"(?:\s+as\s+([^#]*?))?\s*(?:#.*)?)re");
    static const re2::RE2 unpair(R"re((?i)\s*unpair\s+"([^"]*)"\s*(?:#.*)?)re");
    std::string baseline;
    std::string target;
    std::string view;
    if (re2::RE2::FullMatch(std::string(line), pair, &baseline, &target, &view))
        return {{unquotedName(baseline), unquotedName(target), view.empty() ? View() : View::parse(view), number}};
    if (re2::RE2::FullMatch(std::string(line), unpair, &baseline))
        return {{unquotedName(baseline), std::nullopt, {}, number}};
    return std::nullopt;
}

/// That of a saved result may start with a byte-order mark.
std::string withPlainLineEnds(std::string_view text) {
    std::string decoded = decodedText(text);
    if (decoded.find('\n') == std::string::npos)
        std::ranges::replace(decoded, '\r', '\n');
    return decoded;
}

} // namespace

std::string NameMap::Pair::text() const {
    if (!target)
        return "unpair " + quotedName(baseline) + "\n";
    return "pair " + quotedName(baseline) + " with " + quotedName(*target) +
           (view.isEmpty() ? "" : " as " + view.text()) + "\n";
}

NameMap::NameMap(std::string_view text, std::string path) : m_path(std::move(path)), m_text(text) {
    const std::string decoded = withPlainLineEnds(text);
    int number = 0;
    for (const std::string_view line : split(decoded, "\n")) {
        try {
            if (std::optional<Pair> pair = pairIn(line, ++number))
                m_pairs.push_back(std::move(*pair));
            else
                addRenaming(trimmed(line.substr(0, std::min(line.find(" # "), line.find("\t# ")))), number);
        } catch (const Error& error) {
            throw Error(problemOf(error, m_path, "line " + std::to_string(number)));
        }
    }
}

void NameMap::addRenaming(std::string_view line, int number) {
    if (line.empty() || line.starts_with('#'))
        return;
    const bool isOfBaseline = line.find("=>") != std::string_view::npos;
    const std::size_t arrow = line.find(isOfBaseline ? "=>" : "<=");
    if (arrow == std::string_view::npos || arrow == (isOfBaseline ? 0 : line.size() - 2))
        throw Error({.cause = "'" + std::string(line.substr(0, 200)) + "' is not of the form " +
                              (lowerCase(line).starts_with("pair ")     ? R"(pair "NAME" with "NAME")"
                               : lowerCase(line).starts_with("unpair ") ? R"(unpair "NAME")"
                                                                        : "REGEX => REPLACEMENT")});
    const std::string_view left = trimmed(line.substr(0, arrow));
    const std::string_view right = trimmed(line.substr(arrow + 2));
    Line parsed{Pattern(std::string(isOfBaseline ? left : right), {}), rewriteOf(isOfBaseline ? right : left), number,
                isOfBaseline ? Side::Baseline : Side::Target};
    if (std::string ignored; !parsed.pattern.compiled().CheckRewriteString(parsed.rewrite, &ignored))
        throw Error({.cause = "the replacement names a group that the expression lacks"});
    m_lines.push_back(std::move(parsed));
}

NameMap NameMap::fromFile(const std::string& path) {
    const BytesPtr file = openInputFile(path);
    if (file->size() > (64 << 20))
        throw Error({.file = path, .cause = "it is too large to be a name map"});
    return {decodedText(file->readAll()), path};
}

int NameMap::apply(const Line& line, std::string& name) const {
    constexpr std::size_t longestName = 1 << 16; // lines that match everywhere multiply a name's length
    const int matches = re2::RE2::GlobalReplace(&name, line.pattern.compiled(), line.rewrite);
    if (matches > 1 && name.size() > longestName)
        throw Error({.file = m_path,
                     .place = "line " + std::to_string(line.number),
                     .cause = "it makes a name longer than 64 KiB"});
    return matches;
}

std::vector<int> NameMap::idleLines(const std::vector<std::string_view>& names, Side side) const {
    std::vector<std::string> renamed(names.begin(), names.end());
    std::vector<int> idle;
    for (const Line& line : m_lines) {
        if (line.side != side)
            continue;
        int matches = 0;
        for (std::string& name : renamed)
            matches |= apply(line, name);
        if (matches == 0)
            idle.push_back(line.number);
    }
    return idle;
}

std::string NameMap::rename(std::string name, Side side) const {
    for (const Line& line : m_lines)
        if (line.side == side)
            apply(line, name);
    return name;
}

std::string NameMap::textWith(const Pair& pair) const {
    const std::string decoded = withPlainLineEnds(m_text);
    std::string text;
    for (const std::string_view line : split(decoded, "\n"))
        if (const std::optional<Pair> old = pairIn(line, 0); !old || old->baseline != pair.baseline)
            text.append(line).push_back('\n');
    text.erase(text.find_last_not_of('\n') + 1);
    return text + (text.empty() ? "" : "\n") + pair.text();
}

std::string mapOfRows(const std::vector<PairRow>& rows, const NameMap& kept) {
    std::set<std::string_view> paired;
    std::set<std::string_view> onlyInTarget;
    for (const PairRow& row : rows)
        if (row.pairedBy || row.status == Status::OnlyTarget)
            (row.pairedBy ? paired : onlyInTarget).insert(row.name);
    std::string text;
    std::set<std::pair<std::string_view, std::optional<std::string>>> written; // each step has a row
    for (const NameMap::Pair& pair : kept.pairs())
        written.emplace(pair.baseline, pair.target);
    for (const PairRow& row : rows) {
        const bool isFound =
            row.pairedBy > (kept.text().empty() ? PairedBy::Names : PairedBy::Map) || !row.view.isEmpty();
        const bool isKeptApart =
            row.status == Status::OnlyBaseline && onlyInTarget.contains(row.name) && !paired.contains(row.name);
        if ((isFound || isKeptApart) && written.emplace(row.name, row.targetName).second)
            text += NameMap::Pair{row.name, row.targetName, row.view}.text();
    }
    return kept.text() + (kept.text().empty() || kept.text().ends_with('\n') || text.empty() ? "" : "\n") + text;
}

} // namespace ts
