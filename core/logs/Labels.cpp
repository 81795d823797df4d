#include "core/logs/Labels.h"

#include "core/base/Text.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ts::logs {
namespace {

struct LabelWord {
    std::string_view text;
    /// The character that follows it, if any.
    std::string_view separator;
};

/// A number stays with the word before it, so that "seed_2" and "lr1e-3" are one word each.
std::vector<LabelWord> wordsOfLabel(std::string_view label) {
    std::vector<LabelWord> words;
    std::size_t start = 0;
    for (std::size_t at = 0; at < label.size(); ++at) {
        const bool leadsNumber = at + 1 < label.size() && isDigit(label[at + 1]);
        if (label[at] == '/' || (std::string_view("_-, ").find(label[at]) != std::string_view::npos && !leadsNumber)) {
            words.push_back({label.substr(start, at - start), label.substr(at, 1)});
            start = at + 1;
        }
    }
    words.push_back({label.substr(start), {}});
    return words;
}

using LabelWords = std::vector<std::vector<LabelWord>>;

std::set<std::string_view> wordsOfAll(const LabelWords& labels) {
    std::map<std::string_view, std::set<std::size_t>> holders;
    for (std::size_t label = 0; label < labels.size(); ++label)
        for (const LabelWord& word : labels[label])
            holders[word.text].insert(label);
    std::set<std::string_view> common;
    for (const auto& [word, own] : holders)
        if (own.size() == labels.size())
            common.insert(word);
    return common;
}

ShortLabels labelsWithout(const LabelWords& labels, const std::set<std::string_view>& common) {
    ShortLabels made;
    for (const std::vector<LabelWord>& words : labels) {
        std::string& label = made.labels.emplace_back();
        std::string_view separator;
        for (const LabelWord& word : words)
            if (!common.contains(word.text))
                label.append(std::exchange(separator, word.separator)).append(word.text);
    }
    const std::vector<LabelWord>& first = labels.front();
    for (std::size_t at = 0; at < first.size(); ++at)
        if (const bool isCommon = common.contains(first[at].text);
            isCommon || at + 1 == first.size() || common.contains(first[at + 1].text))
            made.pattern.append(isCommon ? first[at].text : "*").append(first[at].separator);
    return made;
}

} // namespace

std::vector<Run> ShortLabels::givenTo(std::vector<Run> runs) const {
    for (std::size_t run = 0; run < runs.size(); ++run)
        runs[run].label = labels[run];
    return runs;
}

ShortLabels shortLabelsOf(const std::vector<Run>& runs) {
    ShortLabels whole;
    LabelWords words;
    for (const Run& run : runs) {
        whole.labels.push_back(run.label);
        words.push_back(wordsOfLabel(run.label));
    }
    const std::size_t longestWhole = runs.size() < fewestRunsOfASweep ? 32 : 14;
    if (runs.size() < 2 || std::ranges::none_of(runs, [&](const Run& run) { return run.label.size() > longestWhole; }))
        return whole;
    std::set<std::string_view> common = wordsOfAll(words);
    if (std::ranges::count(labelsWithout(words, common).labels, std::string()) > 0) {
        // A run whose name the others extend keeps the word that they extend.
        const std::vector<LabelWord>& longest = *std::ranges::max_element(words, {}, &std::vector<LabelWord>::size);
        const auto own =
            std::ranges::find_if(longest, [&](const LabelWord& word) { return !common.contains(word.text); });
        common.erase(own == longest.begin() ? longest.back().text : (own - 1)->text);
    }
    const ShortLabels made = labelsWithout(words, common);
    const std::set<std::string> distinct(made.labels.begin(), made.labels.end());
    return !common.empty() && distinct.size() == runs.size() && !distinct.contains({}) ? made : whole;
}

} // namespace ts::logs
