// An ONNX model's initializers and constants, and a lone TensorProto.
#include "core/dumps/Formats.h"
#include "core/dumps/onnx/TensorProto.h"

namespace ts {
namespace onnx {
namespace {

constexpr int deepestGraph = 100;
constexpr std::size_t mostOnnxTensors = 1'000'000;

class ModelWalk {
public:
    ModelWalk(ByteReader& file, const Control& control) : m_file(file), m_control(control), m_others(file.path()) {
        file.describeAs({});
    }

    FileIndex model() {
        bool hasGraph = false;
        forEachField({0, m_file.size()}, [&](const WireField& field) {
            hasGraph = hasGraph || field.is(7);
            if (field.is(7))
                graph(field.content, 0);
        });
        if (!hasGraph)
            throwDamaged(m_file.path(), {}, "the model has no graph");
        return finish();
    }

    FileIndex loneTensor() {
        add({m_file, {0, m_file.size()}});
        return finish();
    }

private:
    template <class Visit> void forEachField(Span message, const Visit& visit) {
        while (const std::optional<WireField> field = takeField(m_file, message)) {
            m_control.check();
            visit(*field);
        }
    }

    void graph(Span message, int depth) {
        if (depth > deepestGraph)
            throw Error({.file = m_file.path(), .cause = "its graphs nest beyond 100 levels"});
        forEachField(message, [&](const WireField& field) {
            if (field.is(1))
                node(field.content, depth);
            else if (field.is(5))
                add({m_file, field.content});
            else if (field.is(15))
                addSparse(field.content, std::nullopt);
        });
    }

    void node(Span message, int depth) {
        std::optional<std::string> output;
        bool isConstant = false;
        forEachField(message, [&](const WireField& field) {
            if (field.is(2) && !output)
                output = textOf(m_file, field);
            else if (field.is(4))
                isConstant = textOf(m_file, field) == "Constant";
        });
        forEachField(message, [&](const WireField& attribute) {
            forEachField(attribute.is(5) ? attribute.content : Span(), [&](const WireField& field) {
                if (field.is(6) || field.is(11)) {
                    graph(field.content, depth + 1);
                } else if (field.is(22) && isConstant) {
                    addSparse(field.content, output);
                } else if (field.is(5) && isConstant) {
                    TensorProto value(m_file, field.content);
                    value.name = output.value_or(value.name);
                    add(value);
                }
            });
        });
    }

    void addSparse(Span message, const std::optional<std::string>& output) {
        forEachField(message, [&](const WireField& values) {
            if (values.is(1))
                m_index.skip(m_file.path(), newTensor(output.value_or(TensorProto(m_file, values.content).name)),
                             Unsupported("sparse ONNX tensors are not supported"));
        });
    }

    NamedTensor newTensor(const std::string& name) {
        m_nameBytes += name.size();
        if (m_index.tensors.size() + m_index.warnings.size() >= mostOnnxTensors || m_nameBytes > 256 << 20)
            throw Error({.file = m_file.path(), .cause = "it has over a million tensors, or 256 MiB of their names"});
        return {.name = name, .named = !name.empty()};
    }

    void add(const TensorProto& proto) {
        NamedTensor found = newTensor(proto.name);
        try {
            found.tensor = proto.tensor(m_file, m_others);
            m_index.tensors.push_back(std::move(found));
        } catch (const Unsupported& why) {
            m_index.skip(m_file.path(), newTensor(proto.name), why);
        } catch (const Error& error) {
            throw Error(problemOf(error, m_file.path(), FileIndex::placeOf(proto.name)));
        }
    }

    FileIndex finish() {
        m_index.shards = m_others.paths();
        m_index.bytes = m_others.bytes();
        return std::move(m_index);
    }

    ByteReader& m_file;
    const Control& m_control;
    NamedFiles m_others;
    FileIndex m_index;
    std::uint64_t m_nameBytes = 0;
};

/// Whether TensorProto has a field of that number and type.
bool isOfTensorProto(const WireField& field) {
    if (field.number == 2 || field.number == 14)
        return field.type == WireType::varint;
    if (field.type == WireType::varint)
        return field.number == 1 || field.number == 5 || field.number == 7 || field.number == 11;
    return field.type == WireType::length_delimited ? field.number <= 16
                                                    : field.is(4, WireType::fixed32) || field.is(10, WireType::fixed64);
}

} // namespace
} // namespace onnx

bool isOnnxModel(ByteReader& file, const ReadOptions&) {
    // The version, the producer, the graph or the operator sets come first.
    return extensionOf(file.path()) == "onnx" && file.size() > 0 &&
           std::string_view("\x08\x12\x3A\x42").find(file.at(0, 1)) != std::string_view::npos;
}

bool isOnnxTensor(ByteReader& file, const ReadOptions&) {
    if (extensionOf(file.path()) != "pb")
        return false;
    bool hasType = false;
    bool hasValues = false;
    onnx::Span message{0, file.size()};
    try {
        for (int fields = 0; fields < 1000 && message.size() > 0; ++fields) {
            const onnx::WireField field = *takeField(file, message);
            if (!onnx::isOfTensorProto(field))
                return false;
            hasType = hasType || (field.number == 2 && field.value > 0 && field.value < 64);
            hasValues = hasValues || (field.number > 3 && field.number != 12);
        }
    } catch (const Error&) {
        return hasType; // a tensor that is cut short
    }
    return hasType && hasValues;
}

FileIndex readOnnxModel(ByteReader& file, const ReadOptions& options) {
    return onnx::ModelWalk(file, options.control).model();
}

FileIndex readOnnxTensor(ByteReader& file, const ReadOptions& options) {
    return onnx::ModelWalk(file, options.control).loneTensor();
}

} // namespace ts
