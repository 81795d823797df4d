#include "core/tables/WorkbookCheck.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>

namespace ts {
namespace {

/// Whether the deflated XML in a range of the file ends with the closing tag of its root.
bool isClosedXml(const Bytes& file, std::uint64_t at, std::uint64_t end) {
    constexpr std::size_t step = 1U << 16U;
    const auto state = std::make_unique<inflate_state>();
    isal_inflate_init(state.get());
    std::string packed;
    std::string text(step, '\0');
    std::string closingTag;
    std::string tail;
    while (state->block_state != ISAL_BLOCK_FINISH) {
        if (state->avail_in == 0) {
            packed = file.read(at, std::min<std::uint64_t>(step, end - at));
            at += packed.size();
            state->next_in = reinterpret_cast<std::uint8_t*>(packed.data());
            state->avail_in = packed.size();
        }
        state->next_out = reinterpret_cast<std::uint8_t*>(text.data());
        state->avail_out = step;
        if (isal_inflate(state.get()) != ISAL_DECOMP_OK || (packed.empty() && state->avail_out == step))
            return false;
        const std::string_view piece(text.data(), step - state->avail_out);
        if (const std::size_t root = closingTag.empty() ? piece.find('<', 1) : std::string::npos; // after <?xml … ?>
            root != std::string::npos)
            closingTag = "</" + std::string(piece.substr(root + 1, piece.find_first_of(" >", root) - root - 1)) + ">";
        tail.erase(0, tail.size() - std::min(tail.size(), closingTag.size())).append(piece);
    }
    return !closingTag.empty() && trimmed(tail).ends_with(closingTag);
}

} // namespace

bool isWholeWorkbook(const std::string& path, const std::vector<std::uint64_t>& rowBytes) {
    constexpr std::size_t headerSize = 30; // of a zip member; this writer fills in the sizes there
    const BytesPtr file = openInputFile(path);
    std::size_t sheets = 0;
    for (std::uint64_t at = 0;;) {
        const std::string header = file->read(at, headerSize);
        if (!header.starts_with("PK\3\4"))
            return sheets == rowBytes.size();
        const std::string name = file->read(at + headerSize, load<std::uint16_t>(&header[26]));
        const std::uint64_t start = at + headerSize + name.size() + load<std::uint16_t>(&header[28]);
        at = start + load<std::uint32_t>(&header[18]);
        if (name.starts_with("xl/worksheets/sheet") && load<std::uint32_t>(&header[22]) < rowBytes.at(sheets++))
            return false;
        if (!name.ends_with(".png") && !isClosedXml(*file, start, at))
            return false;
    }
}

} // namespace ts
