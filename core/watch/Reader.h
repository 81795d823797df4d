#pragma once

#include "core/base/Control.h"
#include "core/watch/Record.h"

#include <mutex>

namespace ts::watch {

/// The files of a watch folder's ranks, in order; or the path itself if it is one of them. None if it is neither.
std::vector<std::string> rankFilesAt(const std::string& path);

/// Reads a watch folder, joins its ranks, and later reads only what they have added.
class Reader {
public:
    explicit Reader(std::string path);
    ~Reader();

    /// The same record as before if nothing is new. It starts afresh if another run has replaced the files, and after
    /// it has thrown an Error or Cancelled. Any thread may call it.
    RecordPtr update(const Control& control = {});

private:
    class Progress;

    std::string m_path;
    std::mutex m_mutex;
    std::unique_ptr<Progress> m_progress;
};

} // namespace ts::watch
