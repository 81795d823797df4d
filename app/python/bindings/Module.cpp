#include "app/cli/CommandLine.h"
#include "app/python/bindings/Bindings.h"
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <future>

namespace ts::python {
namespace {

void translateError(const std::exception_ptr& thrown, void* type) try {
    std::rethrow_exception(thrown);
} catch (const NoTensors& error) {
    Words lines = textsOf(error.warnings());
    lines.push_back(printable(error.problem().text()));
    PyErr_SetString(static_cast<PyObject*>(type), join(lines, "\n").c_str());
} catch (const Error& error) {
    PyErr_SetString(static_cast<PyObject*>(type), printable(error.problem().text()).c_str());
}

/// A flag also answers to the key that its option is stored under.
std::vector<std::tuple<Words, std::string, int, bool>> keywordsOf(const std::string& command) {
    CompareRequest request;
    const Options options = optionsOf(request);
    std::vector<std::tuple<Words, std::string, int, bool>> keywords;
    for (cli::Flag& flag : cli::flagsOf(command)) {
        if (const auto row = std::ranges::find(options, "--" + flag.names.front(), &Option::flag);
            row != options.end() && !row->key.empty())
            flag.names.push_back(row->key);
        keywords.emplace_back(flag.names, flag.help, flag.wordCount, flag.isList);
    }
    return keywords;
}

} // namespace

void runInterruptibly(int threads, const std::function<void(const Control&)>& work) {
    const std::stop_source stop;
    std::future<void> done = std::async(std::launch::async, [&] {
        try {
            withThreadCount(threads, [&] { work({.stop = stop.get_token()}); });
        } catch (const Error&) {
            throw;
        } catch (const std::exception& error) {
            throw Error(problemOf(error));
        }
    });
    const auto finishes = [&done] {
        const nb::gil_scoped_release released;
        return done.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    };
    while (!finishes()) {
        if (PyErr_CheckSignals() == 0)
            continue;
        nb::python_error interruption;
        stop.request_stop();
        while (!finishes()) {
        }
        interruption.restore();
        nb::raise_python_error();
    }
    done.get();
}

std::string textOf(const nb::bytes& bytes) {
    std::string text(bytes.c_str(), bytes.size());
    if (text.find('\0') != std::string::npos)
        throw nb::value_error("embedded null byte");
    return text;
}

Words wordsOf(const std::vector<nb::bytes>& words) {
    Words texts(words.size());
    std::ranges::transform(words, texts.begin(), textOf);
    return texts;
}

Words textsOf(const std::vector<Problem>& problems) {
    Words texts(problems.size());
    std::ranges::transform(problems, texts.begin(), [](const Problem& problem) { return printable(problem.text()); });
    return texts;
}

} // namespace ts::python

NB_MODULE(_core, core) {
    using namespace ts::python;
    nb::set_leak_warnings(false); // a result that a traceback holds at the exit is no leak
    const nb::object error = nb::steal(PyErr_NewExceptionWithDoc(
        "tensorscope.Error", "What the command exits 2 on, such as a damaged file.", nullptr, nullptr));
    core.attr("Error") = error;
    nb::register_exception_translator(translateError, error.inc_ref().ptr());
    core.attr("version") = TENSORSCOPE_VERSION;
    core.def("keywords", keywordsOf);
    bindArrays(core);
    bindDumps(core);
    bindComparisons(core);
}
