#pragma once

#include "core/base/ByteReader.h"
#include "core/base/Control.h"
#include "core/dumps/pickle/Budget.h"

#include <deque>
#include <vector>

namespace ts::pickle {

enum class Kind {
    None,
    Bool,
    Integer,
    LongInteger, ///< beyond 64 bits; `text` has its decimal digits
    Real,
    String,
    Bytes, ///< also Python 2's str, which serves as both
    Tuple,
    List,
    Dict,
    Set,
    Global,     ///< `text` is "module.name"
    Object,     ///< a call that was recorded and never made; of a tensor subclass, `text` is its class
    Persistent, ///< a reference to outside data; its one item is the id
};

struct Value;
using Ref = Value*;

/// What only objects and long strings need.
struct Detail {
    Ref callee = nullptr;
    Ref arguments = nullptr;
    Ref state = nullptr;
    /// Keys and values in turn, as added to an object.
    std::vector<Ref> entries;
    /// A string too long to load, such as an array's data.
    BytesPtr content;
};

struct Value {
    Kind kind = Kind::None;
    bool beingWalked = false;
    std::int64_t integer = 0;
    double real = 0;
    std::string text;
    /// The items; of a dict, keys and values in turn.
    std::vector<Ref> items;
    std::unique_ptr<Detail> detail;

    bool isSequence() const { return kind == Kind::Tuple || kind == Kind::List; }
    bool isText() const { return kind == Kind::String || kind == Kind::Bytes; }
};

/// One pickle as a graph of inert values. Nothing is imported, called or evaluated: a global is only a name.
class Document {
public:
    /// Parses from the reader's position through STOP. Throws an Error that gives the byte of any fault.
    Document(ByteReader& reader, Budget& budget);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const std::string& path() const { return m_path; }
    Budget& budget() const { return m_budget; }
    Ref root() const { return m_root; }
    const std::vector<Ref>& persistents() const { return m_persistents; }

    /// A new value that lives as long as the document.
    Ref make(Kind kind);
    Ref makeObject(Ref callee, Ref arguments);
    /// Counts memory that lives as long as the document, and throws an Error if it is too much for the bytes parsed.
    void charge(std::uint64_t bytes);

private:
    friend class Machine;

    std::string m_path;
    Budget& m_budget;
    std::uint64_t m_memory = 0;
    std::uint64_t m_parsed = 0;
    std::deque<Value> m_values;
    std::vector<Ref> m_persistents;
    Ref m_root = nullptr;
};

} // namespace ts::pickle
