#pragma once

#include <cstdint>
#include <vector>

#include <sys/mman.h>

namespace ts {

/// Reserves room, and asks for it in huge pages. Faulting in a gigabyte by small pages takes a second.
template <class T> void reserveInLargePages(std::vector<T>& items, std::size_t count) {
    constexpr std::size_t page = 2 << 20;
    items.reserve(count);
    auto* const first = reinterpret_cast<char*>(items.data());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(first) % page;
    if (count * sizeof(T) > 4 * page)
        ::madvise(first + skipped, (count * sizeof(T) - skipped) / page * page, MADV_HUGEPAGE);
}

} // namespace ts
