#include "core/logs/UnreadLines.h"

#include "core/logs/Numbers.h"
#include "core/logs/Scanning.h"
#include "core/text/Unicode.h"

#include <set>

namespace ts::logs {
namespace {

enum class Piece { Character, Digits, Decimal };

/// Calls `visit(piece, text)` for the parts of a line. The digits of a clock, a version or a file's name are no
/// decimal.
template <class Visit> void forEachPiece(std::string_view line, Visit visit) {
    for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
        const char before = charAt(line, at - 1);
        const bool isInWord = isLetter(before) || isDigit(before) || isOneOf(before, "._/") ||
                              (isOneOf(before, ":-") && isDigit(charAt(line, at - 2)));
        end = isInWord ? at : pastNumber(line, at);
        const std::string_view number = line.substr(at, end - at);
        const bool goesOn =
            charAt(line, end) == '.' && (isDigit(charAt(line, end + 1)) || isLetter(charAt(line, end + 1)));
        if (!goesOn && number.find_first_not_of("0123456789,+-") != npos) {
            visit(Piece::Decimal, number);
        } else {
            end = std::max(pastDigits(line, at), at + 1);
            visit(isDigit(line[at]) ? Piece::Digits : Piece::Character, line.substr(at, end - at));
        }
    }
}

/// An expression with a group for the step and for each decimal, named by the word before it.
std::string patternFor(std::string_view line) {
    std::string pattern;
    std::size_t end = 0;
    std::string word;
    bool wordIsOver = false;
    std::set<std::string> names;
    const auto addGroup = [&](std::string name, const char* expression) {
        while (!names.insert(name).second)
            name += "_";
        pattern += "(?<" + name + ">" + expression + ")";
        end = pattern.size();
    };
    forEachPiece(line, [&](Piece piece, std::string_view text) {
        const char c = text.front();
        const bool isInWord = piece == Piece::Digits ? !wordIsOver && !word.empty()
                                                     : piece == Piece::Character && (isLetter(c) || c == '_');
        if (piece == Piece::Decimal)
            addGroup(word.empty() || isAnyOf(word, {"step", "epoch"}) ? "value" : word, R"([-+.,#\w]*\w)");
        else if (piece == Piece::Digits && isAnyOf(word, {"step", "iter", "iteration"}) && !names.contains("step"))
            addGroup("step", R"(\d+)");
        else if (piece == Piece::Digits)
            pattern += R"(\d+)";
        else if (c == ' ' || c == '\t')
            pattern += pattern.empty() || pattern.ends_with(R"(\s+)") ? "" : R"(\s+)";
        else // a quote would end the shell's word
            pattern += c == '\'' ? "." : (isOneOf(c, R"(\.+*?()|[]{}^$)") ? "\\" : "") + std::string(text);
        if (isInWord)
            word = (wordIsOver ? "" : word) + std::string(text);
        else if (piece != Piece::Character)
            word.clear();
        wordIsOver = !isInWord;
    });
    return pattern.substr(0, end);
}

} // namespace

void UnreadLines::add(std::string_view line, Index number, const std::string& file) {
    constexpr std::size_t longestLine = 500;
    constexpr std::size_t mostKinds = 20'000;
    line = line.size() > longestLine ? firstCharacters(line, longestLine) : line;
    std::string words;
    std::string decimals;
    bool hasNonFinite = false;
    forEachPiece(line, [&](Piece piece, std::string_view text) {
        if (piece == Piece::Decimal) {
            decimals.append(text).append(" ");
            hasNonFinite = hasNonFinite || !std::isfinite(numberOf(text).value_or(0));
        }
        if (piece != Piece::Character)
            words += '0';
        else if (text != " ")
            words += text;
    });
    if (decimals.empty() || (m_kinds.size() >= mostKinds && !m_kinds.contains(words)))
        return;
    Kind& kind = m_kinds[words];
    if (kind.count == 0)
        kind = {m_kinds.size(), file, number, std::string(line), decimals};
    ++kind.count;
    kind.varies = kind.varies || decimals != kind.firstDecimals;
    kind.hasNonFinite = kind.hasNonFinite || hasNonFinite;
}

void UnreadLines::warn(RawRun& run) const {
    const Kind* first = nullptr;
    Index count = 0;
    bool hasNonFinite = false;
    for (const auto& [words, kind] : m_kinds) {
        if (!kind.varies || kind.count < (kind.hasNonFinite ? 2 : 3))
            continue;
        first = first && first->order < kind.order ? first : &kind;
        count += kind.count;
        hasNonFinite = hasNonFinite || kind.hasNonFinite;
    }
    if (first)
        run.warn({first->file, "line " + std::to_string(first->firstNumber),
                  counted(count, "line") + " that look like metrics gave none, the first here" +
                      (hasNonFinite ? ", and there is a NaN or an infinity in them" : ""),
                  "--pattern '" + patternFor(first->firstLine) + "' reads such a line"},
                 1);
}

} // namespace ts::logs
