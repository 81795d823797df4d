#include "core/anatomy/Tokens.h"

#include "core/text/Unicode.h"

#include <filesystem>

namespace ts {

namespace {

std::shared_ptr<const TokenTexts> textsBeside(const Dump& dump) try {
    const std::filesystem::path own = std::filesystem::path(dump.path) / TokenTexts::fileInDump;
    std::error_code absent;
    return std::filesystem::exists(own, absent) ? std::make_shared<const TokenTexts>(own) : nullptr;
} catch (const Error&) { // a comparison warns of it
    return nullptr;
}

std::vector<Index> idsIn(const Tensor& tensor) try {
    const std::vector<Wide> values = tensor.valuesIn(0, tensor.count());
    std::vector<Index> ids(values.size());
    std::ranges::transform(values, ids.begin(), [](Wide id) { return static_cast<Index>(std::min<Wide>(id, 1e18)); });
    return ids;
} catch (const Error&) { // its own row reports it
    return {};
}

} // namespace

Tokens::Tokens(const std::vector<DumpPtr>& dumps, std::shared_ptr<const TokenTexts> texts, const Control& control)
    : m_texts(std::move(texts)) {
    constexpr Index mostIds = 1 << 22;
    for (const DumpPtr& dump : dumps) {
        if (!dump)
            continue;
        m_texts = m_texts ? m_texts : textsBeside(*dump);
        for (const DumpEntry& entry : m_steps.empty() ? std::span(dump->entries) : std::span<const DumpEntry>()) {
            const std::optional<Index> step = entry.place ? std::optional(entry.place->step) : std::nullopt;
            const Tensor* tensor = entry.tensor.get();
            if (!tensor || !entry.name.ends_with("input_ids") || m_steps.contains(step) || !isInteger(tensor->type()) ||
                tensor->shape().empty() || tensor->shape().size() > 2 || tensor->count() == 0 ||
                tensor->count() > mostIds)
                continue;
            control.check();
            if (std::vector<Index> ids = idsIn(*tensor); !ids.empty())
                m_steps[step] = {tensor->count() / tensor->shape().back(), tensor->shape().back(), std::move(ids)};
        }
    }
}

const Tokens::Ids* Tokens::idsOf(const PairRow& row) const {
    const auto found = m_steps.size() == 1 && !row.step ? m_steps.begin() : m_steps.find(row.step);
    // Tokens that were picked from a batch are in an order of their own, and each rank may have its own batch.
    if (found == m_steps.end() || row.rank > 0 ||
        (row.alignment && row.alignment->hasNoPadding && found->second.sequences > 1))
        return nullptr;
    return &found->second;
}

bool Tokens::runAlong(const PairRow& row, const Shape& shape, int axis) const {
    const Ids* ids = idsOf(row);
    if (!ids || axis < 0 || axis >= std::ssize(shape) || row.name.ends_with(".weight") ||
        row.name.ends_with(".weight.grad"))
        return false;
    const auto isLength = [&](std::size_t at) { return at < shape.size() && shape[at] == ids->length; };
    if (shape.size() == 1 || shape[0] != ids->sequences || (shape.size() == 2 && !isLength(1)))
        return axis == 0 && shape[0] == std::ssize(ids->ids) && shape.size() > 1;
    if (shape.size() == 4 && isLength(2) && (isLength(3) || !isLength(1))) // [batch, heads, tokens, …]
        return axis == 2 || (axis == 3 && isLength(3));
    return axis == 1 && isLength(1);
}

std::optional<int> Tokens::axisOf(const PairRow& row, const Shape& shape) const {
    if (row.alignment && row.alignment->tokenAxis && *row.alignment->tokenAxis < shape.size())
        return static_cast<int>(*row.alignment->tokenAxis);
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        if (runAlong(row, shape, axis))
            return axis;
    return !idsOf(row) && shape.size() == 3 && !row.name.ends_with("weight") ? std::optional(1) : std::nullopt;
}

std::vector<std::string> Tokens::labelsAlong(const PairRow& row, const Shape& shape, int axis,
                                             const Coordinate& at) const {
    if (!runAlong(row, shape, axis))
        return {};
    const Ids& ids = *idsOf(row);
    const Index sequence = axis == 0 || ids.sequences == 1 ? 0 : at[0];
    std::vector<std::string> labels;
    for (Index token = 0; sequence >= 0 && token < shape[axis]; ++token)
        labels.push_back(std::to_string(token) + " " + textOf(ids.ids[sequence * ids.length + token]));
    return labels;
}

std::vector<std::string> Tokens::lastLabelOf(const PairRow& row, Index sequences, Index sequence) const {
    const Ids* ids = idsOf(row);
    if (!ids || ids->sequences != sequences)
        return {};
    return {std::to_string(ids->length - 1) + " " + textOf(ids->ids[(sequence + 1) * ids->length - 1])};
}

std::string Tokens::choiceText(Index id, Index count) const {
    return m_texts && 2 * count > m_texts->count() ? textOf(id) : "#" + std::to_string(id);
}

std::string Tokens::textOf(Index id) const {
    const std::string text = m_texts ? m_texts->textOf(id).value_or("") : "";
    std::string visible;
    for (const char c : text)
        visible += c == ' ' ? "·" : c == '\n' ? "↵" : c == '\t' ? "→" : std::string(1, c);
    return text.empty() ? "#" + std::to_string(id) : printable(visible);
}

} // namespace ts
