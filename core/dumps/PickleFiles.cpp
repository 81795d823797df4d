// The formats that are bare pickles: pickle.dump (Paddle's too) and torch.save from before version 1.6.
#include "core/dumps/Formats.h"
#include "core/dumps/pickle/LegacyFile.h"
#include "core/dumps/pickle/TensorWalk.h"

namespace ts {

FileIndex readPlainPickle(ByteReader& file, const ReadOptions& options) {
    file.describeAs("pickle");
    pickle::Document document(file, *options.budget);
    const std::string extension = extensionOf(file.path());
    const bool paddle = extension == "pdparams" || extension == "pdopt" || extension == "pdtensor";
    FileIndex index = pickle::findTensors(document, {}, {.paddle = paddle}, options);
    index.end = file.position();
    return index;
}

FileIndex readLegacyTorch(ByteReader& file, const ReadOptions& options) {
    pickle::LegacyFile legacy(file, *options.budget);
    FileIndex index = pickle::findTensors(legacy.document(), legacy.storages(), {}, options);
    index.end = file.position();
    return index;
}

} // namespace ts
