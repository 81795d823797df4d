#include "core/compare/Rule.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>

namespace ts {
namespace {

using Condition = std::function<bool(const Differences&)>;

class Parser {
public:
    explicit Parser(std::string_view text) : m_text(text), m_rest(text) {}

    Condition parse() {
        Condition condition = alternatives();
        if (!peek().empty())
            fail("'and', 'or' or the end");
        return condition;
    }

private:
    std::string_view peek() {
        m_rest = trimmed(m_rest);
        const std::size_t end = m_rest.find_first_of(" \t\r\n()<>=");
        if (end != 0)
            return m_rest.substr(0, end);
        return m_rest.substr(0, m_rest[0] != '(' && m_rest[0] != ')' && m_rest.substr(1, 1) == "=" ? 2 : 1);
    }

    bool accept(std::string_view token) {
        if (lowerCase(peek()) != lowerCase(token))
            return false;
        m_rest.remove_prefix(token.size());
        return true;
    }

    [[noreturn]] void fail(const std::string& expected) {
        const std::string found = peek().empty() ? "the end" : "'" + std::string(peek()) + "'";
        throw Error(
            {.place = "--rule '" + std::string(m_text) + "'", .cause = "expected " + expected + ", not " + found});
    }

    Condition joined(std::string_view word, Condition (Parser::*operand)()) {
        std::vector<Condition> parts{(this->*operand)()};
        while (accept(word))
            parts.push_back((this->*operand)());
        return [parts, all = word == "and"](const Differences& differences) {
            const auto holds = [&](const Condition& part) { return part(differences); };
            return all ? std::ranges::all_of(parts, holds) : std::ranges::any_of(parts, holds);
        };
    }

    Condition alternatives() { return joined("or", &Parser::requirements); }
    Condition requirements() { return joined("and", &Parser::term); }

    Condition term() {
        if (!accept("("))
            return comparison();
        if (++m_depth > 100)
            fail("fewer parentheses");
        Condition inner = alternatives();
        if (!accept(")"))
            fail("')'");
        --m_depth;
        return inner;
    }

    Condition comparison() {
        double (*quantity)(const Differences&) = nullptr;
        if (accept("rel") || accept("rel_diff"))
            quantity = [](const Differences& d) { return d.relDiff; };
        else if (accept("max_abs") || accept("max_abs_diff"))
            quantity = [](const Differences& d) { return static_cast<double>(d.maxAbs); };
        else if (accept("mean_abs") || accept("mean_abs_diff"))
            quantity = [](const Differences& d) { return d.meanAbs; };
        else
            fail("rel, max_abs or mean_abs");
        const std::string_view sign = peek();
        if (!accept("<") && !accept("<=") && !accept(">") && !accept(">="))
            fail("<, <=, > or >=");
        const std::optional<double> limit = parseNumber<double>(peek());
        if (!limit || std::isnan(*limit))
            fail(peek().find(',') == std::string_view::npos ? "a number"
                                                            : "a number with a decimal point and no comma");
        accept(peek());
        return [quantity, limit = *limit, below = sign[0] == '<', orEqual = sign.size() == 2](const Differences& d) {
            const double value = quantity(d);
            return value == limit ? orEqual : (value < limit) == below;
        };
    }

    std::string_view m_text;
    std::string_view m_rest;
    int m_depth = 0;
};

} // namespace

Rule::Rule(const std::string& names, const std::string& condition)
    : m_names(names, "--rule"), m_condition(Parser(condition).parse()), m_text(names + ": " + condition) {}

} // namespace ts
