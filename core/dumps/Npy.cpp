#include "core/base/Text.h"
#include "core/dumps/FileIndex.h"
#include "core/tensor/StoredTensor.h"

namespace ts {
namespace {

/// Splits the inside of a Python literal at each `separator` that is outside quotes and brackets.
std::vector<std::string_view> splitLiteral(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quote != 0) {
            i += c == '\\' ? 1 : 0;
            quote = c == quote ? '\0' : quote;
        } else if (c == '\'' || c == '"') {
            quote = c;
        } else if (c == '(' || c == '[' || c == '{') {
            ++depth;
        } else if (c == ')' || c == ']' || c == '}') {
            --depth;
        } else if (c == separator && depth == 0) {
            parts.push_back(trimmed(text.substr(start, i - start)));
            start = i + 1;
        }
    }
    if (const std::string_view last = trimmed(text.substr(start)); !last.empty())
        parts.push_back(last);
    return parts;
}

std::optional<std::string_view> between(std::string_view text, char open, char close) {
    if (text.size() < 2 || text.front() != open || text.back() != close)
        return std::nullopt;
    return text.substr(1, text.size() - 2);
}

std::optional<std::string_view> unquoted(std::string_view text) {
    if (text.starts_with('u'))
        text.remove_prefix(1);
    return text.starts_with('"') ? between(text, '"', '"') : between(text, '\'', '\'');
}

struct Header {
    /// Empty for records.
    std::string descr;
    bool fortran = false;
    Shape shape;
};

Header readHeader(ByteReader& file) {
    file.describeAs("npy header");
    if (file.take(6) != "\x93NUMPY")
        file.fail("this is not an npy array");
    const int major = file.number<std::uint8_t>();
    file.skip(1);
    if (major < 1 || major > 3)
        throw Error({.file = file.path(), .cause = "npy version " + std::to_string(major) + " is not supported"});
    const std::uint32_t length = major == 1 ? file.number<std::uint16_t>() : file.number<std::uint32_t>();
    if (length > 1U << 20U)
        file.fail("it claims to be longer than 1 MiB");
    std::map<std::string_view, std::string_view> fields;
    for (const std::string_view item : splitLiteral(between(trimmed(file.take(length)), '{', '}').value_or(""), ','))
        if (const auto sides = splitLiteral(item, ':'); sides.size() == 2)
            fields[unquoted(sides[0]).value_or("")] = sides[1];

    const std::optional<std::string_view> extents = between(fields["shape"], '(', ')');
    const std::string_view order = fields["fortran_order"];
    if (fields["descr"].empty() || !extents || (order != "True" && order != "False"))
        file.fail("it lacks descr, fortran_order or shape");
    Header header{.descr = std::string(unquoted(fields["descr"]).value_or("")), .fortran = order == "True"};
    for (std::string_view extent : splitLiteral(*extents, ',')) {
        if (extent.ends_with('L'))
            extent.remove_suffix(1);
        header.shape.push_back(parseNumber<Index>(extent).value_or(-1));
    }
    return header;
}

/// From a code such as "f4", "U12" or "M8[ns]", whether we read that type or not.
std::optional<std::uint64_t> dataSizeOf(std::string_view code, const Shape& shape) {
    const auto items = code.empty() ? std::nullopt : parseNumber<std::uint32_t>(code.substr(1, code.find('[') - 1));
    const std::optional<Index> count = checkedCount(shape);
    std::uint64_t size = 0;
    if (!items || !count || __builtin_mul_overflow(std::uint64_t{*items} * (code[0] == 'U' ? 4 : 1), *count, &size))
        return std::nullopt;
    return size;
}

} // namespace

FileIndex readNpy(ByteReader& file, const ReadOptions& options) {
    const Header header = readHeader(file);
    std::string_view code = header.descr;
    if (!code.empty() && std::string_view("<>=|").find(code.front()) != std::string_view::npos)
        code.remove_prefix(1);
    if (code == "O" || code == "O4" || code == "O8")
        return readPlainPickle(file, options);

    FileIndex index;
    std::optional<DType> type = findDType(&DTypeInfo::numpy, code);
    if (code == "V1" && options.raw.dtype && sizeOf(*options.raw.dtype) == 1)
        type = options.raw.dtype;
    if (type) {
        const Layout layout{.type = *type,
                            .shape = header.shape,
                            .strides = header.fortran ? columnMajorStrides(header.shape) : Shape{},
                            .bigEndian = header.descr.starts_with('>')};
        const BytesPtr data = slice(file.bytes(), file.position(), file.remaining(), "data");
        const TensorPtr tensor = storedTensor(data, layout, "byte " + std::to_string(file.position()));
        const bool isNarrow = code == "V1" && options.raw.narrow;
        index.tensors.push_back(
            {.tensor = isNarrow ? narrowValues(tensor, *options.raw.narrow) : tensor, .named = false});
    } else if (code == "V1") {
        index.skip(file.path(), {.named = false}, Unsupported("numpy does not record which one-byte type this is"),
                   "name it with --dtype, such as --dtype f8_e4m3fn");
    } else {
        index.skip(file.path(), {.named = false},
                   code.empty()
                       ? Unsupported::noNumbers("arrays of records are not supported, nor is what follows them")
                       : unsupportedNumpyType(header.descr));
    }
    if (const std::optional<std::uint64_t> size = dataSizeOf(code, header.shape); size && size <= file.remaining())
        index.end = file.position() + *size;
    return index;
}

} // namespace ts
