#include "core/exchange/TensorFiles.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/compute/Chunks.h"
#include "core/dumps/NpyHeader.h"
#include "core/exchange/Hdf5Writer.h"
#include "core/json/JsonWriter.h"
#include "core/tensor/Assembled.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <filesystem>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ts {
namespace {

class Widened final : public Tensor {
public:
    Widened(TensorPtr source, DType type) : Tensor(type, source->shape()), m_source(std::move(source)) {}

    void readRange(Index first, Index count, std::byte* out) const override {
        ChunkBuffer buffer;
        const Values values = buffer.read(*m_source, first, count);
        type() == DType::F32 ? decode(values, reinterpret_cast<float*>(out))
                             : decode(values, reinterpret_cast<double*>(out));
    }

private:
    TensorPtr m_source;
};

template <class Take> void forEachPiece(const Tensor& tensor, const Control& control, Take take) {
    ChunkBuffer buffer;
    for (Index first = 0; first < tensor.count(); first += pieceElements) {
        control.check();
        control.report(static_cast<double>(first) / static_cast<double>(tensor.count()));
        take(first, buffer.read(tensor, first, std::min(pieceElements, tensor.count() - first)));
    }
}

void writeBytes(OutputFile& file, const Tensor& tensor, const Control& control) {
    forEachPiece(tensor, control, [&](Index, Values values) {
        file.write({reinterpret_cast<const char*>(values.data), values.count * sizeOf(values.type)});
    });
}

void writeSafetensors(OutputFile& file, const std::string& name, const Tensor& tensor, const Control& control) {
    if (infoOf(tensor.type()).safetensors.empty())
        throw Error({.file = file.path(),
                     .cause = "safetensors has no " + std::string(nameOf(tensor.type())),
                     .remedy = "use .npy"});
    JsonWriter json;
    json.object([&] {
        json.key(name == "__metadata__" ? "values" : name).object([&] {
            json.field("dtype", infoOf(tensor.type()).safetensors);
            json.key("shape").array(tensor.shape());
            json.key("data_offsets").array(Shape{0, tensor.count() * static_cast<Index>(sizeOf(tensor.type()))});
        });
    });
    std::string header = json.finish();
    header.resize(divideUp(std::ssize(header), 8) * 8, ' ');
    std::string length;
    appendNumber(length, std::uint64_t{header.size()});
    file.write(length + header);
    writeBytes(file, tensor, control);
}

void writeCsv(OutputFile& file, const Tensor& tensor, const Control& control) {
    if (isComplex(tensor.type()))
        throw Error({.file = file.path(), .cause = "CSV cannot hold complex values", .remedy = "use .npy"});
    const Index columns = tensor.shape().size() < 2 ? 1 : tensor.shape().back();
    forEachPiece(tensor, control, [&](Index first, Values values) {
        std::string text;
        for (std::size_t i = 0; i < values.count; ++i)
            text.append(exactText(valueAt(values, i), fitsFloat(values.type) ? DType::F32 : values.type))
                .push_back((first + i + 1) % columns == 0 ? '\n' : ',');
        file.write(text);
    });
}

/// libtorch slows every start of a program that links it, so it lives in one of its own.
void writeTorch(OutputFile& file, TensorPtr tensor, const Control& control) {
    const std::string program = programBeside("tensorscope-torch");
    if (::access(program.c_str(), X_OK) != 0)
        throw Error({.file = file.path(),
                     .cause = "this build has no libtorch, which writing .pt needs",
                     .remedy = "use .safetensors, or install libtorch-dev and build again"});
    const DType type = tensor->type();
    if (type == DType::U64)
        throw Error({.file = file.path(), .cause = "libtorch has no u64", .remedy = "use .npy"});
    if (infoOf(type).torchStorage.empty())
        tensor = widened(tensor, isInteger(type) ? DType::F64 : DType::F32);
    std::vector<std::string> words{program, file.seekablePath(), std::string(nameOf(tensor->type()))};
    writeBytes(file, *tensor, control);
    file.flush();
    for (const Index extent : tensor->shape())
        words.push_back(std::to_string(extent));
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    int status = -1;
    if (::posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ) != 0 ||
        ::waitpid(child, &status, 0) < 0 || status != 0) {
        const bool lacksLibrary = WIFEXITED(status) && WEXITSTATUS(status) == 127; // the loader's status
        throw Error({.file = file.path(),
                     .cause = lacksLibrary ? "libtorch is not installed, which writing .pt needs"
                                           : "tensorscope-torch could not write it",
                     .remedy = lacksLibrary ? "install it, or use .safetensors"
                                            : "check the free space and memory, or use .safetensors"});
    }
}

} // namespace

TensorPtr widened(const TensorPtr& tensor, DType type) {
    return tensor->type() == type ? tensor : std::make_shared<Widened>(tensor, type);
}

TensorPtr boxOf(TensorPtr tensor, const Box& box) {
    for (std::size_t axis = 0; axis < box.extent.size(); ++axis)
        tensor = narrowed(tensor, axis, box.start[axis], box.extent[axis]);
    return tensor;
}

TensorPtr sliced(const TensorPtr& tensor, std::string_view text) {
    const auto refuse = [&] {
        return Error({.place = "--slice",
                      .cause = "'" + std::string(text) + "' is no slice of the shape " + toText(tensor->shape()),
                      .remedy = "write it like '0, 16:32, :'"});
    };
    const std::vector<std::string_view> parts = split(text, ",");
    if (parts.size() > tensor->shape().size())
        throw refuse();
    Box box = Box::whole(tensor->shape());
    Shape shape;
    for (std::size_t axis = 0; axis < box.extent.size(); ++axis) {
        const Index length = box.extent[axis];
        const std::vector<std::string_view> ends = split(axis < parts.size() ? parts[axis] : ":", ":");
        const auto placeOf = [&](std::string_view word, Index usual) {
            const std::optional<Index> number = trimmed(word).empty() ? usual : parseNumber<Index>(trimmed(word));
            if (!number || ends.size() > 2)
                throw refuse();
            return *number < 0 ? *number + length : *number;
        };
        if (ends.size() == 1) {
            box.start[axis] = placeOf(ends[0], length);
            box.extent[axis] = 1;
            if (box.start[axis] < 0 || box.start[axis] >= length)
                throw refuse();
        } else {
            box.start[axis] = std::clamp<Index>(placeOf(ends[0], 0), 0, length);
            shape.push_back(box.extent[axis] =
                                std::clamp(placeOf(ends[1], length), box.start[axis], length) - box.start[axis]);
        }
    }
    return reshaped(boxOf(tensor, box), shape);
}

void writeTensorFile(const Destination& destination, const NamedTensor& named, const Control& control) {
    const std::string& path = destination.path();
    const std::string extension = lowerCase(std::filesystem::path(path).extension().string());
    if (std::ranges::count(tensorFileExtensions, extension) == 0)
        throw Error({.file = path,
                     .cause = "its name does not tell the format",
                     .remedy = "end it in .npy, .safetensors, .h5, .csv or .pt"});
    OutputFile file(destination);
    const TensorPtr& tensor = named.tensor;
    const bool isExotic = fitsFloat(tensor->type()) && tensor->type() > DType::F16;
    std::string name = named.name.empty() || named.name == "." ? "values" : printable(named.name);
    if (extension == ".h5") {
        std::ranges::replace(name, '/', '.');
        writeHdf5(file, {{name, tensor}}, {}, control);
    } else if (extension == ".npy") {
        const TensorPtr plain = isExotic ? widened(tensor, DType::F32) : tensor;
        file.write(npyHeader(plain->type(), plain->shape()));
        writeBytes(file, *plain, control);
    } else if (extension == ".safetensors") {
        writeSafetensors(
            file, name,
            *(isExotic && infoOf(tensor->type()).safetensors.empty() ? widened(tensor, DType::F32) : tensor), control);
    } else {
        extension == ".csv" ? writeCsv(file, *tensor, control) : writeTorch(file, tensor, control);
    }
    file.commit();
}

} // namespace ts
