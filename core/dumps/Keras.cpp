#include "core/dumps/Keras.h"

#include "core/dumps/Hdf5Library.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace ts {
namespace {

/// The library reads in child processes, which cannot inflate, so a deflated member is copied to a file without a name.
hdf5::File unpackedCopy(const BytesPtr& member, const Control& control) {
    std::error_code ignored;
    std::string name = std::filesystem::temp_directory_path(ignored) / "tensorscope-XXXXXX";
    const auto refuse = [&] {
        throw Error({.file = member->path(),
                     .cause = "cannot unpack its weights in the temporary folder: " + systemCause(errno),
                     .remedy = "set TMPDIR, or unzip it and open model.weights.h5"});
    };
    const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0)
        refuse();
    ::unlink(name.c_str());
    const std::shared_ptr<std::FILE> copy(::fdopen(descriptor, "w"), [](std::FILE* file) { return std::fclose(file); });
    for (std::uint64_t done = 0; done < member->size();) {
        control.check();
        const std::string block = member->read(done, std::min<std::uint64_t>(member->size() - done, 1 << 20));
        if (std::fwrite(block.data(), block.size(), 1, copy.get()) != 1 || std::fflush(copy.get()) != 0)
            refuse();
        done += block.size();
    }
    return {
        member, "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(descriptor), {0, member->size()}, copy};
}

} // namespace

FileIndex readKeras(const ZipArchive& zip, const ZipArchive::Member& weights, const ReadOptions& options) {
    const BytesPtr member = zip.open(weights);
    FileIndex index =
        hdf5::readIndex(weights.method == 0 ? hdf5::File{member, member->path(), {zip.startOf(weights), member->size()}}
                                            : unpackedCopy(member, options.control),
                        options.control);
    index.format = "keras";
    return index;
}

} // namespace ts
