#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ts {

/// A path that may be written. Every writer needs one, and only an OutputGuard gives them out.
class Destination {
public:
    /// As it was typed.
    const std::string& path() const { return m_path; }

private:
    friend class OutputFile;
    friend class OutputGuard;
    explicit Destination(std::string path);

    std::string m_path;
    /// Absolute, and at the end of any links: a link is written through, not replaced.
    std::string m_place;
    /// It is a device, a pipe or a file that some process holds open, so it is added to and never replaced.
    bool m_isStream = false;
    /// The N of /dev/fd/N, under any name.
    std::optional<int> m_descriptor;
};

/// Keeps the outputs of one command from replacing its inputs or one another, under any spelling or link. Inputs and
/// outputs may be added in any order; the call that reveals a clash throws an Error.
class OutputGuard {
public:
    using Paths = std::vector<std::string>;

    OutputGuard() = default;
    explicit OutputGuard(Paths inputs) { addInputs(std::move(inputs)); }

    void addInputs(Paths inputs);
    /// For inputs that are costly to find. `find` is called only once an output turns out to exist.
    void addInputs(std::function<Paths()> find);

    /// It also tries whether the path can be written, and leaves nothing behind.
    Destination claim(const std::string& path);
    /// Nothing for an empty path, which is an option that was not given.
    std::optional<Destination> claimIfGiven(const std::string& path);
    /// Creates a folder for further outputs.
    void claimFolder(const std::string& path);

private:
    /// The device and the inode.
    using FileId = std::pair<std::uint64_t, std::uint64_t>;

    void spareInputs();

    std::vector<std::function<Paths()>> m_unseenInputs;
    std::set<FileId> m_inputs;
    /// The typed path of each output, by its place, and by its file if that exists.
    std::map<std::string, std::string> m_outputPlaces;
    std::map<FileId, std::string> m_outputFiles;
};

} // namespace ts
