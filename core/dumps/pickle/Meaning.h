#pragma once

#include "core/dumps/pickle/Document.h"
#include "core/tensor/Shape.h"

#include <unordered_map>
#include <unordered_set>

namespace ts::pickle {

/// Reads a document's recorded calls as the plain values that they stand for, by matching names and never by running
/// anything. A value that is not what a well-formed file would have there throws an Error that calls the file damaged.
class Meaning {
public:
    explicit Meaning(Document& document) : m_document(document) {}

    const std::string& path() const { return m_document.path(); }
    Budget& budget() const { return m_document.budget(); }

    /// The value less its wrappers: an OrderedDict as a dict, a Parameter as its tensor, an object array as its items.
    Ref plain(Ref value);

    /// What the wrappers that plain() has removed said of a tensor: that Paddle wrote it, or that it is the local part
    /// of a DTensor.
    bool isPaddles(Ref tensor) const { return m_paddles.contains(tensor); }
    bool isLocalShard(Ref tensor) const { return m_localShards.contains(tensor); }
    /// The name of what an object calls; empty for anything else.
    static std::string_view calleeOf(Ref value);
    /// The plain form of a call's argument, or of a sequence's item.
    Ref argument(Ref object, std::size_t index) { return item(object->detail->arguments, index); }
    Ref optionalArgument(Ref object, std::size_t index);
    Ref item(Ref sequence, std::size_t index);
    /// The plain value under a string key; null if `dict` is no dict or lacks the key.
    Ref lookUp(Ref dict, std::string_view key);

    Index integer(Ref value) const;
    double number(Ref value) const;
    Shape integers(Ref sequence);
    /// The bytes of bytes or of a string, left in the file if they are long; null for any other value.
    BytesPtr bytes(Ref value);
    std::optional<std::string> text(Ref value);

    [[noreturn]] void fail(const std::string& cause) const;

private:
    Ref unwrapOnce(Ref object);
    Ref dictOf(Ref object);
    Ref subclassedTensor(Ref object);
    Ref objectArray(Ref object);
    Ref jaxArray(Ref object);
    Ref paddles(Ref array);

    Document& m_document;
    std::unordered_map<Ref, Ref> m_unwrapped;
    std::unordered_map<Ref, BytesPtr> m_encoded;
    std::unordered_set<Ref> m_paddles;
    std::unordered_set<Ref> m_localShards;
    int m_depth = 0;
};

/// Whether a call rebuilds a tensor or an array of numbers, readable or not.
bool isTensorCall(std::string_view callee);

} // namespace ts::pickle
