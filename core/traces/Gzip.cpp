#include "core/traces/Gzip.h"

#include "core/base/Error.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>

namespace ts::traces {
namespace {

constexpr std::string_view magic = "\x1F\x8B";
constexpr std::uint64_t inputSize = 1 << 18;
constexpr std::uint64_t alwaysInflated = 256 << 20;
constexpr std::uint64_t highestRatio = 200;

} // namespace

bool Gzip::isAtStartOf(const Bytes& file) {
    return file.head(magic.size()) == magic;
}

Gzip::Gzip(BytesPtr file) : m_file(std::move(file)), m_state(std::make_unique<inflate_state>()) {
    isal_inflate_init(m_state.get());
    startMember();
}

Gzip::~Gzip() = default;

std::uint64_t Gzip::position() const {
    return m_offset - m_state->avail_in;
}

void Gzip::refill() {
    const std::uint64_t from = position();
    m_input = m_file->read(from, std::min(inputSize, m_file->size() - from));
    m_offset = from + m_input.size();
    m_state->next_in = reinterpret_cast<std::uint8_t*>(m_input.data());
    m_state->avail_in = static_cast<std::uint32_t>(m_input.size());
}

void Gzip::startMember() {
    if (m_state->avail_in < inputSize / 2 && m_offset < m_file->size()) // ISA-L wants a header in one piece
        refill();
    m_ended = !std::string_view(reinterpret_cast<const char*>(m_state->next_in), m_state->avail_in).starts_with(magic);
    isal_inflate_reset(m_state.get());
    m_state->crc_flag = ISAL_GZIP;
}

std::size_t Gzip::read(char* out, std::size_t count) {
    m_state->next_out = reinterpret_cast<std::uint8_t*>(out);
    m_state->avail_out = static_cast<std::uint32_t>(count);
    while (!m_ended && m_state->avail_out > 0) {
        if (m_state->avail_in == 0)
            refill();
        const auto before = std::pair(m_state->avail_in, m_state->avail_out);
        const int status = isal_inflate(m_state.get());
        if (status == ISAL_INCORRECT_CHECKSUM)
            m_trouble = "the gzip checksum does not match, so any value may be wrong";
        else if (status < 0)
            m_trouble = "the gzip stream is damaged";
        else if (m_state->block_state == ISAL_BLOCK_FINISH)
            startMember();
        else if (before == std::pair(m_state->avail_in, m_state->avail_out))
            m_trouble = "the gzip stream is truncated";
        m_ended = m_ended || !m_trouble.empty();
    }
    m_inflated += count - m_state->avail_out;
    if (m_inflated > alwaysInflated && m_inflated / highestRatio > position())
        throw Error({.file = m_file->path(),
                     .place = "byte " + std::to_string(position()),
                     .cause = "it inflates to more than 200 times its size",
                     .remedy = "if you trust it, unpack it first"});
    return count - m_state->avail_out;
}

} // namespace ts::traces
