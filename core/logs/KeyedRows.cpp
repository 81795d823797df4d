#include "core/logs/KeyedRows.h"

#include "core/base/Text.h"
#include "core/logs/Numbers.h"

#include <algorithm>
#include <cmath>

namespace ts::logs {

KeyedRows::KeyId KeyedRows::keyOf(std::string_view text) {
    if (const auto found = m_ids.find(text); found != m_ids.end())
        return found->second;
    static const std::vector<std::pair<Role, std::vector<std::string_view>>> special{
        {Role::Step,
         {"global_step", "trainer/global_step", "train/global_step", "step", "_step", "iteration", "iter",
          "current_steps"}},
        {Role::Epoch, {"epoch"}},
        {Role::Time, {"_timestamp", "timestamp", "wall_time", "wall time", "asctime", "created_at"}},
        {Role::Mode, {"mode", "split", "phase"}},
    };
    Key key{std::string(text), std::string(trimmed(text))};
    const std::string lower = lowerCase(key.name);
    for (const auto& [role, names] : special)
        if (const auto found = std::ranges::find(names, lower); found != names.end())
            std::tie(key.role, key.rank) = std::pair(role, static_cast<int>(found - names.begin()));
    key.traits = lower == "iter"         ? HasIter
                 : lower == "step"       ? HasStep
                 : lower == "data_time"  ? HasDataTime
                 : lower.ends_with("lr") ? HasLr
                                         : 0;
    m_keys.push_back(std::move(key));
    return m_ids.emplace(text, m_keys.size() - 1).first->second;
}

KeyedRows::KeyId KeyedRows::keyAt(std::size_t position, std::string_view text) {
    if (position < m_lastKeys.size() && m_keys[m_lastKeys[position]].written == text)
        return m_lastKeys[position];
    m_lastKeys.resize(std::max(m_lastKeys.size(), position + 1));
    return m_lastKeys[position] = keyOf(text);
}

void KeyedRows::addNumber(KeyId id, double value) {
    const Key& key = m_keys[id];
    m_row.traits |= key.traits;
    if (key.role == Role::Metric || key.role == Role::Mode)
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
    if (const std::optional<double> date = key.role == Role::Time ? firstDateIn(text) : std::nullopt)
        addNumber(id, *date);
    if (key.role != Role::Mode || text.empty() || lowerCase(text) == "train" || lowerCase(text) == "training")
        return;
    const std::string prefix = std::string(text) + "/";
    m_row.prefix = std::ranges::find(m_prefixes, prefix) - m_prefixes.begin();
    if (m_row.prefix == m_prefixes.size())
        m_prefixes.push_back(prefix);
    m_row.traits |= key.rank == 0 && text == "val" ? IsModeVal : 0;
}

void KeyedRows::endRow() {
    m_row.end = m_values.size();
    m_rows.push_back(std::exchange(m_row, {}));
    m_stepRank = m_timeRank = noRank;
}

void KeyedRows::clear() {
    m_rows.clear();
    m_values.clear();
}

void RowAdder::add(const KeyedRows& batch, RawRun& run) {
    using enum KeyedRows::Trait;
    std::vector<std::vector<std::optional<RawRun::SeriesId>>> seriesIds(batch.m_prefixes.size());
    std::size_t next = 0;
    for (const KeyedRows::Row& row : batch.m_rows) {
        if (next == row.end)
            continue;
        const auto has = [&row](int traits) { return (row.traits & traits) == traits; };
        // OpenMMLab's validation rows have a false step: mmdet's the batches, mmengine's the epoch.
        const bool isFalse = has(IsModeVal | HasIter) || (m_sawLr && has(HasStep | HasDataTime) && !has(HasLr));
        m_sawLr = m_sawLr || has(HasLr);
        if (!isFalse && row.prefix == 0)
            m_lastTraining = row.stamp;
        run.startRow(isFalse && m_lastTraining ? Stamp{m_lastTraining->step, m_lastTraining->epoch, row.stamp.time}
                                               : row.stamp);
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
