#include "core/exchange/Hdf5Writer.h"

#include "core/compute/Chunks.h"
#include "core/dumps/Hdf5Library.h"
#include "core/exchange/TensorFiles.h"

#include <algorithm>

namespace ts {
namespace {

using hdf5::Handle;

Handle typeOf(DType type) {
    if (isComplex(type)) { // as h5py writes it
        const hid_t part = type == DType::C64 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
        Handle pair(H5Tcreate(H5T_COMPOUND, sizeOf(type)));
        H5Tinsert(*pair, "r", 0, part);
        H5Tinsert(*pair, "i", sizeOf(type) / 2, part);
        return pair;
    }
    const std::array integers{H5T_STD_I64LE, H5T_STD_I32LE, H5T_STD_I16LE, H5T_STD_I8LE, H5T_STD_U64LE,
                              H5T_STD_U32LE, H5T_STD_U16LE, H5T_STD_U8LE,  H5T_STD_U8LE};
    return Handle(H5Tcopy(isInteger(type)      ? integers[static_cast<int>(type) - static_cast<int>(DType::I64)]
                          : type == DType::F64 ? H5T_IEEE_F64LE
                                               : H5T_IEEE_F32LE));
}

std::vector<hsize_t> sizesOf(const Shape& shape) {
    return {shape.begin(), shape.end()};
}

Handle spaceOf(const Shape& shape) {
    return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizesOf(shape).data(), nullptr));
}

class Writer {
public:
    explicit Writer(OutputFile& file) : m_path(file.path()) {
        const Handle access(H5Pcreate(H5P_FILE_ACCESS));
        H5Pset_file_locking(*access, false, true);
        H5Pset_sieve_buf_size(*access, 0); // or closing a dataset would write, and could tell nobody of a failure
        m_file = Handle(H5Fcreate(file.seekablePath().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *access));
        check(*m_file);
        H5Pset_create_intermediate_group(*m_links, 1);
    }

    /// The library is let go of while a piece is read, as that may need it on another thread.
    void add(const std::string& name, const Tensor& tensor, std::unique_lock<std::recursive_mutex>& lock,
             const Control& control) {
        const Handle type = typeOf(tensor.type());
        const Handle space = spaceOf(tensor.shape());
        const Handle dataset = create(name, type, space);
        const Tiling pieces(Box::whole(tensor.shape()), pieceElements);
        ChunkBuffer buffer;
        for (Index piece = 0; piece < pieces.count() && tensor.count() > 0; ++piece) {
            control.check();
            const Box box = pieces[piece];
            lock.unlock();
            std::exception_ptr failure;
            const std::byte* data = nullptr;
            try {
                data = buffer.read(tensor, box).data;
            } catch (...) {
                failure = std::current_exception();
            }
            lock.lock();
            if (failure)
                std::rethrow_exception(failure);
            if (!box.extent.empty())
                H5Sselect_hyperslab(*space, H5S_SELECT_SET, sizesOf(box.start).data(), nullptr,
                                    sizesOf(box.extent).data(), nullptr);
            check(H5Dwrite(*dataset, *type, *spaceOf(box.extent), *space, H5P_DEFAULT, data));
        }
    }

    void add(const NamedTexts& column) {
        const Handle type(H5Tcopy(H5T_C_S1));
        H5Tset_size(*type, H5T_VARIABLE);
        H5Tset_cset(*type, H5T_CSET_UTF8);
        std::vector<const char*> texts(column.texts.size());
        std::ranges::transform(column.texts, texts.begin(), &std::string::c_str);
        const Handle dataset = create(column.name, type, spaceOf({std::ssize(texts)}));
        check(texts.empty()
                  ? 0
                  : H5Dwrite(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(texts.data())));
    }

    void close() {
        check(H5Fflush(*m_file, H5F_SCOPE_GLOBAL));
        check(H5Fclose(m_file.release()));
    }

private:
    void check(std::int64_t status) const {
        if (status < 0)
            throw Error(
                {.file = m_path, .cause = "cannot write the HDF5 file", .remedy = "check the free space there"});
    }
    Handle create(const std::string& name, const Handle& type, const Handle& space) const {
        Handle dataset(H5Dcreate2(*m_file, name.c_str(), *type, *space, *m_links, H5P_DEFAULT, H5P_DEFAULT));
        check(*dataset);
        return dataset;
    }

    std::string m_path;
    Handle m_file;
    Handle m_links{H5Pcreate(H5P_LINK_CREATE)};
};

} // namespace

void writeHdf5(OutputFile& file, const std::vector<NamedTensor>& tensors, const std::vector<NamedTexts>& texts,
               const Control& control) {
    auto lock = hdf5::lockLibrary();
    Writer writer(file);
    for (const NamedTensor& each : tensors)
        writer.add(each.name, *(fitsFloat(each.tensor->type()) ? widened(each.tensor, DType::F32) : each.tensor), lock,
                   control);
    for (const NamedTexts& column : texts)
        writer.add(column);
    writer.close();
}

} // namespace ts
