#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace ts::logs {

/// What counted a row's step. Where a line has several, the last of these wins.
enum class Counter : std::uint8_t {
    /// The row has no step of its own, and takes the last one.
    Borrowed,
    /// `[10/72]` with no name.
    Unnamed,
    Bar,
    Batch,
    /// The `[10/72]` that follows an epoch.
    AfterEpoch,
    Step,
    /// One that is said never to start over.
    Global,
};

/// 0 unless the number can be a rank.
inline std::uint32_t writerOf(std::optional<double> rank) {
    return rank >= 0 && rank < 65'536 && *rank == std::floor(*rank) ? static_cast<std::uint32_t>(*rank) + 1 : 0;
}

/// Who wrote a row, and how its step is to be understood.
struct Origin {
    /// A rank, or 0 if none is named; or else an event file.
    std::uint32_t writer = 0;
    Counter counter = Counter::Step;
    /// The total that was printed after the step, or 0.
    double total = 0;

    bool operator==(const Origin&) const = default;
};

/// The origin of each row. Most logs have only the plain one, which takes no room.
class Origins {
public:
    void set(std::size_t row, const Origin& origin) {
        if (origin == Origin())
            return;
        m_origins.resize(row);
        m_origins.push_back(origin);
    }
    bool arePlain() const { return m_origins.empty(); }
    Origin operator[](std::size_t row) const { return row < m_origins.size() ? m_origins[row] : Origin(); }

private:
    std::vector<Origin> m_origins;
};

} // namespace ts::logs
