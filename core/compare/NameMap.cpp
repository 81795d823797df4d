#include "core/compare/NameMap.h"

#include "core/base/Error.h"
#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <re2/re2.h>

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

} // namespace

NameMap::NameMap(std::string_view text, std::string path) : m_path(std::move(path)), m_text(text) {
    std::string decoded = decodedText(text); // that of a saved result may start with a byte-order mark
    if (decoded.find('\n') == std::string::npos)
        std::ranges::replace(decoded, '\r', '\n');
    int number = 0;
    for (const std::string_view raw : split(decoded, "\n")) {
        const std::string place = "line " + std::to_string(++number);
        const std::string_view line = trimmed(raw.substr(0, std::min(raw.find(" # "), raw.find("\t# "))));
        if (line.empty() || line.starts_with('#'))
            continue;
        const std::size_t arrow = line.find("=>");
        if (arrow == std::string_view::npos || arrow == 0)
            throw Error(
                {.file = m_path,
                 .place = place,
                 .cause = "'" + std::string(line.substr(0, 200)) + "' is not of the form REGEX => REPLACEMENT"});
        Line parsed{Pattern(std::string(trimmed(line.substr(0, arrow))), place, m_path),
                    rewriteOf(trimmed(line.substr(arrow + 2))), number};
        if (std::string ignored; !parsed.pattern.compiled().CheckRewriteString(parsed.rewrite, &ignored))
            throw Error(
                {.file = m_path, .place = place, .cause = "the replacement names a group that the expression lacks"});
        m_lines.push_back(std::move(parsed));
    }
}

NameMap NameMap::fromFile(const std::string& path) {
    const BytesPtr file = openInputFile(path);
    if (file->size() > (64 << 20))
        throw Error({.file = path, .cause = "it is too large to be a name map"});
    return {decodedText(file->read(0, file->size())), path};
}

std::vector<int> NameMap::idleLines(const std::vector<std::string_view>& names) const {
    std::vector<std::string> renamed(names.begin(), names.end());
    std::vector<int> idle;
    for (const Line& line : m_lines) {
        int matches = 0;
        for (std::string& name : renamed)
            matches |= re2::RE2::GlobalReplace(&name, line.pattern.compiled(), line.rewrite);
        if (matches == 0)
            idle.push_back(line.number);
    }
    return idle;
}

std::string NameMap::rename(std::string name) const {
    for (const Line& line : m_lines)
        re2::RE2::GlobalReplace(&name, line.pattern.compiled(), line.rewrite);
    return name;
}

} // namespace ts
