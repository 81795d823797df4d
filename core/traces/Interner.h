#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace ts::traces {

/// Numbers texts in the order of their first appearance. 0 is the empty text.
class Interner {
public:
    Interner() { (*this)({}); }
    Interner(Interner&&) = default; // NOLINT(performance-noexcept-move-constructor): a deque's may throw
    Interner& operator=(Interner&&) = default;

    std::uint32_t operator()(std::string_view text) {
        if (const auto found = m_numbers.find(text); found != m_numbers.end())
            return found->second;
        const auto number = static_cast<std::uint32_t>(m_texts.size());
        m_numbers.emplace(m_texts.emplace_back(text), number);
        return number;
    }
    const std::string& operator[](std::uint32_t number) const { return m_texts[number]; }
    std::size_t size() const { return m_texts.size(); }

    /// Our number for each of another's.
    std::vector<std::uint32_t> adopt(const Interner& other) {
        std::vector<std::uint32_t> numbers;
        numbers.reserve(other.size());
        for (const std::string& text : other.m_texts)
            numbers.push_back((*this)(text));
        return numbers;
    }
    std::vector<std::string> texts() && {
        m_numbers.clear();
        return {std::make_move_iterator(m_texts.begin()), std::make_move_iterator(m_texts.end())};
    }

private:
    std::deque<std::string> m_texts;
    std::unordered_map<std::string_view, std::uint32_t> m_numbers;
};

} // namespace ts::traces
