#include "core/dumps/Weights.h"

#include "core/base/Text.h"
#include "core/dumps/FileIndex.h"
#include "core/dumps/ModelConfig.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

namespace ts {
namespace {

std::string withEnding(std::string_view name, std::string_view old, std::string_view ending) {
    return std::string(name.substr(0, name.size() - old.size())).append(ending);
}

/// Goes through a dump's entries, and is the Parts around each that may belong to a weight.
class WeightFinder final : public quantised::Parts {
public:
    explicit WeightFinder(Dump& dump) : m_dump(dump), m_isClaimed(dump.entries.size()) {}

    void examine(std::size_t index) {
        m_entry = &m_dump.entries[index];
        if (!m_entry->file) // it stands for a file that cannot be read
            return;
        if (m_entry->subclass && !m_isClaimed[index])
            return examineSubclass(*m_entry->subclass);
        for (const quantised::Scheme& scheme : quantised::allSchemes()) {
            m_ending = scheme.parts.front();
            if (!m_isClaimed[index] && m_entry->shortName().ends_with(m_ending) && isOf(scheme))
                add({scheme.parts.begin(), scheme.parts.end()}, scheme.weight, scheme.read, scheme.turnsConv1D);
        }
    }

    TensorPtr find(std::string_view ending) const override {
        const std::optional<std::size_t> index = indexOf(ending);
        if (index && !m_dump.entries[*index].tensor)
            throw Error(*m_dump.entries[*index].problem);
        return index ? m_dump.entries[*index].tensor : nullptr;
    }

    std::string_view stem() const override {
        std::string_view name = m_entry->shortName();
        name.remove_suffix(m_ending.size());
        return lastPart(name, "/");
    }

    const Json& settings() const override { return config().quantisation; }
    const quantised::Subclass* subclass() const override { return m_entry->subclass.get(); }
    const std::string& file() const override { return *m_entry->file; }

    void warn(Problem warning) const override {
        if (std::ranges::count(m_dump.weightWarnings, warning) == 0)
            m_dump.weightWarnings.push_back(std::move(warning));
    }

private:
    static constexpr std::size_t several = SIZE_MAX;

    const ModelConfig& config() const {
        const std::filesystem::path folder = std::filesystem::path(file()).parent_path();
        const auto [known, isNew] = m_configs.try_emplace(folder);
        if (isNew) {
            known->second = readModelConfig(folder);
            std::ranges::copy(known->second.files, std::back_inserter(m_dump.files));
            std::ranges::for_each(known->second.warnings, std::bind_front(&WeightFinder::warn, this));
        }
        return known->second;
    }

    /// Gives a weight the orientation of the original.
    TensorPtr turnedIfConv1D(const TensorPtr& weight, std::string_view name) const {
        const auto isCalled = [name](std::string_view ending) { return name.ends_with(ending); };
        const bool isConv1D =
            weight->shape().size() == 2 &&
            std::ranges::any_of(std::array{".c_attn.weight", ".q_attn.weight", ".c_fc.weight", ".c_proj.weight"},
                                isCalled) &&
            config().hasConv1D;
        return isConv1D ? quantised::withLastAxesSwapped(weight) : weight;
    }

    void examineSubclass(const quantised::Subclass& subclass) {
        std::vector<std::string> endings;
        m_ending.clear();
        for (const std::string& part : subclass.parts)
            if (isTorchaoPart(subclass, part))
                if (const std::string& ending = endings.emplace_back(subclass.prefix + part);
                    m_entry->shortName().ends_with(ending) && ending.size() > m_ending.size())
                    m_ending = ending;
        if (!m_ending.empty())
            add(endings, subclass.ending, quantised::readTorchao, false);
    }

    bool isOf(const quantised::Scheme& scheme) const try { return scheme.recognises(*this); } catch (const Error&) {
        return false; // the part that cannot be read says so itself
    }

    /// A part lies in the same file, or else in another of the folder if no name is in doubt.
    std::optional<std::size_t> indexOf(std::string_view ending) const {
        for (std::size_t index = m_byName.empty() ? 0 : SIZE_MAX; index < m_dump.entries.size(); ++index) {
            m_byName.emplace(m_dump.entries[index].name, index);
            if (const auto [known, isNew] = m_inFolder.emplace(m_dump.entries[index].shortName(), index); !isNew)
                known->second = several;
        }
        if (const auto own = m_byName.find(withEnding(m_entry->name, m_ending, ending)); own != m_byName.end())
            return own->second;
        const auto other = m_inFolder.find(withEnding(m_entry->shortName(), m_ending, ending));
        if (other == m_inFolder.end() || other->second == several || m_inFolder.at(m_entry->shortName()) == several)
            return std::nullopt;
        return other->second;
    }

    void add(const std::vector<std::string>& endings, std::string_view weightEnding,
             TensorPtr (*read)(const quantised::Parts&), bool turnsConv1D) {
        QuantisedWeight weight;
        for (const std::string& ending : endings)
            if (const std::optional<std::size_t> index = indexOf(ending))
                weight.parts.push_back(*index);
        // A checkpoint of training may hold the weight itself beside its codes.
        const std::optional<std::size_t> namesake = indexOf(weightEnding);
        if (weight.parts.empty() || (namesake && std::ranges::count(weight.parts, *namesake) == 0) ||
            std::ranges::any_of(weight.parts, [&](std::size_t part) { return m_isClaimed[part]; }))
            return;
        weight.entry.file = m_entry->file;
        for (const std::size_t part : weight.parts)
            m_isClaimed[part] = true;
        name(weight.entry, namesake ? &m_dump.entries[*namesake] : nullptr, weightEnding);
        try {
            weight.entry.tensor = turnsConv1D ? turnedIfConv1D(read(*this), weight.entry.name) : read(*this);
        } catch (const Error& error) {
            const bool isOfPart = std::ranges::count(m_dump.warnings, error.problem()) > 0;
            weight.entry.problem = std::make_shared<Problem>(
                isOfPart ? error.problem() : problemOf(error, file(), FileIndex::placeOf(weight.entry.name)));
        }
        m_dump.weights.push_back(std::move(weight));
    }

    void name(DumpEntry& entry, const DumpEntry* namesake, std::string_view ending) const {
        entry.name = namesake ? namesake->name : withEnding(m_entry->name, m_ending, ending);
        if (entry.name.empty() || entry.name.ends_with('/')) { // a subclass that is alone in its file
            entry.isNameless = entry.name.empty();
            entry.name =
                entry.isNameless ? std::filesystem::path(file()).stem().string() : withEnding(entry.name, "/", "");
        } else if (!m_entry->nameWithoutFile.empty()) {
            entry.nameWithoutFile = withEnding(m_entry->nameWithoutFile, m_ending, ending);
        }
    }

    Dump& m_dump;
    std::vector<bool> m_isClaimed;
    /// The entry in hand, and what follows the stem in its name.
    const DumpEntry* m_entry = nullptr;
    std::string m_ending;
    /// These are made when they are first needed, as most dumps have no such weights.
    mutable std::unordered_map<std::string_view, std::size_t> m_byName;
    mutable std::unordered_map<std::string_view, std::size_t> m_inFolder;
    mutable std::map<std::string, ModelConfig> m_configs;
};

/// A subclass's settings, such as its block size, go with its parts.
bool describesOneOf(const std::set<std::string_view>& subclasses, std::string_view name) {
    for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1))
        if (subclasses.contains(name.substr(0, dot)))
            return true;
    return false;
}

/// bitsandbytes can pack its codes into bf16 or the like, for FSDP's sake.
bool holdsCodesAsFloats(const DumpEntry& part, const DumpEntry& weight) {
    return part.name == weight.name && part.tensor && isFloating(part.tensor->type()) &&
           sizeOf(part.tensor->type()) > 1;
}

} // namespace

void findQuantisedWeights(Dump& dump, const Control& control) {
    WeightFinder finder(dump);
    for (std::size_t index = 0; index < dump.entries.size(); ++index) {
        control.check();
        finder.examine(index);
    }
}

DumpPtr dequantised(const DumpPtr& dump, const std::optional<std::vector<bool>>& chosen) {
    if (dump->weights.empty())
        return dump;
    Dump result = *dump;
    std::vector<const DumpEntry*> entries;
    entries.reserve(dump->entries.size());
    for (const DumpEntry& entry : result.entries)
        entries.push_back(&entry);
    std::set<std::string_view> subclasses;
    for (std::size_t index = 0; index < dump->weights.size(); ++index) {
        const auto& [entry, parts] = dump->weights[index];
        if (chosen && !(*chosen)[index]) {
            for (const std::size_t part : parts)
                if (DumpEntry& stored = result.entries[part]; holdsCodesAsFloats(stored, entry))
                    stored.tensor = bitsOf(stored.tensor);
            continue;
        }
        for (const std::size_t part : parts)
            entries[part] = nullptr;
        entries[std::ranges::min(parts)] = &entry;
        if (dump->entries[parts.front()].subclass)
            subclasses.insert(entry.name);
        if (entry.problem && std::ranges::count(dump->warnings, *entry.problem) == 0)
            result.warnings.push_back(*entry.problem);
    }
    std::vector<DumpEntry> kept;
    for (const DumpEntry* entry : entries)
        if (entry)
            kept.push_back(*entry);
    result.entries = std::move(kept);
    std::erase_if(result.plain, [&](const PlainEntry& value) { return describesOneOf(subclasses, value.name); });
    if (!chosen || std::ranges::count(*chosen, true) > 0)
        std::ranges::copy(dump->weightWarnings, std::back_inserter(result.warnings));
    result.weightWarnings.clear();
    result.weights.clear();
    return std::make_shared<const Dump>(std::move(result));
}

} // namespace ts
