#include "core/base/Error.h"

#include <cctype>
#include <new>
#include <system_error>

namespace ts {

std::string Problem::text() const {
    std::string result;
    for (const std::string* part : {&file, &place})
        if (!part->empty())
            result += *part + ": ";
    result += cause;
    if (!remedy.empty())
        result += "; " + remedy;
    return result;
}

Error::Error(Problem problem) : std::runtime_error(problem.text()), m_problem(std::move(problem)) {}

void throwDamaged(const std::string& file, const std::string& place, const std::string& cause) {
    throw Error({.file = file,
                 .place = place,
                 .cause = "the file is truncated or damaged: " + cause,
                 .remedy = "if it is still being written or copied, open it again when it is complete"});
}

Problem problemOf(const std::exception& error, const std::string& file, const std::string& place) {
    Problem problem{.cause = error.what()};
    if (const auto* known = dynamic_cast<const Error*>(&error))
        problem = known->problem();
    else if (dynamic_cast<const std::bad_alloc*>(&error))
        problem.cause = "out of memory";
    if (problem.file.empty())
        problem.file = file;
    if (!place.empty() && problem.place.find(place) == std::string::npos)
        problem.place = problem.place.empty() ? place : place + ", " + problem.place;
    return problem;
}

std::string systemCause(int errorNumber) {
    std::string cause = std::generic_category().message(errorNumber);
    if (!cause.empty())
        cause[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(cause[0])));
    return cause;
}

} // namespace ts
