// Tensors over the memory of Python's arrays.
#include "app/python/bindings/Bindings.h"
#include "core/compute/Chunks.h"
#include "core/cpu/Parallel.h"
#include "core/dumps/pickle/DerivedTensors.h"
#include "gpu/Lent.h"

#include <map>
#include <numeric>

namespace ts::python {
namespace {

using AnyArray = nb::ndarray<nb::ro>;

Shape shapeOf(const AnyArray& array) {
    return {array.shape_ptr(), array.shape_ptr() + array.ndim()};
}

bool isRowMajor(const AnyArray& array) {
    Index stride = 1;
    for (std::size_t axis = array.ndim(); axis-- > 0; stride *= static_cast<Index>(array.shape(axis)))
        if (array.shape(axis) != 1 && array.stride(axis) != stride)
            return false;
    return true;
}

/// It keeps the array alive. Strides may be 0 or negative.
class Borrowed final : public Tensor {
public:
    Borrowed(DType type, const AnyArray& array)
        : Tensor(type, shapeOf(array)), m_array(array),
          m_strides(array.stride_ptr(), array.stride_ptr() + array.ndim()), m_isContiguous(isRowMajor(array)) {}

    bool isScattered() const override { return !m_isContiguous && std::abs(m_strides.back()) > 1; }

    void readRange(Index first, Index count, std::byte* out) const override {
        if (m_isContiguous && count > 0)
            std::memcpy(out, at(first), count * sizeOf(type()));
        else if (count > 0)
            Tensor::readRange(first, count, out);
    }

    void readBox(const Box& box, std::byte* out) const override {
        const Index origin = std::inner_product(box.start.begin(), box.start.end(), m_strides.begin(), Index{0});
        if (box.count() > 0)
            copyStrided(at(origin), m_strides, out, rowMajorStrides(box.extent), box.extent, sizeOf(type()));
    }

private:
    const std::byte* at(Index element) const {
        return static_cast<const std::byte*>(m_array.data()) + element * static_cast<Index>(sizeOf(type()));
    }

    AnyArray m_array;
    Shape m_strides;
    bool m_isContiguous;
};

/// As NumPy and PyTorch spell it.
std::string spellingOf(nb::dlpack::dtype type) {
    using enum nb::dlpack::dtype_code;
    static const std::map<nb::dlpack::dtype_code, std::string> sized{
        {Int, "int"}, {UInt, "uint"}, {Float, "float"}, {Bfloat, "bfloat"}, {Complex, "complex"}};
    static const std::map<nb::dlpack::dtype_code, std::string> fixed{{Bool, "bool"},
                                                                     {Float8_E4M3FN, "float8_e4m3fn"},
                                                                     {Float8_E4M3FNUZ, "float8_e4m3fnuz"},
                                                                     {Float8_E5M2, "float8_e5m2"},
                                                                     {Float8_E5M2FNUZ, "float8_e5m2fnuz"},
                                                                     {Float8_E8M0FNU, "float8_e8m0fnu"}};
    const auto code = static_cast<nb::dlpack::dtype_code>(type.code);
    if (type.lanes == 1 && sized.contains(code))
        return sized.at(code) + std::to_string(type.bits);
    return type.lanes == 1 && fixed.contains(code) ? fixed.at(code)
                                                   : "number " + std::to_string(type.code) + " of DLPack";
}

/// `dtype` says what the bits of the array are, if its own type does not.
DType checkedTypeOf(const std::string& place, const AnyArray& array, const std::optional<std::string>& dtype) {
    const std::string spelling = dtype.value_or(spellingOf(array.dtype()));
    const std::optional<DType> type = findDType(&DTypeInfo::torchName, spelling);
    if (!type || sizeOf(*type) != array.itemsize())
        throw Error(
            {.place = place, .cause = "the dtype " + spelling + " is not supported", .remedy = "cast it to float32"});
    if (!checkedCount(shapeOf(array)))
        throw Error({.place = place, .cause = "it has too many elements"});
    return *type;
}

HeldTensor borrow(const std::string& place, const AnyArray& array, const std::optional<std::string>& dtype) {
    const DType type = checkedTypeOf(place, array, dtype);
    const int device = array.device_type();
    if ((device != nb::device::cpu::value && device != nb::device::cuda_host::value) ||
        (array.size() > 0 && !array.data()))
        throw Error({.place = place, .cause = "its values are not in host memory"});

    return {std::make_shared<Borrowed>(type, array)};
}

/// Nothing if the kernels cannot take it where it lies.
std::optional<HeldTensor> borrowOnGpu(const std::string& place, const AnyArray& array,
                                      const std::optional<std::string>& dtype) {
    const DType type = checkedTypeOf(place, array, dtype);
    if (array.device_type() != nb::device::cuda::value || array.size() == 0 || !array.data() || !isRowMajor(array))
        return std::nullopt;
    TensorPtr lent =
        gpu::lentTensor(type, shapeOf(array), array.data(), array.device_id(), std::make_shared<AnyArray>(array));
    return lent ? std::optional(HeldTensor{std::move(lent)}) : std::nullopt;
}

/// What `readInto` gives: the tensor's own type, or f32 for one that NumPy lacks.
DType typeInNumpy(DType type) {
    return fitsFloat(type) && type != DType::F16 ? DType::F32 : type;
}

void readInto(const HeldTensor& held, const Coordinate& start, const nb::ndarray<nb::c_contig, nb::device::cpu>& out) {
    const Tensor& tensor = *held.tensor;
    const DType type = typeInNumpy(tensor.type());
    const Box box{start, {out.shape_ptr(), out.shape_ptr() + out.ndim()}};
    bool fits = out.itemsize() == sizeOf(type) && start.size() == out.ndim() && tensor.shape().size() == out.ndim();
    for (std::size_t axis = 0; fits && axis < start.size(); ++axis)
        fits = start[axis] >= 0 && start[axis] <= tensor.shape()[axis] - box.extent[axis];
    if (!fits)
        throw nb::index_error("the array does not fit the tensor");
    const auto read = [&](const Control& control) {
        const Tiling pieces(box, pieceElements);
        parallelFor(box.count() > 0 ? pieces.count() : 0, [&](std::size_t index) {
            control.check();
            const Box piece = pieces[static_cast<Index>(index)];
            std::byte* place = static_cast<std::byte*>(out.data()) + cellsBefore(piece, box) * sizeOf(type);
            if (type == tensor.type())
                tensor.readBox(piece, place);
            else
                decode(ChunkBuffer().read(tensor, piece), reinterpret_cast<float*>(place));
        });
    };
    if (box.count() > pieceElements)
        return runInterruptibly(0, read);
    const nb::gil_scoped_release released;
    read({});
}

} // namespace

void bindArrays(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<HeldTensor>(module, "Tensor")
        .def_prop_ro("shape", [](const HeldTensor& held) { return held.tensor->shape(); })
        .def_prop_ro("dtype", [](const HeldTensor& held) { return std::string(held.tensor->dtypeName()); })
        .def_prop_ro("numpy_dtype",
                     [](const HeldTensor& held) { return std::string(infoOf(typeInNumpy(held.tensor->type())).numpy); })
        .def("masked", [](const HeldTensor& held,
                          const HeldTensor& mask) { return HeldTensor{pickle::withMask(held.tensor, mask.tensor)}; })
        .def("read_into", readInto, "start"_a, "out"_a.noconvert());
    module.def("borrow", borrow, "place"_a, "array"_a.noconvert(), "dtype"_a.none() = nb::none());
    module.def("borrow_on_gpu", borrowOnGpu, "place"_a, "array"_a.noconvert(), "dtype"_a.none() = nb::none());
}

} // namespace ts::python
