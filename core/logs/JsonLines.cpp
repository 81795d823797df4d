// JSON Lines, and lists of such rows: a JSON array, and the history in Hugging Face's trainer_state.json.
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/logs/Json.h"
#include "core/logs/JsonColumns.h"
#include "core/logs/KeyedRows.h"
#include "core/logs/Readers.h"
#include "core/logs/RowPattern.h"
#include "core/logs/UnreadLines.h"

namespace ts::logs {
namespace {

bool holdsNonFinite(simdjson::dom::element value) {
    if (simdjson::dom::array list; value.get(list) == simdjson::SUCCESS)
        for (const simdjson::dom::element item : list)
            if (holdsNonFinite(item))
                return true;
    if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS)
        for (const simdjson::dom::key_value_pair field : object)
            if (holdsNonFinite(field.value))
                return true;
    return !std::isfinite(numberIn(value).value_or(0));
}

void addCell(KeyedRows::KeyId id, simdjson::dom::element value, KeyedRows& rows) {
    if (const std::optional<double> number = numberIn(value))
        rows.addNumber(id, *number);
    else if (value.is_string())
        rows.addText(id, trimmed(value.get_string().value_unsafe()));
    else if (value.is_null())
        rows.addBlank(id);
    else
        rows.addUnread(id, holdsNonFinite(value));
}

void addFields(simdjson::dom::object object, const std::string& prefix, std::size_t& position, KeyedRows& rows) {
    for (const auto [key, value] : object) {
        if (value.is_object()) {
            addFields(value.get_object().value_unsafe(), prefix + std::string(trimmed(key)) + "/", position, rows);
            continue;
        }
        const KeyedRows::KeyId id =
            prefix.empty() ? rows.keyAt(position++, key) : rows.keyAt(position++, prefix + std::string(trimmed(key)));
        addCell(id, value, rows);
    }
}

/// Returns the number of its values.
std::size_t addRow(simdjson::dom::object object, Index line, KeyedRows& rows) {
    std::size_t position = 0;
    addFields(object, {}, position, rows);
    rows.endRow(line);
    return position;
}

/// Reads neighbouring lines, by the patterns of the first few where it can.
class RowParser {
public:
    /// Returns false if the text is no object.
    bool add(std::string_view json, Index line, KeyedRows& rows) {
        if (std::ranges::any_of(m_patterns, [&](RowPattern& pattern) { return pattern.read(json, rows); })) {
            rows.endRow(line);
            return true;
        }
        thread_local JsonParser parser;
        const std::optional<simdjson::dom::object> object = parser.parse(json);
        if (!object)
            return false;
        const std::size_t values = addRow(*object, line, rows);
        if (auto pattern =
                m_parsed++ < 3 ? RowPattern::of(json, std::span(rows.lastKeys()).first(values)) : std::nullopt)
            m_patterns.push_back(std::move(*pattern));
        return true;
    }

private:
    std::vector<RowPattern> m_patterns;
    Index m_parsed = 0;
};

class JsonLinesReader final : public LineReader {
public:
    void read(const Lines& lines, RawRun& run) override {
        std::vector<std::string_view> parts;
        for (std::string_view rest = lines.text; !rest.empty(); rest.remove_prefix(parts.back().size()))
            parts.push_back(rest.substr(0, std::min(rest.find('\n', 64 << 10), rest.size() - 1) + 1));
        Index firstLine = lines.firstNumber;
        runOnAllCores(std::ssize(parts), [&](Index part) -> std::function<void()> {
            RowParser parser;
            const auto rows = std::make_shared<KeyedRows>();
            std::vector<std::pair<std::string_view, Index>> others;
            const Index count = Lines{parts[part], 0}.forEach([&](std::string_view line, Index number) {
                if (const std::string_view json = jsonPartOf(line); json.empty() || !parser.add(json, number, *rows))
                    others.emplace_back(line, number);
            });
            return [&, rows, count, others = std::move(others)] {
                m_adder.add(*rows, firstLine, run);
                for (const auto& [line, number] : others) {
                    if (!jsonPartOf(line).empty() || trimmed(line).ends_with('}'))
                        run.warnAtLine(firstLine + number, "skipped a line of broken JSON");
                    else
                        m_unread.add(line, firstLine + number, run.file());
                }
                firstLine += count;
            };
        });
    }

    void finish(RawRun& run) const override {
        m_adder.finish(run);
        m_unread.warn(run);
    }

private:
    RowAdder m_adder;
    UnreadLines m_unread;
};

} // namespace

std::unique_ptr<LineReader> jsonLinesReader() {
    return std::make_unique<JsonLinesReader>();
}

bool readJsonDocument(const Bytes& file, RawRun& run, const Control& control) {
    std::string text;
    TextStream().read(file, true, control, [&text](const Lines& lines) { text += lines.text; });
    const bool isArray = trimmed(text).starts_with('[');
    if (isArray)
        text.insert(0, R"({"log_history":)").append("}");
    const std::size_t size = text.size();
    const std::string_view whole = std::string_view(text.append(TextStream::padding, ' ')).substr(0, size);
    JsonParser parser;
    const std::optional<simdjson::dom::object> state = parser.parse(whole);
    // Any other document that does not parse may be the settings that a console log starts with.
    if (!state && whole.find("\"log_history\"") != std::string_view::npos &&
        trimmed(trimmed(whole).substr(0, trimmed(whole).find('\n'))) == "{")
        throwDamaged(file.path(), "byte " + std::to_string(firstFaultIn(whole)), "it is not valid JSON");
    if (!state)
        return false;

    KeyedRows rows;
    if (simdjson::dom::array history; (*state)["log_history"].get(history) == simdjson::SUCCESS) {
        for (Index entries = 0; const simdjson::dom::element entry : history)
            if (++entries; entry.is_object())
                addRow(entry.get_object().value_unsafe(), entries, rows);
    } else if (const std::vector<JsonColumn> columns = columnsOf(*state); !columns.empty()) {
        for (std::size_t row = 0; row < columns.front().cells.size(); rows.endRow(static_cast<Index>(++row)))
            for (std::size_t at = 0; at < columns.size(); ++at)
                addCell(rows.keyAt(at, columns[at].name), columns[at].cells[row], rows);
    } else {
        return false;
    }
    if (isArray && !rows.hasPlaces()) // it may be a list of anything
        return false;
    RowAdder adder;
    adder.add(rows, 0, run);
    adder.finish(run, "entry");
    return true;
}

} // namespace ts::logs
