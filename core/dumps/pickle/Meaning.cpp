#include "core/dumps/pickle/Meaning.h"

#include "core/base/Error.h"
#include "core/dumps/pickle/Latin1Bytes.h"

#include <algorithm>
#include <array>

namespace ts::pickle {
namespace {

bool standsForFirstArgument(std::string_view callee) {
    constexpr std::array<std::string_view, 8> wrappers{"torch.Size",
                                                       "torch.serialization._get_layout",
                                                       "torch.jit._pickle.restore_type_tag",
                                                       "torch._utils._rebuild_parameter",
                                                       "torch._utils._rebuild_parameter_with_state",
                                                       "torch._utils._rebuild_device_tensor_from_cpu_tensor",
                                                       "torch._utils._rebuild_device_tensor_from_numpy",
                                                       "builtins.bytearray"};
    return std::ranges::find(wrappers, callee) != wrappers.end() ||
           (callee.starts_with("torch.jit._pickle.build_") && callee.ends_with("list"));
}

} // namespace

bool isTensorCall(std::string_view callee) {
    constexpr std::string_view torch = "torch._utils._rebuild_";
    constexpr std::array<std::string_view, 8> kinds{
        "tensor",        "tensor_v2",         "tensor_v3",     "qtensor",
        "sparse_tensor", "sparse_csr_tensor", "nested_tensor", "meta_tensor_no_storage"};
    if (callee.starts_with(torch))
        return std::ranges::find(kinds, callee.substr(torch.size())) != kinds.end();
    return callee == "numpy._core.multiarray._reconstruct" || callee == "numpy._core.numeric._frombuffer" ||
           callee == "numpy.ma.core._mareconstruct";
}

std::string_view Meaning::calleeOf(Ref value) {
    if (value->kind != Kind::Object || value->detail->callee->kind != Kind::Global)
        return {};
    return value->detail->callee->text;
}

Ref Meaning::plain(Ref value) {
    if (value->kind != Kind::Object)
        return value;
    if (const auto known = m_unwrapped.find(value); known != m_unwrapped.end())
        return known->second;
    if (++m_depth > 500)
        fail("its wrappers nest beyond 500 levels");
    Ref inner = unwrapOnce(value);
    if (inner != value) {
        m_document.charge(64);
        inner = m_unwrapped[value] = plain(inner);
    }
    --m_depth;
    return inner;
}

Ref Meaning::unwrapOnce(Ref object) {
    const std::string_view callee = calleeOf(object);
    const std::vector<Ref>& arguments = object->detail->arguments->items;
    if (callee == "collections.OrderedDict" || callee == "collections.defaultdict")
        return dictOf(object);
    if (callee == "numpy._core.multiarray._reconstruct")
        return objectArray(object);
    if (arguments.empty())
        return callee == "builtins.bytes" ? m_document.make(Kind::Bytes) : object;
    if (standsForFirstArgument(callee))
        return arguments[0];
    if (callee == "torch._tensor._rebuild_from_type_v2" || callee == "torch._tensor._rebuild_from_type")
        return subclassedTensor(object);
    if (callee == "jax._src.array._reconstruct_array" || callee == "jax._src.device_array.reconstruct_device_array")
        return jaxArray(object);
    // Paddle's two wrappers.
    if (callee == "builtins.tuple" && arguments[0]->kind == Kind::Tuple && arguments[0]->items.size() == 2)
        return paddles(arguments[0]->items[1]);
    if (callee == "builtins.eval" && arguments.size() >= 2 && arguments[0]->text == "data")
        if (Ref array = lookUp(arguments[1], "data"))
            return paddles(array);
    return object;
}

Ref Meaning::paddles(Ref array) {
    m_paddles.insert(array);
    return array;
}

/// JAX records the call and the state of a NumPy array as arguments of its own call.
Ref Meaning::jaxArray(Ref object) {
    Ref array = m_document.makeObject(argument(object, 0), argument(object, 1));
    array->detail->state = argument(object, 2);
    return array;
}

Ref Meaning::dictOf(Ref object) {
    Ref dict = m_document.make(Kind::Dict);
    const std::vector<Ref>& arguments = object->detail->arguments->items;
    m_document.charge(2 * sizeof(void*) *
                      (object->detail->entries.size() + (arguments.empty() ? 0 : 2 * arguments[0]->items.size())));
    if (!arguments.empty() && arguments[0]->isSequence())
        for (Ref pair : arguments[0]->items)
            if (pair->isSequence() && pair->items.size() == 2)
                std::ranges::copy(pair->items, std::back_inserter(dict->items));
    std::ranges::copy(object->detail->entries, std::back_inserter(dict->items));
    return dict;
}

Ref Meaning::subclassedTensor(Ref object) {
    Ref inner = plain(m_document.makeObject(argument(object, 0), argument(object, 2)));
    if (isTensorCall(calleeOf(inner)))
        return inner;
    Ref state = optionalArgument(object, 3);
    if (state && argument(object, 1)->text.ends_with(".DTensor")) {
        if (Ref local = lookUp(state->isSequence() ? item(state, 1) : state, "_local_tensor")) {
            m_localShards.insert(local);
            return local;
        }
    }
    Ref wrapper = m_document.makeObject(m_document.make(Kind::None), m_document.make(Kind::Tuple));
    wrapper->text = argument(object, 1)->text;
    m_document.charge(wrapper->text.size());
    wrapper->detail->state = state;
    return wrapper;
}

Ref Meaning::objectArray(Ref object) {
    Ref state = object->detail->state;
    if (!state || state->items.size() < 5 || state->items[4]->kind != Kind::List)
        return object;
    Ref items = state->items[4];
    return item(state, 1)->items.empty() && items->items.size() == 1 ? items->items[0] : items;
}

Ref Meaning::optionalArgument(Ref object, std::size_t index) {
    return index < object->detail->arguments->items.size() ? argument(object, index) : nullptr;
}

Ref Meaning::item(Ref sequence, std::size_t index) {
    if (!sequence || !sequence->isSequence() || index >= sequence->items.size())
        fail("a record lacks its item " + std::to_string(index));
    return plain(sequence->items[index]);
}

Ref Meaning::lookUp(Ref dict, std::string_view key) {
    dict = dict ? plain(dict) : nullptr;
    if (!dict || dict->kind != Kind::Dict)
        return nullptr;
    budget().step(dict->items.size() / 2);
    for (std::size_t i = 0; i < dict->items.size(); i += 2)
        if (dict->items[i]->isText() && dict->items[i]->text == key)
            return plain(dict->items[i + 1]);
    return nullptr;
}

Index Meaning::integer(Ref value) const {
    if (value->kind != Kind::Integer && value->kind != Kind::Bool)
        fail("an integer is expected");
    return value->integer;
}

double Meaning::number(Ref value) const {
    return value->kind == Kind::Real ? value->real : static_cast<double>(integer(value));
}

Shape Meaning::integers(Ref sequence) {
    if (!sequence || !sequence->isSequence() || sequence->items.size() > 64)
        fail("a tuple of up to 64 integers is expected");
    Shape result;
    result.reserve(sequence->items.size());
    for (Ref value : sequence->items)
        result.push_back(integer(value));
    return result;
}

BytesPtr Meaning::bytes(Ref value) {
    if (value->isText())
        return value->detail ? value->detail->content : bytesInMemory(value->text, path());
    if (calleeOf(value) != "_codecs.encode" || !argument(value, 0)->isText())
        return nullptr;
    BytesPtr& encoded = m_encoded[value];
    if (!encoded)
        encoded = latin1Bytes(bytes(argument(value, 0)));
    return encoded;
}

std::optional<std::string> Meaning::text(Ref value) {
    if (value->isText() && !value->detail)
        return value->text;
    const BytesPtr content = bytes(value);
    budget().keep(content ? 2 * content->size() : 0);
    return content ? std::optional(content->readAll()) : std::nullopt;
}

void Meaning::fail(const std::string& cause) const {
    throwDamaged(path(), {}, cause);
}

} // namespace ts::pickle
