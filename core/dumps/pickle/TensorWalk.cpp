#include "core/dumps/pickle/TensorWalk.h"

#include "core/base/Text.h"
#include "core/dumps/pickle/PlainValues.h"
#include "core/dumps/pickle/TensorCalls.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ts::pickle {
namespace {

constexpr int deepest = 500;
constexpr Index mostSteps = 50'000'000;
/// The plain values of one file may take this much memory.
constexpr std::size_t mostPlainBytes = 32 << 20;

bool mayHoldTensors(Ref value) {
    return value->isSequence() || value->kind == Kind::Dict || value->kind == Kind::Object;
}

class Walk {
public:
    Walk(Meaning& meaning, TensorCalls& calls, std::string prefix, bool wantsRootKeys)
        : m_meaning(meaning), m_calls(calls), m_wantsRootKeys(wantsRootKeys), m_name(std::move(prefix)) {}

    FileIndex run(Ref root) {
        visit(root);
        if (m_plainLeftOut > 0)
            m_index.warnings.push_back({.file = m_meaning.path(),
                                        .cause = "left out " + counted(m_plainLeftOut, "plain value") +
                                                 ": it has too many, or too long a list"});
        return std::move(m_index);
    }

private:
    void step(Index count) {
        m_meaning.budget().step(count);
        m_steps += count;
        if (m_steps > mostSteps)
            m_meaning.budget().refuse("walking its containers takes over 50 million steps");
        if (m_depth > deepest)
            m_meaning.budget().refuse("its containers nest beyond 500 levels");
    }

    void visit(Ref wrapped) {
        Ref value = m_meaning.plain(wrapped);
        if (isTensorCall(Meaning::calleeOf(value)))
            return addTensor(value);
        if (isPlain(m_meaning, value))
            return addPlain(value);
        if (!mayHoldTensors(value) || value->beingWalked)
            return;
        value->beingWalked = true;
        ++m_depth;
        step(1);
        if (value->kind == Kind::Object && value->text.starts_with("torchao."))
            visitSubclass(*value);
        else if (value->kind == Kind::Object)
            visitObject(*value);
        else if (value->kind == Kind::Dict)
            visitEntries(value->items, false);
        else
            visitItems(value->items);
        --m_depth;
        value->beingWalked = false;
    }

    /// Visits a child under one more part of the name.
    void visitAs(const std::string& part, Ref child) {
        const std::size_t length = m_name.size();
        m_name.append(m_parts++ > 0 ? "." : "").append(part);
        step(2 + std::ssize(part) / 64);
        visit(child);
        m_name.resize(length);
        --m_parts;
    }

    /// Counts a child, and returns whether it is worth a visit.
    bool arriveAt(std::size_t position, Ref child) {
        step(1);
        if (m_depth == 1)
            m_rootPosition = static_cast<Index>(position);
        return mayHoldTensors(child) || (m_wantsPlain && isPlain(m_meaning, child));
    }

    void visitItems(const std::vector<Ref>& items) {
        for (std::size_t i = 0; i < items.size(); ++i)
            if (arriveAt(i, items[i]))
                visitAs(std::to_string(i), items[i]);
    }

    void visitEntries(const std::vector<Ref>& entries, bool isState) {
        for (std::size_t i = 0; i < entries.size() / 2; ++i) {
            Ref value = entries[2 * i + 1];
            if (m_wantsRootKeys && m_depth == 1)
                m_meaning.budget().keep(64 + m_index.rootKeys.emplace_back(keyText(entries[2 * i], i, 0)).size());
            if (!arriveAt(i, value))
                continue;
            const std::string key = keyText(entries[2 * i], i, 0);
            if (m_depth == 1 && key.ends_with("@@")) // Paddle's own tables
                continue;
            if (isState && (key == "_parameters" || key == "_buffers" || key == "_modules"))
                visit(value);
            else
                visitAs(key, value);
        }
    }

    void visitObject(const Value& object) {
        const std::size_t before = m_index.tensors.size() + m_index.warnings.size();
        const auto foundNone = [&] { return m_index.tensors.size() + m_index.warnings.size() == before; };
        visitItems(object.items);
        visitEntries(object.detail->entries, false);
        if (foundNone() && object.detail->state)
            visitState(m_meaning.plain(object.detail->state));
        if (foundNone()) { // arguments have no names, and those of a device or a dtype say nothing of the run
            const bool wantedPlain = std::exchange(m_wantsPlain, false);
            visitItems(object.detail->arguments->items);
            m_wantsPlain = wantedPlain;
        }
    }

    /// Its inner tensors are listed as those of any object are, and are told what they are parts of.
    void visitSubclass(const Value& object) {
        const std::size_t first = m_index.tensors.size();
        visitObject(object);
        const auto subclass = std::make_shared<quantised::Subclass>();
        subclass->type = lastPart(object.text, ".");
        subclass->prefix = m_parts > 0 ? "." : "";
        if (Ref type = m_meaning.lookUp(object.detail->state, "target_dtype"))
            subclass->codeType = split(type->text, ".").back();
        Ref block = m_meaning.lookUp(object.detail->state, "block_size");
        if (block && block->isSequence())
            subclass->blockSize = m_meaning.integers(block);
        for (NamedTensor& part : std::span(m_index.tensors).subspan(first)) {
            m_meaning.budget().keep(64 + part.name.size() + object.text.size());
            subclass->parts.push_back(
                part.name.substr(std::min(m_name.size() + subclass->prefix.size(), part.name.size())));
            part.subclass = subclass->parts.size() <= 64 ? subclass : nullptr;
        }
        subclass->parts.resize(std::min<std::size_t>(subclass->parts.size(), 64));
    }

    void visitState(Ref state) {
        const auto isDictOrNone = [&](Ref part) {
            return part->kind == Kind::None || m_meaning.plain(part)->kind == Kind::Dict;
        };
        const bool isPair = state->kind == Kind::Tuple && state->items.size() == 2;
        if (isPair && std::ranges::all_of(state->items, isDictOrNone)) // __dict__ and __slots__
            for (Ref part : state->items)
                visitEntries(m_meaning.plain(part)->items, true);
        else if (state->kind != Kind::Dict)
            visit(state);
        else if (!state->beingWalked)
            visitEntries(state->items, true);
    }

    std::string keyText(Ref key, std::size_t position, int depth) {
        step(1);
        if (key->kind == Kind::Integer)
            return std::to_string(key->integer);
        if (key->kind == Kind::LongInteger)
            return key->text;
        if (key->kind == Kind::Tuple && depth < deepest) {
            std::string joined;
            for (std::size_t i = 0; i < key->items.size(); ++i)
                joined.append(i > 0 ? "." : "").append(keyText(key->items[i], position, depth + 1));
            step(std::ssize(joined) / 64);
            return joined;
        }
        return m_meaning.text(key).value_or(std::to_string(position));
    }

    void addPlain(Ref value) {
        if (!m_wantsPlain)
            return;
        std::size_t bytes = 2 * (sizeof(NamedValue) + m_name.size()) + value->text.size();
        for (Ref item : value->items)
            bytes += sizeof(PlainValue::Item) + item->text.size();
        if (m_plainBytes + bytes > mostPlainBytes) {
            ++m_plainLeftOut;
            return;
        }
        m_plainBytes += bytes;
        m_meaning.budget().keep(bytes);
        try {
            m_index.plain.push_back({m_name, plainValueOf(m_calls, value), m_parts > 0, m_rootPosition});
        } catch (const Unsupported& why) {
            if (why.isOfNumbers())
                m_index.skip(m_meaning.path(), m_name, why.what());
        }
    }

    void addTensor(Ref call) {
        step(4);
        m_meaning.budget().keep(3 * sizeof(NamedTensor) + 2 * m_name.size());
        NamedTensor found{.name = m_name, .named = m_parts > 0, .rootPosition = m_rootPosition};
        try {
            found.tensor = m_calls.tensorOf(call);
            m_index.tensors.push_back(std::move(found));
            m_index.localShards += m_meaning.isLocalShard(call) ? 1 : 0;
        } catch (const Unsupported& why) {
            step(200); // an exception takes as long
            m_meaning.budget().keep(3 * sizeof(Problem) + m_meaning.path().size() + std::strlen(why.what()));
            m_index.skip(m_meaning.path(), {.name = m_name, .named = m_parts > 0, .rootPosition = m_rootPosition}, why);
        } catch (const Budget::Excess&) {
            throw;
        } catch (const Error& error) {
            throw Error(problemOf(error, m_meaning.path(), FileIndex::placeOf(m_name)));
        }
    }

    Meaning& m_meaning;
    TensorCalls& m_calls;
    bool m_wantsRootKeys;
    bool m_wantsPlain = true;
    FileIndex m_index;
    std::string m_name;
    int m_parts = 0;
    int m_depth = 0;
    Index m_steps = 0;
    Index m_rootPosition = 0;
    std::size_t m_plainBytes = 0;
    Index m_plainLeftOut = 0;
};

/// Paddle cuts a parameter of over 1 GiB into slices, and lists them under one root key.
void joinPaddleSlices(Meaning& meaning, Ref bigParameters, std::vector<NamedTensor>& tensors) {
    for (std::size_t i = 0; bigParameters->kind == Kind::Dict && i < bigParameters->items.size(); i += 2) {
        const std::string name = meaning.text(bigParameters->items[i]).value_or("");
        const Shape shape = meaning.integers(meaning.lookUp(bigParameters->items[i + 1], "OriginShape"));
        Ref slices = meaning.lookUp(bigParameters->items[i + 1], "slices");
        std::vector<TensorPtr> parts;
        NamedTensor* first = nullptr;
        Index count = 0;
        for (std::size_t part = 0; slices && part < slices->items.size(); ++part) {
            meaning.budget().step(tensors.size());
            const auto found = std::ranges::find(tensors, slices->items[part]->text, &NamedTensor::name);
            if (found == tensors.end() || !found->tensor || (first && found->tensor->type() != parts.front()->type()))
                meaning.fail("a slice of '" + name + "' is missing");
            first = first ? first : &*found;
            count += parts.emplace_back(std::move(found->tensor))->count();
        }
        if (!first || checkedCount(shape) != count)
            meaning.fail("the slices of '" + name + "' do not fill its shape " + toText(shape));
        *first = {.name = name, .tensor = concatenated(std::move(parts), shape)};
        std::erase_if(tensors, [](const NamedTensor& tensor) { return !tensor.tensor && !tensor.problem; });
    }
}

RunPlace readDumperMeta(Meaning& meaning, Ref meta) {
    RunPlace place;
    if (Ref dims = meaning.lookUp(meta, "dims"); dims && dims->isText())
        place.dims = meaning.text(dims);
    if (Ref module = meaning.lookUp(meta, "module"); module && module->isText())
        place.module = meaning.text(module).value_or("");
    place.isReplayed = meaning.lookUp(meta, "replayed") != nullptr;
    if (Ref size = meaning.lookUp(meta, "head_size"); size && size->kind == Kind::Integer)
        place.headSize = size->integer;
    for (const std::string_view key : {"sglang_parallel_info", "megatron_parallel_info"}) {
        Ref info = meaning.lookUp(meta, key);
        if (!info || info->kind != Kind::Dict || !place.parallel.empty())
            continue;
        for (std::size_t i = 0; i < info->items.size(); i += 2) {
            const std::string& name = info->items[i]->text;
            if (name.ends_with("_error")) {
                place.parallel.clear();
                break;
            }
            if ((name.ends_with("_rank") || name.ends_with("_size")) && info->items[i + 1]->kind == Kind::Integer)
                place.parallel[name] = info->items[i + 1]->integer;
        }
    }
    return place;
}

} // namespace

FileIndex findTensors(Document& document, const Storages& storages, const WalkOptions& how,
                      const ReadOptions& options) {
    Meaning meaning(document);
    Ref root = document.root();
    TensorCalls calls(meaning, storages, how.paddle || meaning.lookUp(root, "StructuredToParameterName@@"));

    Ref value = options.isDumperFile ? meaning.lookUp(root, "value") : nullptr;
    Ref meta = value ? meaning.lookUp(root, "meta") : nullptr;
    const bool hasMeta = meta && meta->kind == Kind::Dict;
    FileIndex index = Walk(meaning, calls, how.prefix, options.isHookFile).run(hasMeta ? value : root);
    if (hasMeta)
        index.meta = readDumperMeta(meaning, meta);
    if (Ref bigParameters = meaning.lookUp(root, "UnpackBigParamInfor@@"))
        joinPaddleSlices(meaning, bigParameters, index.tensors);
    return index;
}

} // namespace ts::pickle
