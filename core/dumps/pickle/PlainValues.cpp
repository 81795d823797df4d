#include "core/dumps/pickle/PlainValues.h"

#include "core/text/Unicode.h"

#include <algorithm>

namespace ts::pickle {
namespace {

constexpr std::size_t longestPlainText = 256;

bool isScalar(Ref value) {
    switch (value->kind) {
    case Kind::Bool:
    case Kind::Integer:
    case Kind::LongInteger:
    case Kind::Real: return true;
    case Kind::String: return !value->detail && characterCount(value->text) <= longestPlainText;
    default: return Meaning::calleeOf(value) == "numpy._core.multiarray.scalar";
    }
}

PlainValue::Item itemOf(TensorCalls& calls, Ref value) {
    switch (value->kind) {
    case Kind::Bool: return value->integer != 0;
    case Kind::Integer: return value->integer;
    case Kind::Real: return value->real;
    case Kind::Object: return plainItemOf(*calls.scalar(value));
    default: return value->text;
    }
}

} // namespace

bool isPlain(Meaning& meaning, Ref value) {
    if (!value->isSequence())
        return isScalar(value);
    const auto other = std::ranges::find_if_not(value->items, isScalar);
    meaning.budget().step(other - value->items.begin());
    return other == value->items.end();
}

PlainValue plainValueOf(TensorCalls& calls, Ref value) {
    if (!value->isSequence())
        return {.items = {itemOf(calls, value)}};
    PlainValue list{.isList = true};
    list.items.reserve(value->items.size());
    for (Ref item : value->items)
        list.items.push_back(itemOf(calls, item));
    return list;
}

} // namespace ts::pickle
