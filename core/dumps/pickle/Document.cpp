#include "core/dumps/pickle/Document.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/dumps/Refusals.h"

#include <fmt/format.h>
#include <openssl/bn.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ts::pickle {
namespace {

constexpr std::size_t mostValues = 8'000'000;
constexpr unsigned mostOpcodes = 20'000'000;

/// A little-endian two's complement number in decimal.
std::string decimalOf(std::string_view bytes) {
    using Number = std::unique_ptr<BIGNUM, decltype(&BN_free)>;
    const int size = static_cast<int>(bytes.size());
    const Number number(BN_lebin2bn(reinterpret_cast<const unsigned char*>(bytes.data()), size, nullptr), BN_free);
    const Number wrap(BN_new(), BN_free);
    if (!number || !wrap || ((bytes.back() & 0x80) != 0 && !BN_set_bit(wrap.get(), 8 * size)) ||
        !BN_sub(number.get(), number.get(), wrap.get()))
        throw std::bad_alloc();
    const std::unique_ptr<char, void (*)(char*)> digits(BN_bn2dec(number.get()),
                                                        [](char* text) { OPENSSL_free(text); });
    return digits ? digits.get() : throw std::bad_alloc();
}

/// Python 2's module names, and numpy's before version 2, as they are now.
std::string globalName(std::string_view module, std::string_view name) {
    std::string result(module == "__builtin__" ? "builtins" : module);
    if (module == "numpy.core" || module.starts_with("numpy.core."))
        result.insert(6, 1, '_');
    return result.append(".").append(name);
}

} // namespace

/// The stack machine of protocols 2 to 5.
class Machine {
public:
    Machine(Document& document, ByteReader& reader) : m_document(document), m_reader(reader) {}

    Ref run() {
        for (unsigned count = 1;; ++count) {
            m_document.m_budget.step();
            if (count % 256 == 0)
                requireWithinLimits(count);
            const auto opcode = m_reader.number<std::uint8_t>();
            if (opcode == 0x2E)
                return pop();
            if (!pushScalar(opcode) && !buildContainer(opcode) && !manage(opcode))
                throw Error(
                    {.file = m_reader.path(),
                     .place = fmt::format("pickle, byte {}", m_reader.position() - 1),
                     .cause = fmt::format("the opcode 0x{:02X} is not supported, or the file is damaged", opcode)});
        }
    }

private:
    void requireWithinLimits(unsigned opcodes) {
        if (opcodes > mostOpcodes)
            m_document.m_budget.refuse("it has more than 20 million instructions");
        m_document.m_parsed = m_reader.position();
        const std::size_t own = sizeof(void*) * (m_stack.capacity() + m_marks.capacity() + m_memo.capacity() +
                                                 m_document.m_persistents.capacity() + 8 * m_sparseMemo.size());
        m_document.charge(own - std::exchange(m_charged, own));
    }

    template <class T> T operand() { return m_reader.number<T>(); }

    bool pushScalar(std::uint8_t opcode) {
        switch (opcode) {
        case 0x4E: pushShared(Kind::None, 0); break;
        case 0x88: pushShared(Kind::Bool, 1); break;
        case 0x89: pushShared(Kind::Bool, 0); break;
        case 0x47: push(Kind::Real)->real = std::bit_cast<double>(__builtin_bswap64(operand<std::uint64_t>())); break;
        case 0x4B: pushShared(Kind::Integer, operand<std::uint8_t>()); break;
        case 0x4D: pushShared(Kind::Integer, operand<std::uint16_t>()); break;
        case 0x4A: push(Kind::Integer)->integer = operand<std::int32_t>(); break;
        case 0x8A: pushLong(operand<std::uint8_t>()); break;
        case 0x8B: pushLong(operand<std::uint32_t>()); break;
        case 0x49:
        case 0x4C: pushDecimal(line()); break;
        case 0x8C: pushText(Kind::String, operand<std::uint8_t>()); break;
        case 0x58: pushText(Kind::String, operand<std::uint32_t>()); break;
        case 0x8D: pushText(Kind::String, operand<std::uint64_t>()); break;
        case 0x43:
        case 0x55: pushText(Kind::Bytes, operand<std::uint8_t>()); break;
        case 0x42:
        case 0x54: pushText(Kind::Bytes, operand<std::uint32_t>()); break;
        case 0x8E:
        case 0x96: pushText(Kind::Bytes, operand<std::uint64_t>()); break;
        default: return false;
        }
        return true;
    }

    bool buildContainer(std::uint8_t opcode) {
        switch (opcode) {
        case 0x29: push(Kind::Tuple); break;
        case 0x5D: push(Kind::List); break;
        case 0x7D: push(Kind::Dict); break;
        case 0x8F: push(Kind::Set); break;
        case 0x85:
        case 0x86:
        case 0x87: pushItems(Kind::Tuple, popItems(opcode - 0x84)); break;
        case 0x74: pushItems(Kind::Tuple, popToMark()); break;
        case 0x6C: pushItems(Kind::List, popToMark()); break;
        case 0x64: pushItems(Kind::Dict, pairs(popToMark())); break;
        case 0x91: pushItems(Kind::Set, popToMark()); break;
        case 0x61: add(Kind::List, popItems(1)); break;
        case 0x65: add(Kind::List, popToMark()); break;
        case 0x73: add(Kind::Dict, popItems(2)); break;
        case 0x75: add(Kind::Dict, pairs(popToMark())); break;
        case 0x90: add(Kind::Set, popToMark()); break;
        case 0x63: pushGlobalFromLines(); break;
        case 0x93: pushGlobalFromStack(); break;
        case 0x92: pop(); [[fallthrough]];
        case 0x52:
        case 0x81: pushObject(); break;
        case 0x62: attachState(pop()); break;
        case 0x51: m_document.m_persistents.push_back(pushItems(Kind::Persistent, popItems(1))); break;
        default: return false;
        }
        return true;
    }

    bool manage(std::uint8_t opcode) {
        switch (opcode) {
        case 0x80: m_reader.skip(1); break;
        case 0x95: m_reader.skip(8); break;
        case 0x98: break;
        case 0x28: m_marks.push_back(m_stack.size()); break;
        case 0x30: discard(); break;
        case 0x31: popToMark(); break;
        case 0x32: m_stack.push_back(top()); break;
        case 0x71: remember(operand<std::uint8_t>()); break;
        case 0x72: remember(operand<std::uint32_t>()); break;
        case 0x94: remember(m_memo.size() + m_sparseMemo.size()); break;
        case 0x68: recall(operand<std::uint8_t>()); break;
        case 0x6A: recall(operand<std::uint32_t>()); break;
        default: return false;
        }
        return true;
    }

    Ref push(Kind kind) { return m_stack.emplace_back(m_document.make(kind)); }

    /// None, the booleans and the integers of up to 16 bits are most of a pickle's values, so each is made only once.
    void pushShared(Kind kind, std::size_t integer) {
        if (integer > 255 && m_document.m_values.size() < 4096) { // not yet worth a large table
            push(kind)->integer = static_cast<std::int64_t>(integer);
            return;
        }
        const std::size_t key = kind == Kind::None ? 0 : (kind == Kind::Bool ? 1 : 3) + integer;
        m_shared.resize(std::max(m_shared.size(), key + 1));
        if (!m_shared[key]) {
            m_shared[key] = m_document.make(kind);
            m_shared[key]->integer = static_cast<std::int64_t>(integer);
        }
        m_stack.push_back(m_shared[key]);
    }

    Ref pushItems(Kind kind, std::vector<Ref> items) {
        m_document.charge(sizeof(void*) * (items.size() + 3));
        Ref value = push(kind);
        value->items = std::move(items);
        return value;
    }

    std::size_t available() const { return m_stack.size() - (m_marks.empty() ? 0 : m_marks.back()); }

    Ref top() const {
        if (available() == 0)
            m_reader.fail("the stack is empty");
        return m_stack.back();
    }

    Ref pop() {
        Ref value = top();
        m_stack.pop_back();
        return value;
    }

    /// POP takes a mark if nothing lies above it.
    void discard() {
        if (available() == 0 && !m_marks.empty())
            m_marks.pop_back();
        else
            pop();
    }

    std::vector<Ref> popItems(std::size_t count) {
        if (available() < count)
            m_reader.fail("the stack holds too few items");
        std::vector<Ref> items(m_stack.end() - static_cast<std::ptrdiff_t>(count), m_stack.end());
        m_stack.resize(m_stack.size() - count);
        return items;
    }

    std::vector<Ref> popToMark() {
        if (m_marks.empty())
            m_reader.fail("there is no mark on the stack");
        std::vector<Ref> items = popItems(available());
        m_marks.pop_back();
        return items;
    }

    std::vector<Ref> pairs(std::vector<Ref> items) const {
        if (items.size() % 2 != 0)
            m_reader.fail("a key has no value");
        return items;
    }

    void add(Kind container, const std::vector<Ref>& items) {
        Value& target = *top();
        if (target.kind != container && target.kind != Kind::Object)
            m_reader.fail("items are added to something that cannot hold them");
        std::vector<Ref>& into =
            target.kind == Kind::Object && container == Kind::Dict ? target.detail->entries : target.items;
        m_document.charge(2 * sizeof(void*) * items.size()); // a vector grows by doubling
        into.insert(into.end(), items.begin(), items.end());
    }

    std::string loadText(std::uint64_t length) {
        m_document.charge(length);
        return std::string(m_reader.take(length));
    }

    std::string line() {
        for (const std::uint64_t reach : {64, 0xFFFF}) {
            const std::string_view ahead = m_reader.at(m_reader.position(), std::min(reach, m_reader.remaining()));
            if (const std::size_t end = ahead.find('\n'); end != std::string_view::npos)
                return loadText(end + 1).substr(0, end);
        }
        m_reader.fail("a line does not end");
    }

    void pushLong(std::uint64_t length) {
        if (length > 8 && length <= 256) {
            m_document.m_budget.step(length * length); // finding its digits takes as long
            return pushDecimal(decimalOf(m_reader.take(length)));
        }
        if (length > 8) { // its digits are of no use as a name or a value
            push(Kind::None);
            return m_reader.skip(length);
        }
        const std::string_view bytes = m_reader.take(length);
        Ref value = push(Kind::Integer);
        value->integer = length > 0 && (bytes.back() & 0x80) != 0 ? -1 : 0;
        std::ranges::copy(bytes, reinterpret_cast<char*>(&value->integer));
    }

    void pushDecimal(std::string text) {
        if (text.ends_with('L'))
            text.pop_back();
        if (const auto number = parseNumber<std::int64_t>(text))
            push(text == "00" || text == "01" ? Kind::Bool : Kind::Integer)->integer = *number;
        else
            push(Kind::LongInteger)->text = std::move(text);
    }

    void pushText(Kind kind, std::uint64_t length) {
        constexpr std::uint64_t longestLoaded = 1024;
        Ref value = push(kind);
        if (length <= longestLoaded) {
            value->text = loadText(length);
        } else {
            m_document.charge(2 * sizeof(Detail));
            value->detail = std::make_unique<Detail>();
            value->detail->content = slice(m_reader.bytes(), m_reader.position(), length, "pickle");
            m_reader.skip(length);
        }
    }

    void pushGlobalFromLines() {
        const std::string module = line();
        push(Kind::Global)->text = globalName(module, line());
    }

    void pushGlobalFromStack() {
        const std::vector<Ref> parts = popItems(2);
        if (!parts[0]->isText() || !parts[1]->isText())
            m_reader.fail("a global is not named by two strings");
        m_document.charge(parts[0]->text.size() + parts[1]->text.size());
        push(Kind::Global)->text = globalName(parts[0]->text, parts[1]->text);
    }

    void pushObject() {
        Ref arguments = pop();
        Ref callee = pop();
        m_stack.push_back(m_document.makeObject(callee, arguments));
    }

    void attachState(Ref state) {
        // joblib writes an array's bytes after this, where the next instruction should be.
        if (top()->kind == Kind::Object && top()->detail->callee->text == "joblib.numpy_pickle.NumpyArrayWrapper")
            throw Error(joblibRefusal(m_reader.path()));
        if (top()->kind == Kind::Object)
            top()->detail->state = state;
    }

    /// Writers number their keys from 0, which a vector serves; the map takes any others.
    void remember(std::size_t key) {
        if (key < m_memo.size())
            m_memo[key] = top();
        else if (key == m_memo.size() && m_sparseMemo.empty())
            m_memo.push_back(top());
        else
            m_sparseMemo[key] = top();
    }

    void recall(std::size_t key) {
        if (key >= m_memo.size() && !m_sparseMemo.contains(key))
            m_reader.fail("the memo has no key " + std::to_string(key));
        m_stack.push_back(key < m_memo.size() ? m_memo[key] : m_sparseMemo[key]);
    }

    Document& m_document;
    ByteReader& m_reader;
    /// The memory of the machine itself that the document knows of.
    std::size_t m_charged = 0;
    std::vector<Ref> m_shared;
    std::vector<Ref> m_stack;
    std::vector<std::size_t> m_marks;
    std::vector<Ref> m_memo;
    std::unordered_map<std::size_t, Ref> m_sparseMemo;
};

Document::Document(ByteReader& reader, Budget& budget) : m_path(reader.path()), m_budget(budget) {
    m_root = Machine(*this, reader).run();
}

void Document::charge(std::uint64_t bytes) {
    // A value takes some ninety bytes here, and in a sound file of numbers or tensors a twelfth of that.
    m_memory += bytes;
    if (m_memory > (256 << 20) + 12 * std::min(m_parsed, m_budget.fileSize()))
        m_budget.refuse("its values take too much memory");
}

Ref Document::make(Kind kind) {
    if (m_values.size() == mostValues)
        m_budget.refuse("it has more than 8 million values");
    charge(sizeof(Value));
    Ref value = &m_values.emplace_back();
    value->kind = kind;
    return value;
}

Ref Document::makeObject(Ref callee, Ref arguments) {
    Ref object = make(Kind::Object);
    charge(sizeof(Detail) + 16);
    object->detail = std::make_unique<Detail>();
    object->detail->callee = callee;
    object->detail->arguments = arguments->isSequence() ? arguments : make(Kind::Tuple);
    return object;
}

} // namespace ts::pickle
