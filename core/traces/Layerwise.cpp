#include "core/traces/Layerwise.h"

#include "core/traces/Interner.h"

#include <algorithm>
#include <set>

namespace ts::traces {
namespace {

class TreeReader {
public:
    TreeReader(JsonCursor& cursor, bool isSummary) : m_cursor(cursor), m_isSummary(isSummary) {}

    Layers read() && {
        std::set<std::uint32_t> roots;
        m_cursor.items([&] {
            const std::size_t root = m_layers.rows.size();
            readNode(none);
            // vLLM lists a root once for each time that it ran, always with the merged totals.
            if (m_isSummary && root < m_layers.rows.size() && !roots.insert(m_layers.rows[root].name).second) {
                m_layers.rows.resize(root);
                m_layers.given.resize(root);
            }
        });
        m_layers.names = std::move(m_names).texts();
        return std::move(m_layers);
    }

private:
    void readNode(std::uint32_t parent) {
        if (m_cursor.peek() != '{')
            return static_cast<void>(m_cursor.value());
        const auto row = static_cast<std::uint32_t>(m_layers.rows.size());
        m_layers.rows.push_back({.parent = parent, .depth = parent == none ? 0 : m_layers.rows[parent].depth + 1});
        m_layers.given.emplace_back();
        m_cursor.members([&](std::string_view key) {
            if (key == "entry" && m_cursor.peek() == '{')
                m_cursor.members([&](std::string_view field) { readField(row, field, m_cursor.value()); });
            else if (key == "children" && m_cursor.peek() == '[')
                m_cursor.items([&] { readNode(row); });
            else
                m_cursor.value();
        });
        m_layers.rows[row].isKernel = m_layers.given[row].gpu.value_or(0) > 0 && row + 1 == m_layers.rows.size();
    }

    void readField(std::uint32_t at, std::string_view field, const Token& value) {
        LayerRow& row = m_layers.rows[at];
        Layers::Given& given = m_layers.given[at];
        if (field == "name") {
            row.name = m_names(value.text());
        } else if (field == "cpu_time_us" && !m_isSummary) {
            given.cpu = value.number();
            row.cpu = std::max<Nanos>(value.nanos().value_or(0), 0);
        } else if (field == "cuda_time_us") {
            given.gpu = value.number();
            row.gpu = std::max<Nanos>(value.nanos().value_or(0), 0);
        } else if (field == "pct_cuda_time") {
            given.percent = value.number();
        } else if (field == "invocations") {
            row.invocations =
                static_cast<std::uint32_t>(std::clamp<std::int64_t>(value.integer().value_or(1), 0, none));
        } else if (field == "trace") {
            given.opStack = value.text();
        }
    }

    JsonCursor& m_cursor;
    bool m_isSummary;
    Interner m_names;
    Layers m_layers;
};

} // namespace

void Phase::readMember(JsonCursor& cursor, std::string_view key) {
    const bool isSummary = key == "summary_stats";
    if ((isSummary || key == "model_stats") && cursor.peek() == '[')
        (isSummary ? summary : modules) = std::make_shared<const Layers>(TreeReader(cursor, isSummary).read());
    else
        cursor.value();
}

} // namespace ts::traces
