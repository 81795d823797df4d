#include "core/logs/KeyedRows.h"

#include "core/base/Text.h"
#include "core/logs/Names.h"
#include "core/logs/Numbers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ts::logs {

KeyedRows::Key KeyedRows::keyFor(std::string_view text) {
    static const std::vector<std::pair<Role, std::vector<std::string_view>>> special{
        {Role::Step,
         {"global_step", "trainer/global_step", "train/global_step", "step", "_step", "iteration", "iter",
          "current_steps"}},
        {Role::Epoch, {"epoch"}},
        {Role::Time, {"_timestamp", "timestamp", "wall_time", "asctime", "created_at"}},
        {Role::Mode, {"mode", "split", "phase"}},
        {Role::Rank, {"rank", "global_rank"}},
        {Role::Tag, {"tag", "metric", "metric_name", "name", "key", "variable"}},
        {Role::Value, {"value", "metric_value"}},
    };
    Key key{std::string(text), std::string(trimmed(text))};
    std::string lower = lowerCase(key.name);
    std::ranges::replace_if(lower, [](char c) { return c == ' ' || c == '-'; }, '_');
    for (const auto& [role, names] : special)
        if (const auto found = std::ranges::find(names, lower); found != names.end())
            std::tie(key.role, key.rank) = std::pair(role, static_cast<int>(found - names.begin()));
    key.traits = lower == "iter"         ? HasIter
                 : lower == "step"       ? HasStep
                 : lower == "data_time"  ? HasDataTime
                 : lower.ends_with("lr") ? HasLr
                                         : 0;
    return key;
}

KeyedRows::KeyId KeyedRows::keyOf(std::string_view text) {
    if (const auto found = m_ids.find(text); found != m_ids.end())
        return found->second;
    m_keys.push_back(keyFor(text));
    return m_ids.emplace(text, m_keys.size() - 1).first->second;
}

KeyedRows::KeyId KeyedRows::keyAt(std::size_t position, std::string_view text) {
    if (position < m_lastKeys.size() && m_keys[m_lastKeys[position]].written == text)
        return m_lastKeys[position];
    m_lastKeys.resize(std::max(m_lastKeys.size(), position + 1));
    return m_lastKeys[position] = keyOf(text);
}

void KeyedRows::addNumber(KeyId id, double value) {
    Key& key = m_keys[id];
    key.hasNumber = true;
    m_row.traits |= key.traits;
    if (key.role == Role::Rank)
        m_row.writer = writerOf(value);
    if (key.role == Role::Metric || key.role >= Role::Mode)
        m_values.emplace_back(id, value);
    else if (!std::isfinite(value))
        return;
    else if (key.role == Role::Epoch)
        m_row.stamp.epoch = value;
    else if (int& best = key.role == Role::Step ? m_stepRank : m_timeRank; key.rank < best)
        std::tie(best, key.role == Role::Step ? m_row.stamp.step : m_row.stamp.time) = std::pair(key.rank, value);
}

void KeyedRows::addText(KeyId id, std::string_view text) {
    const Key& key = m_keys[id];
    m_row.traits |= key.traits;
    if (marksABlank(text))
        return addBlank(id);
    if (const std::optional<double> date = key.role == Role::Time ? firstDateIn(text) : std::nullopt)
        addNumber(id, *date);
    else if (key.role == Role::Tag)
        m_tag = text;
    else if (key.role != Role::Mode)
        addUnread(id, key.role == Role::Time || (isDigit(text.front()) && key.role != Role::Metric));
    if (key.role != Role::Mode || phaseOfWord(text) == Phase::Training)
        return;
    const std::string prefix = std::string(text) + "/";
    m_row.prefix = std::ranges::find(m_prefixes, prefix) - m_prefixes.begin();
    if (m_row.prefix == m_prefixes.size())
        m_prefixes.push_back(prefix);
    m_row.traits |= key.rank == 0 && text == "val" ? IsModeVal : 0;
}

void KeyedRows::addBlank(KeyId id) {
    if (m_keys[id].role == Role::Metric || m_keys[id].role == Role::Value)
        m_values.emplace_back(id, missingValue);
}

void KeyedRows::nameValueByTag() {
    for (std::size_t at = m_rows.empty() ? 0 : m_rows.back().end; at < m_values.size(); ++at)
        if (m_keys[m_values[at].first].role == Role::Value)
            m_values[at].first = keyOf(m_tag);
    m_tag.clear();
}

void KeyedRows::endRow(Index line) {
    if (!m_tag.empty())
        nameValueByTag();
    for (; m_placedUnread < m_unread.size(); ++m_placedUnread) {
        m_unread[m_placedUnread].hasPlace = m_row.stamp.hasPlace();
        m_unread[m_placedUnread].line = line;
    }
    m_row.end = m_values.size();
    m_rows.push_back(std::exchange(m_row, {}));
    m_stepRank = m_timeRank = noRank;
}

bool KeyedRows::hasPlaces() const {
    return std::ranges::any_of(m_rows, &Stamp::hasPlace, &Row::stamp);
}

void KeyedRows::clear() {
    m_rows.clear();
    m_values.clear();
    m_unread.clear();
    m_placedUnread = 0;
}

void RowAdder::countUnread(const KeyedRows& batch, Index firstLine, const RawRun& run) {
    std::vector<std::array<Text*, 2>> known(batch.m_keys.size());
    for (const KeyedRows::Unread& unread : batch.m_unread) {
        const KeyedRows::Key& key = batch.m_keys[unread.key];
        Text*& text = known[unread.key][unread.hasPlace ? 1 : 0];
        if (!text)
            text = &m_texts.try_emplace({key.name, unread.hasPlace}, Text{run.file(), firstLine + unread.line})
                        .first->second;
        ++text->count;
        text->isSurelyMeant = text->isSurelyMeant || unread.isSurelyMeant;
    }
    for (const KeyedRows::Key& key : batch.m_keys)
        if (key.hasNumber)
            m_numericKeys.insert(key.name);
}

void RowAdder::finish(RawRun& run, const std::string& unit) const {
    for (const auto& [key, text] : m_texts) {
        const auto& [name, hasPlace] = key;
        const KeyedRows::Role role = KeyedRows::roleOfName(name);
        const bool placesRows = role == KeyedRows::Role::Step || role == KeyedRows::Role::Epoch;
        // A row with no place among others holds settings, such as "loss": "focal".
        if (text.isSurelyMeant || (m_numericKeys.contains(name) && (hasPlace || !m_sawPlace || placesRows)))
            run.warn({text.file, unit + " " + std::to_string(text.firstLine),
                      "a value of '" + name + "' was skipped, as it is " +
                          (role == KeyedRows::Role::Time ? "neither seconds nor YYYY-MM-DD hh:mm:ss"
                                                         : "not a plain number")},
                     text.count);
    }
}

void RowAdder::add(const KeyedRows& batch, Index firstLine, RawRun& run) {
    using enum KeyedRows::Trait;
    countUnread(batch, firstLine, run);
    std::vector<std::vector<std::optional<RawRun::SeriesId>>> seriesIds(batch.m_prefixes.size());
    std::size_t next = 0;
    for (const KeyedRows::Row& row : batch.m_rows) {
        if (next == row.end)
            continue;
        const auto has = [&row](int traits) { return (row.traits & traits) == traits; };
        // OpenMMLab's validation rows have a false step: mmdet's the batches, mmengine's the epoch.
        const bool isFalse = has(IsModeVal | HasIter) || (m_sawLr && has(HasStep | HasDataTime) && !has(HasLr));
        m_sawLr = m_sawLr || has(HasLr);
        m_sawPlace = m_sawPlace || row.stamp.hasPlace();
        if (!isFalse && row.prefix == 0)
            m_lastTraining = row.stamp;
        run.startRow(isFalse && m_lastTraining ? Stamp{m_lastTraining->step, m_lastTraining->epoch, row.stamp.time}
                                               : row.stamp,
                     {.writer = row.writer});
        const std::size_t prefix = isFalse ? 1 : row.prefix;
        auto& ids = seriesIds[prefix];
        ids.resize(batch.m_keys.size());
        for (; next < row.end; ++next) {
            const auto [key, value] = batch.m_values[next];
            if (!ids[key])
                ids[key] = run.seriesOf(batch.m_prefixes[prefix] + batch.m_keys[key].name);
            run.add(*ids[key], value);
        }
    }
}

} // namespace ts::logs
