#include "core/dumps/MessagePack.h"

#include <limits>

namespace ts {
namespace {

std::uint64_t bigEndianNumber(ByteReader& file, unsigned bytes) {
    std::uint64_t number = 0;
    for (const unsigned char byte : file.take(bytes))
        number = number << 8U | byte;
    return number;
}

PackedHead packedScalar(PlainValue::Item value) {
    return {.type = PackedHead::Type::Scalar, .scalar = std::move(value)};
}

} // namespace

PackedHead readPackedHead(ByteReader& file) {
    using enum PackedHead::Type;
    const unsigned code = file.number<std::uint8_t>();
    // In each family, the number after the code doubles in width from one code to the next.
    const auto following = [&](unsigned first, unsigned bytes) {
        return bigEndianNumber(file, bytes << (code - first));
    };
    if (code < 0x80 || code >= 0xE0)
        return packedScalar(std::int64_t{static_cast<std::int8_t>(code)});
    if (code < 0xC0)
        return {code < 0x90 ? Map : code < 0xA0 ? List : Text, code & (code < 0xA0 ? 15U : 31U)};
    if (code == 0xC1)
        file.fail("no value starts with the byte C1");
    if (code <= 0xC3)
        return code == 0xC0 ? PackedHead() : packedScalar(code == 0xC3);
    if (code <= 0xC6)
        return {Binary, following(0xC4, 1)};
    if (code <= 0xC9)
        return {.type = Extension, .length = following(0xC7, 1), .extension = file.number<std::uint8_t>()};
    if (code == 0xCA)
        return packedScalar(std::bit_cast<float>(static_cast<std::uint32_t>(bigEndianNumber(file, 4))));
    if (code == 0xCB)
        return packedScalar(std::bit_cast<double>(bigEndianNumber(file, 8)));
    if (code <= 0xCF) {
        const std::uint64_t number = following(0xCC, 1);
        return number > std::numeric_limits<std::int64_t>::max() ? packedScalar(std::to_string(number))
                                                                 : packedScalar(static_cast<std::int64_t>(number));
    }
    if (code <= 0xD3) {
        const unsigned unused = 64 - (8U << (code - 0xD0));
        return packedScalar(static_cast<std::int64_t>(following(0xD0, 1) << unused) >> unused);
    }
    if (code <= 0xD8)
        return {.type = Extension, .length = 1U << (code - 0xD4), .extension = file.number<std::uint8_t>()};
    if (code <= 0xDB)
        return {Text, following(0xD9, 1)};
    return code <= 0xDD ? PackedHead{List, following(0xDC, 2)} : PackedHead{Map, following(0xDE, 2)};
}

} // namespace ts
