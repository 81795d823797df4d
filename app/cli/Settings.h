#pragma once

#include "core/investigation/Requests.h"

namespace CLI {
class App;
}

namespace ts::cli {

/// Turns the analyses' options into flags, and remembers those that are given, to lay them over any requests.
class Settings {
public:
    /// The flags of one analysis, or only those of these keys.
    void describe(CLI::App& command, std::string_view analysis, const Words& keys = {});
    /// The flags of every analysis, for `report` and the window.
    void describeAll(CLI::App& command);

    /// The first flag that was given to a command; empty if there is none.
    std::string firstGivenTo(const CLI::App& command) const;
    /// A list that is given replaces the one that is there. Throws an Error that names the flag.
    void applyTo(Requests& requests) const;

private:
    struct Given {
        const CLI::App* command;
        std::size_t analysis;
        std::size_t option;
        std::string flag;
        Words words;
    };

    void add(CLI::App& command, std::size_t analysis, std::size_t option, const std::string& flag,
             const std::string& group);

    Requests m_described;
    std::vector<Analysis> m_analyses = analysesOf(m_described);
    std::vector<Given> m_given;
};

} // namespace ts::cli
