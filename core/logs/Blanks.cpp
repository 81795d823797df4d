#include "core/logs/Blanks.h"

#include "core/logs/Names.h"

#include <algorithm>
#include <cmath>

namespace ts::logs {
namespace {

using Rows = std::vector<std::uint32_t>;

/// Which series each row has. A table has few such sets, so each is kept once: as a smaller set and one more series.
class RowShapes {
public:
    RowShapes(const std::vector<Series>& all, std::size_t rows) : m_shapeOfRow(rows), m_seriesCount(all.size()) {
        for (std::uint32_t id = 0; id < all.size(); ++id) {
            const std::size_t known = m_shapes.size();
            for (const std::uint32_t row : all[id].rows) {
                std::uint32_t& shape = m_shapeOfRow[row];
                if (shape >= known)
                    continue;
                if (m_shapes[shape].newestChild < known) {
                    m_shapes[shape].newestChild = static_cast<std::uint32_t>(m_shapes.size());
                    m_shapes.push_back({shape, id});
                }
                shape = m_shapes[shape].newestChild;
            }
        }
    }

    std::uint32_t of(std::uint32_t row) const { return m_shapeOfRow[row]; }

    /// For each shape, whether all its series share some row with this one, as the series of a validation row do not.
    std::vector<bool> akinTo(const Series& series) const {
        std::vector<bool> isCompanion(m_seriesCount);
        std::vector<bool> isAkin(m_shapes.size());
        isAkin[0] = true;
        for (const std::uint32_t row : series.rows) {
            for (std::uint32_t shape = of(row); !isAkin[shape]; shape = m_shapes[shape].parent) {
                isAkin[shape] = true;
                isCompanion[m_shapes[shape].series] = true;
            }
        }
        for (std::size_t shape = 1; shape < m_shapes.size(); ++shape)
            isAkin[shape] = isAkin[m_shapes[shape].parent] && isCompanion[m_shapes[shape].series];
        return isAkin;
    }

    template <class Test> bool hasAny(std::uint32_t row, Test test) const {
        for (std::uint32_t shape = of(row); shape != 0; shape = m_shapes[shape].parent)
            if (test(m_shapes[shape].series))
                return true;
        return false;
    }

private:
    struct Shape {
        std::uint32_t parent = 0;
        std::uint32_t series = 0;
        std::uint32_t newestChild = 0;
    };

    /// The first is empty.
    std::vector<Shape> m_shapes{1};
    Rows m_shapeOfRow;
    std::size_t m_seriesCount;
};

bool isSamePlace(const Stamp& a, const Stamp& b) {
    return std::isnan(a.step) ? a.epoch == b.epoch : a.step == b.step && !(a.epoch < b.epoch);
}

/// Whether the rows of its own kind that a series lacks are lost values, and not just its way of being sparse.
bool areLost(const Series& series, Rows holes) {
    // A rate or a difference has no value in the very first row.
    const auto late = std::ranges::lower_bound(holes, series.rows.front());
    if (late - holes.begin() > 1 || late == holes.end())
        return false;
    holes.erase(holes.begin(), late);
    const auto valuesBefore = [&](std::uint32_t row) {
        return std::ranges::lower_bound(series.rows, row) - series.rows.begin();
    };
    const Index before = valuesBefore(holes.front());
    if (before == std::ssize(series.rows))
        return before > 1 || (isLossName(series.name) && !isEvaluation(phaseOfName(series.name)));
    if (8 * holes.size() <= series.size()) // too full to be sparse, however early the first hole
        return true;
    return before > 2 && (valuesBefore(holes.back()) == before || 2 * holes.size() <= series.size());
}

void insertMissing(Series& series, const Rows& holes) {
    Series filled{series.name};
    const auto add = [&filled](std::uint32_t row, double value) {
        filled.rows.push_back(row);
        filled.values.push_back(value);
    };
    auto hole = std::ranges::lower_bound(holes, series.rows.front());
    for (std::size_t point = 0; point <= series.size(); ++point) {
        for (; hole != holes.end() && (point == series.size() || *hole < series.rows[point]); ++hole)
            add(*hole, missingValue);
        if (point < series.size())
            add(series.rows[point], series.values[point]);
    }
    series = std::move(filled);
}

} // namespace

void fillMissingValues(std::vector<Series>& series, const std::vector<Blanks>& blanks, const std::vector<Stamp>& stamps,
                       const std::vector<std::size_t>& runs) {
    std::optional<RowShapes> shapes;
    for (std::size_t id = 0; id < series.size(); ++id) {
        const Rows& rows = series[id].rows;
        if (rows.empty() || blanks[id].stretches().empty())
            continue;
        if (!shapes)
            shapes.emplace(series, stamps.size());
        const std::vector<bool> isAkin = shapes->akinTo(series[id]);
        const auto isOfItsRun = [&](std::uint32_t other) { return runs[other] == runs[id]; };
        Rows holes;
        auto next = rows.begin();
        for (const auto& [first, end] : blanks[id].stretches()) {
            next = std::find_if(next, rows.end(), [start = first](std::uint32_t row) { return row >= start; });
            for (std::uint32_t row = first; row < end; ++row) {
                const bool hasValueThere = next != rows.begin() && isSamePlace(stamps[next[-1]], stamps[row]);
                if (isAkin[shapes->of(row)] && !hasValueThere &&
                    stamps[row].hasPlace() == stamps[rows.front()].hasPlace() &&
                    (runs.empty() || shapes->hasAny(row, isOfItsRun)))
                    holes.push_back(row);
            }
        }
        if (areLost(series[id], holes))
            insertMissing(series[id], holes);
    }
}

} // namespace ts::logs
