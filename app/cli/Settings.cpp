#include "app/cli/Settings.h"

#include <CLI/CLI.hpp>

#include <algorithm>

namespace ts::cli {

void Settings::add(CLI::App& command, std::size_t analysis, std::size_t option, const std::string& flag,
                   const std::string& group) {
    const Option& row = m_analyses[analysis].options[option];
    const Field& field = row.field;
    const std::string help = row.help + (row.byDefault.empty() ? "" : " (default " + row.byDefault + ")");
    const auto keep = [=, this, &command](const Words& words) {
        m_given.push_back({&command, analysis, option, flag, words});
        return true;
    };
    if (field.wordCount == 0) {
        command
            .add_flag_function(
                row.otherFlags.empty() ? flag : flag + "," + row.otherFlags,
                [keep](std::int64_t count) { keep({count > 0 ? "true" : "false"}); }, help)
            ->check(CLI::TypeValidator<bool>().description(""))
            ->group(group);
        return;
    }
    CLI::Option* added = command.add_option(flag, CLI::callback_t(keep), help);
    added->group(group)->type_name(field.valueName)->type_size(field.wordCount)->trigger_on_parse(field.isList);
    if (!field.choices.empty())
        added->check(CLI::IsMember(field.choices));
}

void Settings::describe(CLI::App& command, std::string_view analysis, const Words& keys) {
    const std::size_t at = std::ranges::find(m_analyses, analysis, &Analysis::command) - m_analyses.begin();
    for (std::size_t option = 0; option < m_analyses[at].options.size(); ++option)
        if (const Option& row = m_analyses[at].options[option];
            !row.flag.empty() && (keys.empty() || std::ranges::count(keys, row.key) > 0))
            add(command, at, option, row.flag, "Options");
}

void Settings::describeAll(CLI::App& command) {
    for (std::size_t at = 0; at < m_analyses.size(); ++at)
        for (std::size_t option = 0; option < m_analyses[at].options.size(); ++option)
            if (const std::string& flag = m_analyses[at].jointFlags[option]; !flag.empty())
                add(command, at, option, flag, "Options of " + std::string(m_analyses[at].command));
}

std::string Settings::firstGivenTo(const CLI::App& command) const {
    const auto found = std::ranges::find(m_given, &command, &Given::command);
    return found == m_given.end() ? "" : found->flag;
}

void Settings::applyTo(Requests& requests) const {
    const std::vector<Analysis> analyses = analysesOf(requests);
    const auto optionOf = [&](const Given& given) -> const Option& {
        return analyses[given.analysis].options[given.option];
    };
    const auto refuse = [](const Given& given, const std::string& cause) {
        const std::string command = given.command->get_parent() ? given.command->get_name() + " " : "";
        throw Error({.place = given.flag, .cause = cause, .remedy = "see 'tensorscope " + command + "--help'"});
    };
    for (const Given& given : m_given)
        if (optionOf(given).field.isList)
            optionOf(given).field.set(Json::list());
    for (const Given& given : m_given) {
        try {
            optionOf(given).field.take(given.words);
        } catch (const Error& error) {
            if (!error.problem().file.empty())
                throw;
            refuse(given, error.problem().cause);
        }
    }
    const auto isGiven = [this](const char* flag) { return std::ranges::count(m_given, flag, &Given::flag) > 0; };
    if (requests.compare.strict && isGiven("--strict") && !isGiven("--pair")) // it is a check of names
        requests.compare.goesBeyondNames = false;
    const QuantFormat* quant = requests.rotate.rotation.quant;
    if (const auto group = std::ranges::find(m_given, "--group", &Given::flag);
        group != m_given.end() && quant && quant->fixesGroup())
        refuse(*group, std::string(quant->name) + " fixes its group at " + std::to_string(quant->quantiser.group));
    requests.check();
}

} // namespace ts::cli
