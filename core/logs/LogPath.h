#pragma once

#include "core/logs/RunReader.h"

#include <mutex>

namespace ts::logs {

/// The error of a path that gives no series.
class NoMetrics : public Error {
public:
    using Error::Error;
};

/// The runs at one path: a file, files joined by commas, or a folder. Any thread may use it.
class LogPath {
public:
    LogPath(std::string path, std::optional<std::string> label, ReadOptions options)
        : m_path(std::move(path)), m_label(std::move(label)), m_options(std::move(options)) {}

    /// Reads what is new, and returns all the runs; the same pointer as before if nothing has changed. Throws an Error.
    std::shared_ptr<const Runs> update(const Control& control = {});

private:
    struct Inner {
        RunReader reader;
        /// Nothing if it is out of date.
        std::optional<Runs> runs;
    };

    std::string labelOf(const std::string& inner, const std::string& column) const;
    Runs collect() const;
    [[noreturn]] void throwNoMetrics(const Runs& found) const;

    std::string m_path;
    std::optional<std::string> m_label;
    ReadOptions m_options;
    std::mutex m_mutex;
    /// By relative path, which is empty for the path itself.
    std::map<std::string, Inner> m_inner;
    std::shared_ptr<const Runs> m_result;
};

/// Keeps the series that `patterns` name, in which * stands for any text, and warns of restarts. With `strict`, a
/// pattern that names none is an Error.
Runs selectSeries(Runs runs, const std::vector<std::string>& patterns, bool strict);

} // namespace ts::logs
