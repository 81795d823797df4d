// Flax's serialization: a tree of MessagePack maps, whose arrays are an extension type.
#include "core/dumps/Formats.h"
#include "core/dumps/MessagePack.h"
#include "core/quantised/NarrowTypes.h"
#include "core/tensor/StoredTensor.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

using Packed = PackedHead::Type;

enum FlaxExtension { FlaxArray = 1, FlaxComplex = 2, FlaxScalar = 3 };

class FlaxWalk {
public:
    FlaxWalk(ByteReader& file, const Control& control) : m_file(file), m_control(control) { file.describeAs({}); }

    FileIndex run() {
        visit(0);
        m_index.end = m_file.position();
        return std::move(m_index);
    }

private:
    void visit(int depth) {
        m_control.check();
        const PackedHead head = readPackedHead(m_file);
        if (head.type == Packed::Map || head.type == Packed::List)
            return visitItems(head, depth);
        m_kept += 3 * sizeof(NamedTensor) + 2 * m_name.size();
        if (m_kept > 512 << 20)
            throw Error({.file = m_file.path(), .cause = "its values and their names take over 512 MiB"});
        const std::uint64_t start = m_file.position();
        m_file.bytes()->require(start, head.length, FileIndex::placeOf(m_name));
        if (head.type == Packed::Scalar)
            addPlain({{head.scalar}});
        else if (head.type == Packed::Text && head.length <= 256)
            addPlain({{validUtf8(m_file.take(head.length))}});
        else if (head.type == Packed::Extension)
            addExtension(head.extension, start + head.length);
        m_file.seek(start + head.length);
    }

    void visitItems(const PackedHead& container, int depth) {
        if (depth > 500 || m_name.size() > 1 << 16)
            throw Error({.file = m_file.path(), .cause = "its maps nest beyond 500 levels, or 64 KiB of keys"});
        const std::string own = m_name;
        const std::pair before(m_index.tensors.size(), m_index.plain.size());
        bool isChunked = false;
        for (std::uint64_t item = 0; item < container.length; ++item) {
            const std::string key = container.type == Packed::Map ? readKey() : std::to_string(item);
            isChunked = isChunked || key == "__msgpack_chunked_array__";
            m_name.resize(own.size());
            m_name.append(depth > 0 ? "." : "").append(key);
            visit(depth + 1);
        }
        m_name = own;
        if (isChunked)
            joinChunks(before.first, before.second);
    }

    std::string readKey() {
        const PackedHead head = readPackedHead(m_file);
        if (const auto* number = std::get_if<std::int64_t>(&head.scalar))
            return std::to_string(*number);
        if (head.type != Packed::Text || head.length > 1 << 16)
            m_file.fail("a key is no text of up to 64 KiB");
        return std::string(m_file.take(head.length));
    }

    void addPlain(PlainValue value) { m_index.plain.push_back({m_name, std::move(value)}); }

    PackedHead expect(Packed type) {
        PackedHead head = readPackedHead(m_file);
        if (head.type != type)
            m_file.fail("'" + m_name + "' is not written as Flax writes it");
        return head;
    }

    void addExtension(int kind, std::uint64_t end) try {
        if (kind == FlaxComplex) {
            expect(Packed::List);
            return addPlain({{expect(Packed::Scalar).scalar, expect(Packed::Scalar).scalar}, true});
        }
        if (kind != FlaxArray && kind != FlaxScalar)
            throw Unsupported("the MessagePack extension " + std::to_string(kind) + " is not Flax's");
        TensorPtr tensor = readArray(end);
        if (kind == FlaxScalar && tensor->count() == 1)
            addPlain({{plainItemOf(*tensor)}});
        else
            m_index.tensors.push_back({.name = m_name, .tensor = std::move(tensor), .named = !m_name.empty()});
    } catch (const Unsupported& why) {
        m_index.skip(m_file.path(), {.name = m_name}, why);
    }

    TensorPtr readArray(std::uint64_t end) {
        expect(Packed::List);
        Shape shape(std::min<std::uint64_t>(expect(Packed::List).length, 64));
        for (Index& extent : shape) {
            const PlainValue::Item number = expect(Packed::Scalar).scalar;
            extent = std::holds_alternative<Index>(number) ? std::get<Index>(number) : -1;
        }
        const std::string dtype = readKey();
        const std::uint64_t length = expect(Packed::Binary).length;
        const auto* narrow = quantised::findNarrowType(&quantised::NarrowType::numpy, dtype);
        const std::optional<DType> type = narrow ? DType::U8 : findDType(&DTypeInfo::torchName, dtype);
        if (const std::string why = "the dtype " + dtype + " is not supported"; !type)
            throw dtype.starts_with("str") || dtype.starts_with("bytes") ? Unsupported::noNumbers(why)
                                                                         : Unsupported(why);
        const std::optional<Index> count = checkedCount(shape);
        if (!count || *count * sizeOf(*type) != length || m_file.position() + length != end)
            throwDamaged(m_file.path(), FileIndex::placeOf(m_name),
                         "its " + std::to_string(length) + " bytes do not fit the shape " + toText(shape));
        const TensorPtr tensor = storedTensor(slice(m_file.bytes(), m_file.position(), length, {}), {*type, shape});
        return narrow ? narrowValues(tensor, *narrow) : tensor;
    }

    /// What was found in the map of an array of over 1 GiB is its flat chunks, and the extents of its shape.
    void joinChunks(std::size_t firstTensor, std::size_t firstPlain) {
        Shape shape;
        for (const NamedValue& value : std::span(m_index.plain).subspan(firstPlain))
            if (const auto* extent = std::get_if<Index>(&value.value.items.front()))
                shape.push_back(*extent);
        std::vector<TensorPtr> chunks;
        Index count = 0;
        for (const NamedTensor& chunk : std::span(m_index.tensors).subspan(firstTensor)) {
            if (!chunk.tensor)
                return; // it says why
            count += chunks.emplace_back(chunk.tensor)->count();
            if (chunk.tensor->dtypeName() != chunks.front()->dtypeName() ||
                !chunk.name.ends_with("chunks." + std::to_string(chunks.size() - 1)))
                m_file.fail("the chunks of '" + m_name + "' differ in type, or are out of order");
        }
        if (chunks.empty() || shape.size() > 64 || checkedCount(shape) != count)
            m_file.fail("the chunks of '" + m_name + "' do not fill its shape " + toText(shape));
        m_index.plain.resize(firstPlain);
        m_index.tensors.resize(firstTensor);
        m_index.tensors.push_back(
            {.name = m_name, .tensor = concatenated(std::move(chunks), shape), .named = !m_name.empty()});
    }

    ByteReader& m_file;
    const Control& m_control;
    FileIndex m_index;
    std::string m_name;
    std::uint64_t m_kept = 0;
};

} // namespace

bool isFlax(ByteReader& file, const ReadOptions&) try {
    // It has no magic number, so it is a map with text for keys in which an array soon comes.
    ByteReader start(file.bytes());
    const unsigned first = file.size() < 8 ? 0 : static_cast<unsigned char>(file.at(0, 1).front());
    if ((first <= 0x80 || first > 0x8F) && first != 0xDE && first != 0xDF)
        return false;
    for (int values = 0; values < 10'000; ++values) {
        const PackedHead head = readPackedHead(start);
        if (values == 1 && head.type != Packed::Text)
            return false;
        if (head.type == Packed::Extension && head.extension == FlaxArray)
            return start.take(1) == "\x93" && readPackedHead(start).type == Packed::List;
        if (head.type != Packed::Map && head.type != Packed::List)
            start.skip(head.length);
    }
    return false;
} catch (const Error&) {
    return false;
}

FileIndex readFlax(ByteReader& file, const ReadOptions& options) {
    return FlaxWalk(file, options.control).run();
}

} // namespace ts
