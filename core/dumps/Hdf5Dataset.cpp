#include "core/dumps/Hdf5Library.h"

#include <array>
#include <cstdlib>

namespace ts::hdf5 {
namespace {

std::string memberName(hid_t type, unsigned index) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, index), H5free_memory);
    return name ? name.get() : "";
}

bool hasMembers(hid_t type, std::string_view first, std::string_view second) {
    return H5Tget_nmembers(type) == 2 && memberName(type, 0) == first && memberName(type, 1) == second;
}

std::optional<Element> integerElement(hid_t type) {
    const std::string code = (H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "i") + std::to_string(H5Tget_size(type));
    const std::optional<DType> dtype = findDType(&DTypeInfo::numpy, code);
    if (!dtype)
        return std::nullopt;
    Handle memory(H5Tcopy(H5Tget_sign(type) == H5T_SGN_NONE ? H5T_NATIVE_UINT8 : H5T_NATIVE_INT8));
    H5Tset_precision(*memory, 8 * sizeOf(*dtype));
    return Element{*dtype, std::move(memory)};
}

std::optional<Element> floatElement(hid_t type) {
    const std::size_t size = H5Tget_size(type);
    if (size == 4 || size == 8)
        return Element{size == 4 ? DType::F32 : DType::F64,
                       Handle(H5Tcopy(size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE))};
    std::size_t exponentBits = 0;
    H5Tget_fields(type, nullptr, nullptr, &exponentBits, nullptr, nullptr);
    if (size != 2 || (exponentBits != 5 && exponentBits != 8))
        return std::nullopt;
    return Element{exponentBits == 5 ? DType::F16 : DType::BF16, Handle(H5Tcopy(type)),
                   H5Tget_order(type) == H5T_ORDER_BE};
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

Listed unread(std::string why) {
    return {{Listed::UnreadNumbers}, {}, std::move(why)};
}

Listed withoutNumbers(std::string why) {
    return {{Listed::NoNumbers}, {}, std::move(why)};
}

/// Why a dataset of this type has no Element.
Listed refusalOf(hid_t type) {
    const std::string size = " of " + std::to_string(H5Tget_size(type)) + " bytes";
    switch (H5Tget_class(type)) {
    case H5T_INTEGER: return unread("integers" + size + " are not supported");
    case H5T_FLOAT: return unread("floats" + size + " and this layout are not supported");
    case H5T_BITFIELD:
    case H5T_ENUM:
    case H5T_ARRAY: return unread("HDF5's bit fields, enums and array types are not supported");
    case H5T_STRING: return withoutNumbers("it holds strings, not numbers");
    default: break;
    }
    return hasMembers(type, "r", "i") ? unread("complex numbers" + size + " are not supported")
                                      : withoutNumbers("its HDF5 type is not a supported number");
}

} // namespace

std::optional<Element> elementOf(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    const H5T_class_t kind = H5Tget_class(*type);
    if (kind == H5T_INTEGER)
        return integerElement(*type);
    if (kind == H5T_FLOAT)
        return floatElement(*type);
    if (kind == H5T_OPAQUE && H5Tget_size(*type) == 2)
        return Element{DType::BF16, Handle(H5Tcopy(*type))};
    if (kind == H5T_ENUM && H5Tget_size(*type) == 1 && hasMembers(*type, "FALSE", "TRUE"))
        return Element{DType::Bool, Handle(H5Tcopy(*type))};
    if (kind == H5T_COMPOUND && hasMembers(*type, "r", "i"))
        return complexElement(*type);
    return std::nullopt;
}

Listed describe(hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    if (H5Sget_simple_extent_type(*space) == H5S_NULL)
        return withoutNumbers("it has a null dataspace");
    const Handle type(H5Dget_type(dataset));
    const std::optional<Element> element = elementOf(dataset);
    if (!element)
        return refusalOf(*type);
    const Handle properties(H5Dget_create_plist(dataset));
    const H5D_layout_t layout = H5Pget_layout(*properties);
    if (layout == H5D_VIRTUAL || H5Pget_external_count(*properties) > 0)
        return unread("its data is kept in other files");
    for (int index = 0; index < H5Pget_nfilters(*properties); ++index) {
        std::array<char, 64> name{};
        const H5Z_filter_t filter =
            H5Pget_filter2(*properties, index, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
        if (H5Zfilter_avail(filter) <= 0)
            return unread("it needs the missing filter " + std::to_string(filter) + " (" + name.data() + ")");
    }
    Listed::Facts facts{.type = element->type, .isChunked = layout == H5D_CHUNKED, .swapsBytes = element->swapsBytes};
    facts.rank = H5Sget_simple_extent_dims(*space, facts.extents.data(), nullptr);
    if (!facts.isChunked && H5Tequal(*type, *element->memoryType) > 0) {
        facts.offset = H5Dget_offset(dataset);
        facts.storedBytes = H5Dget_storage_size(dataset);
    }
    return {facts};
}

} // namespace ts::hdf5
