#pragma once

#include "core/compare/PairRow.h"
#include "core/text/Pattern.h"

#include <vector>

namespace ts {

/// Says which names pair. The default says nothing. Its lines are:
///
///     REGEX => REPLACEMENT                 renames the baseline's tensors, each line in turn
///     REPLACEMENT <= REGEX                 renames the target's
///     pair "NAME" with "NAME" as VIEW      pairs two by their own names; the view is optional
///     unpair "NAME"                        keeps one of the baseline's from any partner
class NameMap {
public:
    struct Pair {
        std::string baseline;
        /// Nothing for none.
        std::optional<std::string> target;
        View view;
        int line = 0;

        /// As a line of a map, with its end.
        std::string text() const;
    };

    NameMap() = default;
    /// `path` is for errors, which give the line.
    NameMap(std::string_view text, std::string path);
    static NameMap fromFile(const std::string& path);

    const std::string& path() const { return m_path; }
    const std::string& text() const { return m_text; }
    const std::vector<Pair>& pairs() const { return m_pairs; }
    std::string rename(std::string name, Side side = Side::Baseline) const;
    /// The numbers of a side's lines that match none of these names when their turn comes.
    std::vector<int> idleLines(const std::vector<std::string_view>& names, Side side) const;

    /// The text with this pair in the place of any other of its baseline.
    std::string textWith(const Pair& pair) const;

private:
    struct Line {
        Pattern pattern;
        std::string rewrite;
        int number;
        Side side;
    };

    void addRenaming(std::string_view line, int number);
    /// Returns the number of matches. Throws an Error if the name grows without bound.
    int apply(const Line& line, std::string& name) const;

    std::string m_path;
    std::string m_text;
    std::vector<Line> m_lines;
    std::vector<Pair> m_pairs;
};

/// A map that gives these rows their partners and views again, with no search. With `kept`, it is that map and then
/// what was found beyond it.
std::string mapOfRows(const std::vector<PairRow>& rows, const NameMap& kept = {});

} // namespace ts
