// A torch.distributed.checkpoint: the pickle .metadata says where in which .distcp file each chunk's torch.save lies.
#include "core/base/Text.h"
#include "core/dumps/Formats.h"
#include "core/dumps/NamedFiles.h"
#include "core/dumps/pickle/Meaning.h"
#include "core/tensor/Tiled.h"

#include <algorithm>

namespace ts {
namespace {

using pickle::Kind;
using pickle::Ref;

constexpr std::uint64_t longestPlainItem = 1 << 20;

/// Parses a chunk, which is done when its values are first needed.
TensorPtr chunkTensor(const BytesPtr& bytes, DType type, const Shape& extent, const std::string& place) try {
    if (bytes->size() > 8 && bytes->read(8, 1) == "{")
        throw Error({.cause = "it is stored as safetensors, which is not read",
                     .remedy = "save it in DCP's default serialization_format"});
    const FileIndex chunk = readEmbedded(bytes, {});
    if (chunk.isAlone() && chunk.tensors.front().problem)
        throw Error(*chunk.tensors.front().problem);
    const TensorPtr tensor = chunk.isAlone() ? chunk.tensors.front().tensor : nullptr;
    if (!tensor || tensor->dtypeName() != nameOf(type) || tensor->shape() != extent)
        throwDamaged(bytes->path(), {},
                     "it is not the " + std::string(nameOf(type)) + " " + toText(extent) + " that .metadata lists");
    return tensor;
} catch (const Error& error) {
    throw Error(problemOf(error, bytes->path(), place));
}

class DcpReader {
public:
    DcpReader(pickle::Document& document, const ReadOptions& options)
        : m_meaning(document), m_options(options), m_files(document.path()) {}

    FileIndex read(Ref root) {
        Ref storage = field(root, "storage_data");
        Ref items = field(root, "state_dict_metadata");
        if (storage->kind != Kind::Dict || items->kind != Kind::Dict)
            m_meaning.fail("its storage_data and state_dict_metadata are no dicts");
        for (std::size_t i = 0; i < storage->items.size(); i += 2) {
            Ref offset = optionalField(storage->items[i], "offset");
            std::pair key(textOf(field(storage->items[i], "fqn")), offset ? m_meaning.integers(offset) : Shape());
            m_meaning.budget().keep(128 + key.first.size() + 8 * key.second.size());
            m_storage[std::move(key)] = storage->items[i + 1];
        }
        for (std::size_t i = 0; i < items->items.size(); i += 2)
            add(textOf(items->items[i]), items->items[i + 1]);
        for (const auto& [_, place] : m_storage) // a rank's file may hold only empty chunks
            m_files.open(textOf(field(place, "relative_path")));
        m_index.shards = m_files.paths();
        m_index.bytes = m_files.bytes();
        return std::move(m_index);
    }

private:
    /// Null if it is absent or None.
    Ref optionalField(Ref object, std::string_view name) {
        Ref state = object->kind == Kind::Object ? object->detail->state : nullptr;
        Ref value = m_meaning.lookUp(state && state->isSequence() ? m_meaning.item(state, 1) : state, name);
        return value && value->kind != Kind::None ? value : nullptr;
    }

    Ref field(Ref object, std::string_view name) {
        Ref value = optionalField(object, name);
        if (!value)
            m_meaning.fail("a record lacks its '" + std::string(name) + "'");
        return value;
    }

    std::string textOf(Ref value) {
        const std::optional<std::string> text = m_meaning.text(value);
        if (!text)
            m_meaning.fail("a name is no text");
        return *text;
    }

    void add(const std::string& name, Ref item) {
        m_meaning.budget().keep(3 * sizeof(NamedTensor) + 2 * name.size());
        try {
            if (pickle::Meaning::calleeOf(item).ends_with(".BytesStorageMetadata"))
                addPlain(name);
            else
                m_index.tensors.push_back({.name = name, .tensor = tensorOf(name, item)});
        } catch (const Unsupported& why) {
            m_meaning.budget().step(200);
            m_index.skip(m_meaning.path(), {.name = name}, why);
        } catch (const Error& error) {
            throw Error(problemOf(error, m_meaning.path(), FileIndex::placeOf(name)));
        }
    }

    BytesPtr bytesOf(const std::string& name, const Shape& offsets) {
        const auto found = m_storage.find({name, offsets});
        if (found == m_storage.end())
            m_meaning.fail("it does not say where the chunk at " + toText(offsets) + " is stored");
        Ref place = found->second;
        BytesPtr bytes =
            slice(m_files.open(textOf(field(place, "relative_path"))), m_meaning.integer(field(place, "offset")),
                  m_meaning.integer(field(place, "length")), {});
        if (Ref transforms = optionalField(place, "transform_descriptors"); transforms && !transforms->items.empty())
            throw Unsupported("it is stored through the extension " + transforms->items.front()->text +
                              ", which is not supported");
        return bytes;
    }

    void addPlain(const std::string& name) {
        const BytesPtr bytes = bytesOf(name, {});
        if (bytes->size() > longestPlainItem)
            throw Unsupported::noNumbers("it is a pickled object of " + byteSize(bytes->size()));
        m_meaning.budget().step(bytes->size() / 16);
        FileIndex item;
        try {
            item = readEmbedded(bytes, m_options);
        } catch (const Error& error) {
            throw Unsupported::noNumbers("it is an object that cannot be read: " + error.problem().cause);
        }
        if (!item.tensors.empty())
            m_index.skip(m_meaning.path(), name, "it is a pickled object, whose arrays are not read");
        item.tensors.clear();
        m_index.addUnder(name, FileIndex::placeOf(name), std::move(item));
    }

    DType dtypeOf(Ref properties) {
        Ref state = properties->kind == Kind::Object ? properties->detail->state : nullptr;
        const std::string& name =
            (state && state->isSequence() ? m_meaning.item(state, 0) : field(properties, "dtype"))->text;
        if (const std::optional<DType> type = findDType(&DTypeInfo::torchName, split(name, ".").back()))
            return *type;
        throw Unsupported("the dtype " + name + " is not supported");
    }

    TensorPtr tensorOf(const std::string& name, Ref item) {
        const Shape shape = m_meaning.integers(field(item, "size"));
        const DType type = dtypeOf(field(item, "properties"));
        std::vector<Tile> tiles;
        for (Ref chunk : field(item, "chunks")->items) {
            const Box box{m_meaning.integers(field(chunk, "offsets")), m_meaning.integers(field(chunk, "sizes"))};
            if (std::ranges::count(box.extent, 0) > 0)
                continue;
            m_meaning.budget().keep(2 * sizeof(Tile) + 256 + 24 * shape.size());
            tiles.push_back({box, [bytes = bytesOf(name, box.start), type, box] {
                                 return chunkTensor(bytes, type, box.extent, "the chunk at " + toText(box.start));
                             }});
        }
        TensorPtr tensor = tiled(type, shape, std::move(tiles));
        if (!tensor)
            throw Unsupported("its chunks do not fill its shape " + toText(shape) + " exactly once");
        return tensor;
    }

    pickle::Meaning m_meaning;
    const ReadOptions& m_options;
    NamedFiles m_files;
    /// By a tensor's name and a chunk's offsets.
    std::map<std::pair<std::string, Shape>, Ref> m_storage;
    FileIndex m_index;
};

} // namespace

FileIndex readDcp(ByteReader& file, const ReadOptions& options) {
    file.describeAs("pickle");
    pickle::Document document(file, *options.budget);
    return DcpReader(document, options).read(document.root());
}

} // namespace ts
