#pragma once

#include "core/base/Bytes.h"

struct inflate_state; // NOLINT(readability-identifier-naming): ISA-L's

namespace ts::traces {

/// Inflates a gzip file of one or more members, from front to back.
class Gzip {
public:
    static bool isAtStartOf(const Bytes& file);

    explicit Gzip(BytesPtr file);
    ~Gzip();

    /// Returns fewer than `count` bytes only at the end. Throws if the file inflates far more than a trace does.
    std::size_t read(char* out, std::size_t count);
    /// How much of the file has been used.
    std::uint64_t position() const;
    /// Why the text ended early or cannot be trusted; empty if it is sound.
    const std::string& trouble() const { return m_trouble; }

private:
    void refill();
    void startMember();

    BytesPtr m_file;
    std::unique_ptr<inflate_state> m_state;
    std::string m_input;
    std::uint64_t m_offset = 0;
    std::uint64_t m_inflated = 0;
    bool m_ended = false;
    std::string m_trouble;
};

} // namespace ts::traces
