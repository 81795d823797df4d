#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace ts {

/// Valid UTF-8: each byte that is not part of a character becomes the four characters \xNN, so different names stay
/// different.
std::string validUtf8(std::string_view text);
/// Like validUtf8, with control and text-direction characters escaped too: safe for a terminal or a one-line label.
std::string printable(std::string_view text);

/// UTF-8, with U+FFFD in the place of whatever is no character.
std::string mendedUtf8(std::string_view text);
std::string mendedUtf8(std::u16string_view text);

/// The number of characters in valid UTF-8.
std::size_t characterCount(std::string_view text);
/// At most the first `count` characters of valid UTF-8.
std::string_view firstCharacters(std::string_view text, std::size_t count);

/// The length of the byte-order mark at the start of a file, or 0.
std::size_t signatureLength(std::string_view head);

/// Turns a text file into valid UTF-8 without byte-order marks, piece by piece. A file without a mark is UTF-8.
class TextDecoder {
public:
    static constexpr std::size_t longestSignature = 4;

    /// `head` is the file's first few bytes.
    explicit TextDecoder(std::string_view head);

    /// Appends the next bytes to `text`. A character that is cut short waits for the rest, unless these are the last.
    void decode(std::string_view bytes, bool isLast, std::string& text);

private:
    using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
    static Converter open(const char* encoding);
    void convert(std::string_view bytes, bool isLast, std::string& text);

    Converter m_from;
    Converter m_to = open("UTF-8");
};

/// The same for a whole file.
std::string decodedText(std::string_view bytes);

} // namespace ts
