#include "core/dumps/Refusals.h"

#include "core/dumps/Formats.h"

#include <filesystem>

namespace ts {

Problem joblibRefusal(const std::string& path) {
    return {.file = path,
            .cause = "this is a file of joblib, which is not read",
            .remedy = "open it with joblib.load, and save its arrays with np.savez or pickle.dump"};
}

bool marksOrbax(std::string_view fileName) {
    return fileName == "_CHECKPOINT_METADATA" || fileName == "manifest.ocdbt";
}

std::optional<Problem> refusalOfCheckpoint(ByteReader& file) {
    const std::filesystem::path path = file.path();
    const std::string extension = extensionOf(file.path());
    if (extension == "distcp")
        return Problem{.file = path,
                       .cause = "this is one rank's file of a distributed checkpoint, which only the hidden file "
                                ".metadata describes",
                       .remedy = "open the checkpoint's folder; if that has no .metadata, a copy lost it, or it was "
                                 "saved with use_collectives=False, which is not read"};
    if (marksOrbax(path.filename().string()))
        return Problem{.file = path.has_parent_path() ? path.parent_path() : ".",
                       .cause = "this is an Orbax checkpoint, which is not read",
                       .remedy =
                           "restore it with Orbax, and save it with flax.serialization.to_bytes or as safetensors"};
    // joblib packs with zlib unless the name asks for another.
    const bool isPacked = holdsAt(file, 0, "x") || holdsAt(file, 0, "\x1F\x8B") || holdsAt(file, 0, "BZh") ||
                          holdsAt(file, 1, "7zXZ") || holdsAt(file, 0, "]") || holdsAt(file, 0, "\x04\x22\x4D\x18");
    if ((extension == "joblib" && isPacked) || (extension == "pkl" && holdsAt(file, 0, "x^")))
        return joblibRefusal(path);
    return std::nullopt;
}

std::optional<Problem> refusalOfModel(ByteReader& file) {
    const auto refuse = [&](const std::string& kind, const std::string& remedy) {
        return Problem{.file = file.path(), .cause = "this is " + kind + ", which is not read", .remedy = remedy};
    };
    const std::string extension = extensionOf(file.path());
    if (holdsAt(file, 4, "TFL3"))
        return refuse("a TensorFlow Lite model", "save the interpreter's get_tensor() with np.savez");
    if (holdsAt(file, 4, "ORTM"))
        return refuse("a model in ONNX Runtime's own format", "open the .onnx file that it was made from");
    if (holdsAt(file, 0, "ftrt") || holdsAt(file, 0, "ptrt"))
        return refuse("a TensorRT engine", "save its outputs with 'polygraphy run --save-outputs'");
    if (holdsAt(file, 0, "lmgg") || holdsAt(file, 0, "fmgg") || holdsAt(file, 0, "tjgg"))
        return refuse("a GGML file from before GGUF", "convert the model to GGUF");
    if (extension.starts_with("data-") && extension.find("-of-") != std::string::npos)
        return refuse("a part of a TensorFlow checkpoint", "read it with tf.train.load_checkpoint, and use np.savez");
    if (extension == "pdiparams")
        return refuse("the weights of a Paddle inference model", "load it, and give paddle.save its state_dict()");
    return std::nullopt;
}

} // namespace ts
