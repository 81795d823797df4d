#include "core/compare/Padding.h"

#include <algorithm>
#include <map>
#include <utility>

namespace ts {
namespace {

using Gaps = std::vector<Gap>;

/// Nothing unless it holds only 0 and 1, and some 1: an additive mask without padding is all 0.
std::optional<Gaps> gapsIn(const Tensor& mask) {
    constexpr Index mostTokens = 1 << 26;
    constexpr Index step = 1 << 16;
    if (mask.count() > mostTokens)
        return std::nullopt;
    Gaps gaps;
    for (Index first = 0; first < mask.count(); first += step) {
        for (const Wide value : mask.valuesIn(first, std::min(step, mask.count() - first))) {
            if (value != 0 && value != 1)
                return std::nullopt;
            gaps.push_back(value == 0 ? Gap::Padding : Gap::None);
        }
    }
    return std::ranges::count(gaps, Gap::None) > 0 ? std::optional(std::move(gaps)) : std::nullopt;
}

/// "step_1/" of "step_1/acts"; and of that, "".
std::string_view scopeOf(std::string_view name) {
    return name.substr(0, name.size() < 2 ? 0 : name.find_last_of("./", name.size() - 2) + 1);
}

/// Scores or weights of the shape [batch, heads, tokens, tokens]. A padded token's row attends to nothing, and each
/// kernel and dtype fills it in its own way.
bool isAttentionMap(const Shape& shape, const Shape& mask) {
    return mask.size() == 2 && shape.size() == 4 && shape[0] == mask[0] && shape[2] == mask[1] && shape[3] == mask[1];
}

/// With as many heads as tokens, [batch, heads, tokens, width] looks like [batch, tokens, heads, width].
bool mayLeadWithHeads(const Shape& shape, const Shape& mask) {
    return mask.size() == 2 && shape.size() >= 4 && shape[1] == shape[2] && !isAttentionMap(shape, mask);
}

bool isOfEncoder(std::string_view name) {
    return name.find("encoder") != std::string_view::npos;
}

/// BERT and its kin call their last projection a decoder too.
bool isOfDecoder(std::string_view name) {
    const std::size_t at = name.find("decoder");
    return at != std::string_view::npos && !name.substr(0, at).ends_with("head.") &&
           !name.substr(0, at).ends_with("predictions.");
}

/// An encoder and a decoder each have their own tokens, and padding both to one length gives them one shape. A model
/// that is only a decoder has no name with "encoder", nor outputs such as decoder_hidden_states.
bool hasTwoSequences(const std::vector<TensorName>& names) {
    const auto any = [&](auto holds) { return std::ranges::any_of(names, holds, &TensorName::name); };
    return any([](std::string_view name) {
               return name.find("decoder_") != std::string::npos && name.find("decoder_layer") == std::string::npos;
           }) ||
           (any(isOfEncoder) && any(isOfDecoder));
}

Gaps forEachHead(const Gaps& gaps, const Shape& attentionMap) {
    Gaps all;
    for (auto sequence = gaps.begin(); sequence != gaps.end(); sequence += attentionMap[2])
        for (Index head = 0; head < attentionMap[1]; ++head)
            all.insert(all.end(), sequence, sequence + attentionMap[2]);
    return all;
}

struct TokenMask {
    const PairRow* row;
    Shape shape;
    /// Nothing if it cannot be used. It then still keeps the mask of another batch from being taken for its own.
    std::optional<Gaps> gaps;
};

TokenMask tokenMaskOf(const PairRow& row, bool isNamed) {
    TokenMask mask{&row, (row.target ? row.target : row.baseline)->shape()};
    try {
        if (row.isComparable()) {
            mask.gaps = gapsIn(*row.target);
            if (mask.gaps != gapsIn(*row.baseline))
                mask.gaps.reset();
        } else if (isNamed && row.isUnmatched()) {
            mask.gaps = gapsIn(row.target ? *row.target : *row.baseline);
        }
    } catch (const Error&) { // its own row says why it cannot be read
        mask.gaps.reset();
    }
    return mask;
}

class PaddingFinder {
public:
    explicit PaddingFinder(bool hasTwoSequences) : m_hasTwoSequences(hasTwoSequences) {}

    void add(TokenMask mask) {
        const PairRow& row = *mask.row;
        const TokenMask* kept = m_masks.emplace_back(std::make_unique<TokenMask>(std::move(mask))).get();
        m_byScope[{row.step, scopeOf(row.name)}].push_back(kept);
        m_byStep[row.step].push_back(kept);
    }

    /// The masks that are nearest to a row by name come first, as a folder may hold several batches.
    void apply(PairRow& row) {
        for (const std::optional<Index> step : {row.step, std::optional<Index>()}) {
            for (std::string_view scope = row.name; !scope.empty();)
                if (const auto found = m_byScope.find({step, scope = scopeOf(scope)});
                    found != m_byScope.end() && apply(row, found->second))
                    return;
            if (const auto found = m_byStep.find(step); found != m_byStep.end() && apply(row, found->second))
                return;
        }
    }

private:
    using Masks = std::vector<const TokenMask*>;
    struct Choice {
        std::string name;
        /// Null if no token is padding.
        std::shared_ptr<const Gaps> gaps;
    };

    /// Returns whether any of them fits the row.
    bool apply(PairRow& row, const Masks& masks) {
        // The decoder's cross-attention holds the encoder's tokens too, so there every mask must agree.
        const bool needsDecoders = m_hasTwoSequences && (isOfDecoder(row.name) || !isOfEncoder(row.name));
        const auto [known, isNew] =
            m_chosen.try_emplace({&masks, needsDecoders, row.rank, row.target->shape(), row.baseline->shape()});
        if (isNew)
            known->second = choose(row, masks, needsDecoders);
        const std::optional<Choice>& choice = known->second;
        if (choice && choice->gaps) {
            row.known = {.gaps = choice->gaps, .gapLength = row.target->count() / std::ssize(*choice->gaps)};
            row.paddingName = choice->name;
        }
        return choice.has_value();
    }

    /// Where several fit, only the tokens that all of them pad are left out.
    std::optional<Choice> choose(const PairRow& row, Masks masks, bool needsDecoders) const {
        const auto isDecoders = [](const TokenMask* mask) { return isOfDecoder(mask->row->name); };
        if (m_hasTwoSequences && !needsDecoders)
            std::erase_if(masks, isDecoders);
        std::erase_if(masks, [&](const TokenMask* mask) {
            const auto leads = [&](const TensorPtr& side) {
                return std::ranges::mismatch(mask->shape, side->shape()).in1 == mask->shape.end();
            };
            return mask->shape.empty() || mayLeadWithHeads(row.target->shape(), mask->shape) ||
                   (row.rank && mask->row->rank && row.rank != mask->row->rank) ||
                   (!leads(row.target) && !leads(row.baseline) && !isAttentionMap(row.target->shape(), mask->shape));
        });
        if (masks.empty() || (needsDecoders && std::ranges::none_of(masks, isDecoders)))
            return std::nullopt;
        const TokenMask& finest =
            *std::ranges::max(masks, {}, [](const TokenMask* mask) { return mask->shape.size(); });
        Gaps gaps(countOf(finest.shape), Gap::Padding);
        for (const TokenMask* mask : masks) {
            if (mask->shape != finest.shape)
                continue;
            if (!mask->gaps)
                return Choice();
            std::ranges::transform(gaps, *mask->gaps, gaps.begin(), [](Gap a, Gap b) { return std::min(a, b); });
        }
        if (isAttentionMap(row.target->shape(), finest.shape))
            gaps = forEachHead(gaps, row.target->shape());
        return std::ranges::count(gaps, Gap::Padding) == 0
                   ? Choice()
                   : Choice{finest.row->name, std::make_shared<const Gaps>(std::move(gaps))};
    }

    bool m_hasTwoSequences;
    std::vector<std::unique_ptr<TokenMask>> m_masks;
    std::map<std::pair<std::optional<Index>, std::string_view>, Masks> m_byScope;
    std::map<std::optional<Index>, Masks> m_byStep;
    std::map<std::tuple<const Masks*, bool, std::optional<Index>, Shape, Shape>, std::optional<Choice>> m_chosen;
};

} // namespace

bool namesPadding(std::string_view name, std::string_view wanted) {
    if (wanted == noPadding)
        return false;
    const std::string_view once = name.substr(0, name.rfind('#')); // a name that recurs is numbered
    if (wanted == usualPadding)
        return once.ends_with("attention_mask");
    return name == wanted || once == wanted || once.substr(scopeOf(once).size()) == wanted;
}

void applyPadding(std::vector<PairRow>& rows, const std::vector<PairRow>& masks, const std::vector<TensorName>& names,
                  std::string_view wanted, std::vector<Problem>& warnings) {
    const bool isNamed = wanted != usualPadding && wanted != noPadding;
    if (masks.empty() && isNamed)
        throw Error({.place = "--padding",
                     .cause = "neither dump has a tensor named '" + std::string(wanted) + "'",
                     .remedy = "'inspect' lists the names"});
    if (masks.empty())
        return;
    PaddingFinder finder(!isNamed && hasTwoSequences(names));
    bool isWarned = !isNamed;
    for (const PairRow& row : masks) {
        if (!row.baseline && !row.target)
            continue;
        TokenMask mask = tokenMaskOf(row, isNamed);
        if (!mask.gaps && !std::exchange(isWarned, true))
            warnings.push_back({.place = row.place(),
                                .cause = "it is not used for --padding, as it differs between the dumps or holds more "
                                         "than 0 and 1"});
        finder.add(std::move(mask));
    }
    for (PairRow& row : rows)
        if (row.status == Status::Pending && row.target->count() > 0 && !namesPadding(row.name, wanted) &&
            !(row.alignment && row.alignment->hasNoPadding))
            finder.apply(row);
}

} // namespace ts
