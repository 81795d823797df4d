#include "core/sources/Source.h"

#include "core/base/Text.h"

#include <filesystem>

namespace ts {

std::string_view keyOf(SourceKind kind) {
    constexpr std::array keys{"dump", "precision_logs", "training_log", "trace", "result", "watch"};
    return keys[static_cast<std::size_t>(kind)];
}

std::string OpenSource::description() const {
    if (result)
        return (result->shard ? "part of a result, " : "saved result, ") +
               counted(std::ssize(result->comparison.rows), "pair");
    if (watched)
        return "watched run";
    if (dump && (runs || profile))
        return std::string("dumps") + (runs ? ", log" : "") + (profile ? ", trace" : "");
    if (dump) // the capture script writes SGLang's format too, so its name would mislead
        return (dump->format.starts_with("sglang") ? counted(std::ssize(dump->entries), "tensor") : dump->format) +
               ", " + byteSize(dump->bytes);
    if (runs)
        return runs->runs.front().format + ", " +
               (runs->runs.size() > 1 ? counted(std::ssize(runs->runs), "run")
                                      : grouped(std::ssize(runs->runs.front().series)) + " series");
    if (profile)
        return !profile->trace             ? "layerwise profile"
               : profile->ranks.size() > 1 ? "trace, " + counted(std::ssize(profile->ranks), "rank")
                                           : "trace, " + counted(profile->trace->events, "event");
    Index records = 0;
    for (const Worker& worker : logs->workers)
        records += std::ssize(worker.records);
    return "precision log, " + counted(records, "record");
}

std::vector<std::string> OpenSource::files() const {
    std::vector<std::string> all = dump ? dump->files : logs ? logs->files : std::vector<std::string>();
    if (watched)
        all = watched->files;
    if (runs)
        all.insert(all.end(), runs->files.begin(), runs->files.end());
    if (profile)
        all.insert(all.end(), profile->files.begin(), profile->files.end());
    return all;
}

std::string absolutePath(const std::string& path) {
    std::error_code ignored;
    std::filesystem::path absolute = std::filesystem::absolute(path, ignored);
    // ".." after a link does not lead where it seems to, so the system is asked about the folder.
    absolute =
        isAmong("..", path, "/") ? std::filesystem::weakly_canonical(absolute, ignored) : absolute.lexically_normal();
    return absolute.empty() ? path : (absolute.has_filename() ? absolute : absolute.parent_path()).string();
}

} // namespace ts
