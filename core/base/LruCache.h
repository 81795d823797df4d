#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace ts {

/// A thread-safe map that forgets the least recently used of its values once it holds `capacity` of them.
template <class Key, class Value> class LruCache {
public:
    using ValuePtr = std::shared_ptr<const Value>;

    explicit LruCache(std::size_t capacity) : m_capacity(capacity) {}

    ValuePtr find(const Key& key) {
        const std::lock_guard lock(m_mutex);
        const auto found = m_places.find(key);
        if (found == m_places.end())
            return nullptr;
        m_items.splice(m_items.begin(), m_items, found->second);
        return found->second->second;
    }

    /// Returns the value that the key then has, which is an earlier one if there was one.
    ValuePtr insert(const Key& key, ValuePtr value) {
        const std::lock_guard lock(m_mutex);
        if (const auto found = m_places.find(key); found != m_places.end())
            return found->second->second;
        m_items.emplace_front(key, std::move(value));
        m_places[key] = m_items.begin();
        if (m_items.size() > m_capacity) {
            m_places.erase(m_items.back().first);
            m_items.pop_back();
        }
        return m_items.front().second;
    }

    /// Forgets a value, and returns it if there was one.
    ValuePtr take(const Key& key) {
        const std::lock_guard lock(m_mutex);
        const auto place = m_places.extract(key);
        if (!place)
            return nullptr;
        ValuePtr value = std::move(place.mapped()->second);
        m_items.erase(place.mapped());
        return value;
    }

private:
    using Items = std::list<std::pair<Key, ValuePtr>>;

    std::size_t m_capacity;
    std::mutex m_mutex;
    Items m_items;
    std::map<Key, typename Items::iterator> m_places;
};

} // namespace ts
