#include "core/text/Unicode.h"

#include "core/base/Error.h"

#include <simdjson.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

namespace ts {
namespace {

/// Takes a character from the front of the text; a negative one stands for bytes that are none.
UChar32 takeCharacter(std::string_view& text) {
    std::size_t length = 0;
    UChar32 code = 0;
    U8_NEXT(text.data(), length, text.size(), code); // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
    text.remove_prefix(length);
    return code;
}

bool isControl(UChar32 code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

std::string escaped(std::string_view text, bool controlsToo) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
        return std::string(text);
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    while (!text.empty()) {
        std::string_view bytes = text;
        const UChar32 code = takeCharacter(text);
        bytes.remove_suffix(text.size());
        const bool isForbiddenInXml = code == 0xFFFE || code == 0xFFFF;
        if (code >= 0 && !isForbiddenInXml && !(controlsToo && isControl(code)))
            result += bytes;
        else
            for (const unsigned char byte : bytes)
                result += {'\\', 'x', digits[byte >> 4U], digits[byte & 15U]};
    }
    return result;
}

/// The encoding that a byte-order mark names, or null, and the mark's length.
std::pair<const char*, std::size_t> signatureOf(std::string_view head) {
    head = head.substr(0, TextDecoder::longestSignature);
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t length = 0;
    const char* name = ucnv_detectUnicodeSignature(head.data(), static_cast<int>(head.size()), &length, &status);
    return {name, length};
}

} // namespace

std::string validUtf8(std::string_view text) {
    return escaped(text, false);
}

std::string printable(std::string_view text) {
    return escaped(text, true);
}

std::string mendedUtf8(std::string_view text) {
    std::string result;
    return icu::UnicodeString::fromUTF8(text).toUTF8String(result);
}

std::string mendedUtf8(std::u16string_view text) {
    std::string result;
    return icu::UnicodeString(text.data(), static_cast<int>(text.size())).toUTF8String(result);
}

std::size_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); });
}

std::string_view firstCharacters(std::string_view text, std::size_t count) {
    std::string_view rest = text;
    for (; count > 0 && !rest.empty(); --count)
        takeCharacter(rest);
    return text.substr(0, text.size() - rest.size());
}

std::size_t signatureLength(std::string_view head) {
    return signatureOf(head).second;
}

TextDecoder::Converter TextDecoder::open(const char* encoding) {
    UErrorCode status = U_ZERO_ERROR;
    Converter converter(ucnv_open(encoding ? encoding : "UTF-8", &status), ucnv_close);
    return converter ? std::move(converter) : throw Error({.cause = u_errorName(status)});
}

TextDecoder::TextDecoder(std::string_view head) : m_from(open(signatureOf(head).first)) {}

void TextDecoder::convert(std::string_view bytes, bool isLast, std::string& text) {
    std::array<UChar, 1024> pivot{};
    std::array<char, 1 << 14> piece{};
    UChar* pivotSource = pivot.data();
    UChar* pivotTarget = pivot.data();
    const char* source = bytes.empty() ? "" : bytes.data();
    const char* const end = source + bytes.size();
    for (UErrorCode status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
        status = U_ZERO_ERROR;
        char* target = piece.data();
        ucnv_convertEx(m_to.get(), m_from.get(), &target, piece.data() + piece.size(), &source, end, pivot.data(),
                       &pivotSource, &pivotTarget, pivot.data() + pivot.size(), false, isLast, &status);
        text.append(piece.data(), target);
    }
}

void TextDecoder::decode(std::string_view bytes, bool isLast, std::string& text) {
    const std::size_t before = text.size();
    // ICU takes half as long to copy valid UTF-8 as a log takes to parse.
    UErrorCode status = U_ZERO_ERROR;
    if (ucnv_getType(m_from.get()) == UCNV_UTF8 && ucnv_toUCountPending(m_from.get(), &status) == 0 &&
        simdjson::validate_utf8(bytes))
        text += bytes;
    else
        convert(bytes, isLast, text);
    // Files that were joined by `cat` have a mark at each seam too.
    constexpr std::string_view mark = "\uFEFF";
    std::size_t kept = std::min(text.find(mark, before), text.size());
    for (std::size_t at = kept; at < text.size();) {
        const std::size_t next = std::min(text.find(mark, at += mark.size()), text.size());
        kept = std::copy(text.data() + at, text.data() + next, text.data() + kept) - text.data();
        at = next;
    }
    text.resize(kept);
}

std::string decodedText(std::string_view bytes) {
    std::string text;
    TextDecoder(bytes).decode(bytes, true, text);
    return text;
}

} // namespace ts
