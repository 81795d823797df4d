#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"

#include <algorithm>
#include <cstdint>

namespace ts::pickle {

/// What all the pickles of one file may cost. A few bytes can refer to a container, a text or another pickle any number
/// of times, so the time and the memory are bounded by the size of the file and not by what it claims to hold.
class Budget {
public:
    /// `path` and `control` must outlive it.
    Budget(const std::string& path, std::uint64_t fileSize, const Control& control)
        : m_path(path), m_fileSize(fileSize), m_control(control) {}

    std::uint64_t fileSize() const { return m_fileSize; }

    /// A step is one instruction, or one look at an item.
    void step(std::uint64_t count = 1) {
        const std::uint64_t before = m_steps;
        m_steps += count;
        if (before / 4096 == m_steps / 4096)
            return;
        m_control.check();
        if (m_steps > 25'000'000 + 4 * m_fileSize)
            refuse("it takes too many steps to read");
    }

    /// Counts memory that outlives the pickles: names, tensors and warnings.
    void keep(std::uint64_t bytes) {
        m_kept += bytes;
        if (m_kept > std::min<std::uint64_t>((128 << 20) + 4 * m_fileSize, 512 << 20))
            refuse("its tensors and their names take too much memory");
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        throw Excess({.file = m_path,
                      .cause = "the pickle expands too far: " + cause,
                      .remedy = "save the tensors on their own, or in several files"});
    }

    /// The error of a file that is past a limit. Nothing more of it is read.
    class Excess : public Error {
    public:
        using Error::Error;
    };

private:
    const std::string& m_path;
    std::uint64_t m_fileSize;
    const Control& m_control;
    std::uint64_t m_steps = 0;
    std::uint64_t m_kept = 0;
};

} // namespace ts::pickle
