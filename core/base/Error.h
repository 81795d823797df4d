#pragma once

#include <stdexcept>
#include <string>

namespace ts {

/// What went wrong, in parts, so that the terminal, a banner and a test each take what they need. Any part may be
/// empty.
struct Problem {
    std::string file;
    std::string place;
    std::string cause;
    std::string remedy;

    /// "file: place: cause; remedy". It holds text from files as it is: pass it through printable() to show it.
    std::string text() const;
    bool operator==(const Problem&) const = default;
};

class Error : public std::runtime_error {
public:
    explicit Error(Problem problem);
    const Problem& problem() const { return m_problem; }

private:
    Problem m_problem;
};

/// The error for a file that ends early, or whose lengths or offsets make no sense.
[[noreturn]] void throwDamaged(const std::string& file, const std::string& place, const std::string& cause);

/// The Problem behind any exception. `file` and `place` fill in the parts that it lacks.
Problem problemOf(const std::exception& error, const std::string& file = {}, const std::string& place = {});

/// The system's wording of an errno value, in lower case.
std::string systemCause(int errorNumber);

} // namespace ts
