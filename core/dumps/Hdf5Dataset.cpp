#include "core/dumps/FileIndex.h"
#include "core/dumps/Hdf5Library.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>

namespace ts::hdf5 {
namespace {

/// The dtype of a dataset and the type to ask the library for.
struct Element {
    DType type;
    Handle memoryType;
    /// The library does not convert 2-byte floats for us.
    bool swapsBytes = false;
};

std::string memberName(hid_t type, unsigned index) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, index), H5free_memory);
    return name ? name.get() : "";
}

Element integerElement(hid_t type) {
    const std::string code = (H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "i") + std::to_string(H5Tget_size(type));
    const std::optional<DType> dtype = findDType(&DTypeInfo::numpy, code);
    if (!dtype)
        throw Unsupported("integers of this size are not supported");
    Handle memory(H5Tcopy(H5Tget_sign(type) == H5T_SGN_NONE ? H5T_NATIVE_UINT8 : H5T_NATIVE_INT8));
    H5Tset_precision(*memory, 8 * sizeOf(*dtype));
    return {*dtype, std::move(memory)};
}

Element floatElement(hid_t type) {
    const std::size_t size = H5Tget_size(type);
    if (size == 4 || size == 8)
        return {size == 4 ? DType::F32 : DType::F64, Handle(H5Tcopy(size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE))};
    std::size_t exponentBits = 0;
    H5Tget_fields(type, nullptr, nullptr, &exponentBits, nullptr, nullptr);
    if (size != 2 || (exponentBits != 5 && exponentBits != 8))
        throw Unsupported("floats of " + std::to_string(size) + " bytes and this layout are not supported");
    return {exponentBits == 5 ? DType::F16 : DType::BF16, Handle(H5Tcopy(type)), H5Tget_order(type) == H5T_ORDER_BE};
}

std::optional<Element> complexElement(hid_t type) {
    const Handle real(H5Tget_member_type(type, 0));
    const Handle imaginary(H5Tget_member_type(type, 1));
    const std::size_t size = H5Tget_size(*real);
    if (H5Tget_class(*real) != H5T_FLOAT || H5Tequal(*real, *imaginary) <= 0 || (size != 4 && size != 8))
        return std::nullopt;
    const hid_t part = size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    Handle memory(H5Tcreate(H5T_COMPOUND, 2 * size));
    H5Tinsert(*memory, "r", 0, part);
    H5Tinsert(*memory, "i", size, part);
    return Element{size == 4 ? DType::C64 : DType::C128, std::move(memory)};
}

Element elementOf(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    const H5T_class_t kind = H5Tget_class(*type);
    const auto hasMembers = [&](std::string_view first, std::string_view second) {
        return H5Tget_nmembers(*type) == 2 && memberName(*type, 0) == first && memberName(*type, 1) == second;
    };
    if (kind == H5T_INTEGER)
        return integerElement(*type);
    if (kind == H5T_FLOAT)
        return floatElement(*type);
    if (kind == H5T_OPAQUE && H5Tget_size(*type) == 2)
        return {DType::BF16, Handle(H5Tcopy(*type))};
    if (kind == H5T_ENUM && H5Tget_size(*type) == 1 && hasMembers("FALSE", "TRUE"))
        return {DType::Bool, Handle(H5Tcopy(*type))};
    if (kind == H5T_COMPOUND && hasMembers("r", "i"))
        if (std::optional<Element> element = complexElement(*type))
            return std::move(*element);
    throw Unsupported(kind == H5T_STRING ? "it holds strings, not numbers" : "its HDF5 type is not a supported number");
}

/// Returns whether the dataset is chunked.
bool checkStorage(hid_t dataset) {
    const Handle properties(H5Dget_create_plist(dataset));
    const H5D_layout_t layout = H5Pget_layout(*properties);
    if (layout == H5D_VIRTUAL || H5Pget_external_count(*properties) > 0)
        throw Unsupported("its data is kept in other files");
    for (int index = 0; index < H5Pget_nfilters(*properties); ++index) {
        std::array<char, 64> name{};
        const H5Z_filter_t filter =
            H5Pget_filter2(*properties, index, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
        if (H5Zfilter_avail(filter) <= 0)
            throw Unsupported("it needs the missing filter " + std::to_string(filter) + " (" + name.data() + ")");
    }
    return layout == H5D_CHUNKED;
}

struct OpenDataset {
    const Tensor* owner;
    Handle file;
    Handle dataset;
    Element element;
};

/// A few datasets stay open, with their caches of inflated chunks; a folder may have more files than we may open.
std::deque<OpenDataset>& openDatasets() {
    static auto* datasets = new std::deque<OpenDataset>; // never destroyed: the library may be gone at exit
    return *datasets;
}

class DatasetTensor final : public Tensor {
public:
    DatasetTensor(DType type, Shape shape, BytesPtr file, std::string name, bool chunked)
        : Tensor(type, std::move(shape)), m_file(std::move(file)), m_name(std::move(name)), m_chunked(chunked) {}
    DatasetTensor(const DatasetTensor&) = delete;
    DatasetTensor& operator=(const DatasetTensor&) = delete;

    ~DatasetTensor() override {
        const auto lock = lockLibrary();
        std::erase_if(openDatasets(), [this](const OpenDataset& open) { return open.owner == this; });
    }

    bool isScattered() const override { return m_chunked; }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        const auto lock = lockLibrary();
        m_file->checkUnchanged();
        const OpenDataset& open = opened();
        const std::vector<hsize_t> start(box.start.begin(), box.start.end());
        const std::vector<hsize_t> extent(box.extent.begin(), box.extent.end());
        const Handle inFile(H5Dget_space(*open.dataset));
        const Handle inMemory(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
        if (!extent.empty())
            H5Sselect_hyperslab(*inFile, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr);
        const std::size_t bytes = box.count() * sizeOf(type());
        std::memset(out, 0, bytes); // unwritten chunks with no fill value leave the buffer as it is
        if (H5Dread(*open.dataset, *open.element.memoryType, *inMemory, *inFile, H5P_DEFAULT, out) < 0)
            fail();
        m_file->checkUnchanged();
        for (std::size_t i = 0; open.element.swapsBytes && i < bytes; i += 2)
            std::swap(out[i], out[i + 1]);
    }

private:
    [[noreturn]] void fail() const {
        throwDamaged(m_file->path(), FileIndex::placeOf(m_name), "the HDF5 library cannot read its values");
    }

    const OpenDataset& opened() const {
        std::deque<OpenDataset>& datasets = openDatasets();
        if (const auto found = std::ranges::find(datasets, this, &OpenDataset::owner); found != datasets.end())
            return *found;
        Handle file = openFile(m_file->path());
        const Handle access = accessWithinFile(H5P_DATASET_ACCESS);
        H5Pset_chunk_cache(*access, 10007, std::size_t{32} << 20, 1);
        Handle dataset(H5Dopen2(*file, m_name.c_str(), *access));
        if (!dataset)
            fail();
        Element element = elementOf(*dataset);
        if (element.type != type())
            fail();
        if (datasets.size() == 4)
            datasets.pop_front();
        datasets.push_back({this, std::move(file), std::move(dataset), std::move(element)});
        return datasets.back();
    }

    BytesPtr m_file;
    std::string m_name;
    bool m_chunked;
};

} // namespace

TensorPtr datasetTensor(BytesPtr file, const std::string& name, hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    if (H5Sget_simple_extent_type(*space) == H5S_NULL)
        throw Unsupported("it has a null dataspace");
    const DType type = elementOf(dataset).type;
    const bool chunked = checkStorage(dataset);
    std::array<hsize_t, H5S_MAX_RANK> extents{};
    const int rank = H5Sget_simple_extent_dims(*space, extents.data(), nullptr);
    Shape shape(extents.begin(), extents.begin() + std::max(rank, 0));
    if (rank < 0 || !checkedCount(shape))
        throwDamaged(file->path(), FileIndex::placeOf(name), "its shape is impossible");
    // Unwritten chunks take no room. Deflate packs at most 1032 bytes into one.
    if (const Index count = countOf(shape); count > Index{1} << 34 && std::cmp_greater(count / 65536, file->size()))
        throw Error({.file = file->path(),
                     .place = FileIndex::placeOf(name),
                     .cause = "its shape " + toText(shape) + " is far more than the file can hold"});
    return std::make_shared<DatasetTensor>(type, std::move(shape), std::move(file), name, chunked);
}

void closeCachedDatasets() {
    openDatasets().clear();
}

} // namespace ts::hdf5
