// JSON Lines, and Hugging Face's trainer_state.json, whose history is a list of such rows.
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/logs/Json.h"
#include "core/logs/KeyedRows.h"
#include "core/logs/Readers.h"

namespace ts::logs {
namespace {

void addFields(simdjson::dom::object object, const std::string& prefix, std::size_t& position, KeyedRows& rows) {
    for (const auto [key, value] : object) {
        if (value.is_object()) {
            addFields(value.get_object().value_unsafe(), prefix + std::string(trimmed(key)) + "/", position, rows);
            continue;
        }
        const KeyedRows::KeyId id =
            prefix.empty() ? rows.keyAt(position++, key) : rows.keyAt(position++, prefix + std::string(trimmed(key)));
        if (const std::optional<double> number = numberIn(value))
            rows.addNumber(id, *number);
        else
            rows.addText(id, value.is_string() ? trimmed(value.get_string().value_unsafe()) : "");
    }
}

void addRow(simdjson::dom::object object, KeyedRows& rows) {
    std::size_t position = 0;
    addFields(object, {}, position, rows);
    rows.endRow();
}

class JsonLinesReader final : public LineReader {
public:
    void read(const Lines& lines, RawRun& run) override {
        std::vector<std::string_view> parts;
        for (std::string_view rest = lines.text; !rest.empty(); rest.remove_prefix(parts.back().size()))
            parts.push_back(rest.substr(0, std::min(rest.find('\n', 64 << 10), rest.size() - 1) + 1));
        Index firstLine = lines.firstNumber;
        const char* counted = lines.text.data();
        runOnAllCores(std::ssize(parts), [&](Index part) -> std::function<void()> {
            thread_local JsonParser parser;
            const auto rows = std::make_shared<KeyedRows>();
            std::vector<const char*> broken;
            Lines{parts[part]}.forEach([&](std::string_view line, Index) {
                const std::string_view json = jsonPartOf(line);
                if (const auto object = json.empty() ? std::nullopt : parser.parse(json))
                    addRow(*object, *rows);
                else if (!json.empty() || trimmed(line).ends_with('}')) // any other line is some other output
                    broken.push_back(&line.front());
            });
            return [&, rows, broken = std::move(broken)] {
                m_adder.add(*rows, run);
                for (const char* line : broken) {
                    firstLine += std::count(std::exchange(counted, line), line, '\n');
                    run.warnAtLine(firstLine, "skipped a line of broken JSON");
                }
            };
        });
    }

private:
    RowAdder m_adder;
};

} // namespace

std::unique_ptr<LineReader> jsonLinesReader() {
    return std::make_unique<JsonLinesReader>();
}

bool readTrainerState(const Bytes& file, RawRun& run, const Control& control) {
    std::string text;
    TextStream().read(file, true, control, [&text](const Lines& lines) { text += lines.text; });
    const std::size_t size = text.size();
    const std::string_view whole = std::string_view(text.append(TextStream::padding, ' ')).substr(0, size);
    JsonParser parser;
    const std::optional<simdjson::dom::object> state = parser.parse(whole);
    if (!state && trimmed(trimmed(whole).substr(0, trimmed(whole).find('\n'))) == "{")
        throwDamaged(file.path(), "byte " + std::to_string(firstFaultIn(whole)), "it is not valid JSON");
    simdjson::dom::array history;
    if (!state || (*state)["log_history"].get(history) != simdjson::SUCCESS)
        return false;
    KeyedRows rows;
    for (const simdjson::dom::element entry : history)
        if (entry.is_object())
            addRow(entry.get_object().value_unsafe(), rows);
    RowAdder().add(rows, run);
    return true;
}

} // namespace ts::logs
