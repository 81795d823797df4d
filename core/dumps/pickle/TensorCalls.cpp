#include "core/dumps/pickle/TensorCalls.h"

#include "core/base/Text.h"
#include "core/dumps/FileIndex.h"
#include "core/dumps/pickle/DerivedTensors.h"
#include "core/dumps/pickle/LegacyFile.h"

#include <algorithm>

namespace ts::pickle {
namespace {

constexpr Index largestSparse = Index{1} << 28;

} // namespace

TensorPtr TensorCalls::tensorOf(Ref call) {
    if (const auto known = m_knownTensors.find(call); known != m_knownTensors.end())
        return known->second;
    if (!isTensorCall(Meaning::calleeOf(call)))
        m_meaning.fail("a tensor is expected");
    const std::string_view kind = lastPart(Meaning::calleeOf(call), ".");
    m_meaning.budget().keep(400);
    TensorPtr tensor;
    if (kind == "_rebuild_tensor" || kind == "_rebuild_tensor_v2") {
        const Storage storage = storageOf(m_meaning.argument(call, 0));
        tensor = view(call, storage, storage.elements.type, m_meaning.optionalArgument(call, 6));
    } else if (kind == "_rebuild_tensor_v3") {
        tensor = typedView(call);
    } else if (kind == "_rebuild_qtensor") {
        tensor = quantised(call);
    } else if (kind.starts_with("_rebuild_sparse")) {
        tensor = sparse(call);
    } else if (kind == "_reconstruct") {
        tensor = reconstructed(call);
    } else if (kind == "_mareconstruct") {
        tensor = masked(call);
    } else if (kind == "_frombuffer") {
        tensor = fromBuffer(call);
    } else {
        throw kind == "_rebuild_nested_tensor" ? Unsupported("nested tensors are not supported")
                                               : Unsupported::noNumbers("it is a meta tensor, which has no values");
    }
    return m_knownTensors[call] = tensor;
}

Storage TensorCalls::storageOf(Ref value) {
    if (Meaning::calleeOf(value) != "torch.storage._load_from_bytes")
        return resolveStorage(m_meaning, value, m_storages);
    if (const auto known = m_knownStorages.find(value); known != m_knownStorages.end())
        return known->second;
    BytesPtr embedded = m_meaning.bytes(m_meaning.argument(value, 0));
    if (!embedded)
        m_meaning.fail("a storage's bytes are expected");
    ByteReader reader(std::move(embedded));
    LegacyFile file(reader, m_meaning.budget());
    Meaning inner(file.document());
    return m_knownStorages[value] = resolveStorage(inner, file.document().root(), file.storages());
}

TensorPtr TensorCalls::view(Ref call, const Storage& storage, std::optional<DType> type, Ref meta) {
    if (!type)
        throw Unsupported("the storage class " + storage.elements.name + " is not supported");
    const auto isSet = [&](std::string_view bit) {
        Ref value = m_meaning.lookUp(meta, bit);
        return value && value->integer != 0;
    };
    Layout layout{.type = *type,
                  .shape = m_meaning.integers(m_meaning.argument(call, 2)),
                  .strides = m_meaning.integers(m_meaning.argument(call, 3)),
                  .offset = m_meaning.integer(m_meaning.argument(call, 1)),
                  .bigEndian = storage.bigEndian,
                  .negated = isSet("neg"),
                  .conjugated = isSet("conj")};
    if (layout.strides.size() != layout.shape.size())
        m_meaning.fail("its strides do not match its shape");
    return storedTensor(storage.bytes, std::move(layout));
}

TensorPtr TensorCalls::typedView(Ref call) {
    const std::string& dtype = m_meaning.argument(call, 6)->text;
    const bool isFp4 = lastPart(dtype, ".") == "float4_e2m1fn_x2";
    const std::optional<DType> type = isFp4 ? DType::U8 : findDType(&DTypeInfo::torchName, lastPart(dtype, "."));
    if (!type)
        throw Unsupported("the dtype " + dtype + " is not supported");
    const TensorPtr stored =
        view(call, storageOf(m_meaning.argument(call, 0)), type, m_meaning.optionalArgument(call, 7));
    return isFp4 ? quantised::fp4Pairs(stored) : stored;
}

TensorPtr TensorCalls::quantised(Ref call) {
    const Storage storage = storageOf(m_meaning.argument(call, 0));
    TensorPtr stored = view(call, storage, storage.elements.type, nullptr);
    if (storage.elements.quantisedName.empty())
        m_meaning.fail("a quantised tensor lies in a " + storage.elements.name);
    Ref parameters = m_meaning.argument(call, 4);
    const std::string& scheme = m_meaning.item(parameters, 0)->text;
    Quantisation quantisation{.dtypeName = storage.elements.quantisedName};
    if (scheme == "torch.per_tensor_affine") {
        quantisation.scales = {m_meaning.number(m_meaning.item(parameters, 1))};
        quantisation.zeros = {m_meaning.number(m_meaning.item(parameters, 2))};
    } else if (scheme.starts_with("torch.per_channel_affine")) {
        const Index axis = m_meaning.integer(m_meaning.item(parameters, 3));
        if (axis < 0 || axis >= std::ssize(stored->shape()))
            m_meaning.fail("its quantisation axis is out of range");
        quantisation.axis = axis;
        quantisation.scales = numbersOf(m_meaning.item(parameters, 1), stored->shape()[axis]);
        quantisation.zeros = numbersOf(m_meaning.item(parameters, 2), stored->shape()[axis]);
    } else {
        throw Unsupported("the quantisation scheme " + scheme + " is not supported");
    }
    return dequantised(std::move(stored), std::move(quantisation));
}

std::vector<double> TensorCalls::numbersOf(Ref value, Index count) {
    const TensorPtr tensor = value->isSequence() ? nullptr : part(value);
    if (count > (1 << 24) || (tensor ? tensor->count() : std::ssize(value->items)) != count)
        m_meaning.fail("it does not have one scale and zero for each channel");
    m_meaning.budget().keep(count * (sizeof(double) + sizeof(Wide)));
    std::vector<double> numbers(count);
    if (tensor)
        std::ranges::transform(tensor->valuesIn(0, count), numbers.begin(),
                               [](Wide v) { return static_cast<double>(v); });
    else
        std::ranges::transform(value->items, numbers.begin(), [&](Ref item) { return m_meaning.number(item); });
    return numbers;
}

/// A tensor that another is made of. It must be a plain one, which also rules out a tensor made of itself.
TensorPtr TensorCalls::part(Ref call) {
    if (!lastPart(Meaning::calleeOf(call), ".").starts_with("_rebuild_tensor"))
        m_meaning.fail("a dense tensor is expected");
    return tensorOf(call);
}

TensorPtr TensorCalls::sparse(Ref call) {
    using enum SparseParts::Layout;
    const std::string& layout = m_meaning.argument(call, 0)->text;
    Ref data = m_meaning.argument(call, 1);
    if (layout != "torch.sparse_coo" && layout != "torch.sparse_csr" && layout != "torch.sparse_csc")
        throw Unsupported("the sparse layout " + layout + " is not supported");
    const std::size_t first = layout == "torch.sparse_coo" ? 0 : 1;
    SparseParts parts{.layout = first == 0                     ? Coordinates
                                : layout == "torch.sparse_csr" ? CompressedRows
                                                               : CompressedColumns,
                      .shape = m_meaning.integers(m_meaning.item(data, first + 2)),
                      .indices = part(m_meaning.item(data, first)),
                      .starts = first == 0 ? nullptr : part(m_meaning.item(data, 0)),
                      .values = part(m_meaning.item(data, first + 1)),
                      .path = m_meaning.path()};
    if (parts.starts && parts.shape.size() != 2)
        throw Unsupported("a compressed sparse tensor must have two dimensions");
    if (checkedCount(parts.shape).value_or(largestSparse + 1) > largestSparse ||
        parts.values->count() > largestSparse || parts.indices->count() > largestSparse ||
        (parts.starts && parts.starts->count() > largestSparse))
        throw Unsupported("the sparse tensor of shape " + toText(parts.shape) + " has over 2^28 elements");
    for (const TensorPtr& stored : {parts.indices, parts.starts, parts.values})
        if (stored && stored->isScattered()) // such a view may repeat one value, and it is loaded whole
            m_meaning.budget().step(stored->count());
    return densified(std::move(parts));
}

TensorPtr TensorCalls::array(Ref call, Ref data, Ref dtype, Shape shape, Shape strides) {
    if (Meaning::calleeOf(dtype) != "numpy.dtype")
        throw Unsupported::noNumbers("its numpy dtype is not a number");
    Ref code = m_meaning.argument(dtype, 0);
    const auto* narrow = code->text.starts_with("ml_dtypes.")
                             ? quantised::findNarrowType(&quantised::NarrowType::numpy, lastPart(code->text, "."))
                             : nullptr;
    std::optional<DType> type = narrow ? DType::U8
                                : code->text.starts_with("ml_dtypes.")
                                    ? findDType(&DTypeInfo::torchName, lastPart(code->text, "."))
                                    : findDType(&DTypeInfo::numpy, code->text);
    Ref state = dtype->detail->state;
    const bool hasFields = state && state->items.size() > 3 && state->items[3]->kind != Kind::None;
    if (hasFields)
        throw Unsupported::noNumbers("arrays of records are not supported");
    if (!type)
        throw unsupportedNumpyType(code->text);
    if ((m_paddle || m_meaning.isPaddles(call)) && type == DType::U16)
        type = DType::BF16;
    m_meaning.budget().keep(data->text.size());
    BytesPtr bytes = m_meaning.bytes(data);
    if (!bytes)
        m_meaning.fail("an array's bytes are expected");
    const TensorPtr stored =
        storedTensor(std::move(bytes), {.type = *type,
                                        .shape = std::move(shape),
                                        .strides = std::move(strides),
                                        .bigEndian = state && m_meaning.item(state, 1)->text == ">"});
    return narrow ? narrowValues(stored, *narrow) : stored;
}

TensorPtr TensorCalls::reconstructed(Ref call) {
    Ref state = call->detail->state;
    const Shape shape = m_meaning.integers(m_meaning.item(state, 1));
    const bool fortran = m_meaning.integer(m_meaning.item(state, 3)) != 0;
    return array(call, m_meaning.item(state, 4), m_meaning.item(state, 2), shape,
                 fortran ? columnMajorStrides(shape) : Shape{});
}

/// Its state is that of an array, and then the bytes of the mask in the same order.
TensorPtr TensorCalls::masked(Ref call) {
    TensorPtr values = reconstructed(call);
    Ref state = call->detail->state;
    BytesPtr mask = m_meaning.bytes(m_meaning.item(state, 5));
    if (!mask)
        m_meaning.fail("a mask's bytes are expected");
    const Shape strides =
        m_meaning.integer(m_meaning.item(state, 3)) != 0 ? columnMajorStrides(values->shape()) : Shape();
    return withMask(values, storedTensor(std::move(mask), {DType::Bool, values->shape(), strides}));
}

TensorPtr TensorCalls::scalar(Ref call) {
    return array(call, m_meaning.argument(call, 1), m_meaning.argument(call, 0), {}, {});
}

TensorPtr TensorCalls::fromBuffer(Ref call) {
    const Shape stored = m_meaning.integers(m_meaning.argument(call, 2));
    if (!checkedCount(stored))
        m_meaning.fail("the shape " + toText(stored) + " is impossible");
    const std::string& order = m_meaning.argument(call, 3)->text;
    Shape shape = stored;
    Shape strides = order == "F" ? columnMajorStrides(stored) : rowMajorStrides(stored);
    if (Ref permutation = m_meaning.optionalArgument(call, 4);
        order == "K" && permutation && permutation->isSequence()) {
        const Shape axes = m_meaning.integers(permutation);
        for (std::size_t axis = 0; axis < stored.size(); ++axis)
            if (axes.size() != stored.size() || std::ranges::count(axes, static_cast<Index>(axis)) != 1)
                m_meaning.fail("its axes are no permutation");
        for (std::size_t axis = 0; axis < stored.size(); ++axis) {
            shape[axis] = stored[axes[axis]];
            strides[axis] = rowMajorStrides(stored)[axes[axis]];
        }
    }
    return array(call, m_meaning.argument(call, 0), m_meaning.argument(call, 1), shape, strides);
}

} // namespace ts::pickle
