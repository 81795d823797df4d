#include "core/watch/WatchOutput.h"

#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts::watch {
namespace {

std::string shareOfLimit(const Watched& tensor, double value) {
    return percentText(value / *tensor.limit) + " of the limit of " + tensor.dtype;
}

/// Nothing if it is too small to mean anything, as it mostly is with the range of f32.
Cell shareCell(const Watched& tensor, double value) {
    return tensor.limit && value > *tensor.limit / 1e4 ? Cell(value / *tensor.limit) : Cell();
}

std::string skipsText(const std::vector<Index>& skipped) {
    constexpr std::size_t most = 6;
    std::vector<std::string> runs;
    for (std::size_t first = 0, last = 0; first < skipped.size() && runs.size() <= most; first = ++last) {
        while (last + 1 < skipped.size() && skipped[last + 1] == skipped[last] + 1)
            ++last;
        runs.push_back(runs.size() == most ? "…"
                                           : std::to_string(skipped[first]) +
                                                 (last == first ? "" : " to " + std::to_string(skipped[last])));
    }
    return "The scaler skipped " + counted(std::ssize(skipped), "step") + " (" + join(runs, ", ") + ").";
}

Column columnOf(std::string key, std::string title, std::string help, Look look, decltype(Column::cell) cell) {
    return {std::move(key), std::move(title), std::move(help), look, std::move(cell), true};
}

Cell stateOf(const Record& record, std::size_t tensor, bool isOrigin) {
    const Watched& own = record.tensors[tensor];
    if (isOrigin)
        return Cell(std::string("origin")).toned(Tone::Bad);
    if (record.growthOf(tensor))
        return Cell(std::string("growing")).toned(Tone::Doubtful);
    if (own.firstNonFiniteStep)
        return std::string("not finite");
    return own.isMask() ? Cell(std::string("mask")) : Cell();
}

} // namespace

Cell verdictOf(const Record& record) {
    if (const std::optional<Finding>& finding = record.finding)
        return Cell("Step " + std::to_string(finding->step) + ": " + finding->text +
                    (record.files.size() > 1 ? " This was on rank " + std::to_string(finding->rank) + "." : ""))
            .toned(Tone::Bad);
    if (record.isBlank())
        return Cell(std::string(record.hasEnded ? "Nothing was watched." : "Nothing has been watched yet."))
            .toned(Tone::Doubtful);
    if (const std::optional<std::size_t> broken = record.firstBroken())
        return Cell(record.tensors[*broken].name + " is not finite in step " +
                    std::to_string(*record.tensors[*broken].firstNonFiniteStep) +
                    ", but the recorder has named no origin.")
            .toned(Tone::Doubtful);
    if (record.incurable)
        return Cell("The scaler skipped a step for a NaN or infinity that no loss scale cures: " +
                    record.incurable->place() + ".")
            .toned(Tone::Doubtful);
    if (const Index others = std::ssize(record.growing) - 1; others >= 0)
        return Cell(std::string("No NaN or infinity") + (record.hasEnded ? ", but " : " yet, but ") +
                    growthText(record, record.growing.front()) + "." +
                    (others == 0
                         ? ""
                         : " So " + std::string(others == 1 ? "does " : "do ") + counted(others, "other tensor") + "."))
            .toned(Tone::Doubtful);
    std::string text = std::string("No NaN or infinity") + (record.every > 1 ? " in the watched steps" : "") +
                       (record.skipped.empty() ? "" : " but in the gradients of skipped steps") +
                       ", and no tensor climbs toward its limit.";
    if (const std::optional<std::size_t> nearest = record.nearestToLimit())
        if (const Watched& tensor = record.tensors[*nearest]; tensor.largest > *tensor.limit / 1000)
            text += " The nearest was " + tensor.name + ", at " + shareOfLimit(tensor, tensor.largest) + ".";
    return Cell(text).toned(Tone::Good);
}

std::string extentOf(const Record& record) {
    return counted(record.steps, "step") + " of " + counted(std::ssize(record.tensors), "tensor") +
           (record.files.size() > 1 ? " on " + counted(std::ssize(record.files), "rank") : "") +
           (record.every > 1 ? ", watched in one step of " + grouped(record.every) : "") + "." +
           (record.skipped.empty() ? "" : " " + skipsText(record.skipped)) +
           (record.hasEnded ? "" : " The run is still going, or was killed.");
}

std::string growthText(const Record& record, const Growth& growth) {
    const Watched& tensor = record.tensors[growth.tensor];
    return tensor.name + " climbs from " + evenText(growth.from, 4) + " in step " + std::to_string(growth.fromStep) +
           " to " + evenText(growth.to, 4) + " in step " + std::to_string(growth.toStep) +
           (shareCell(tensor, growth.to).isEmpty() ? "" : ", which is " + shareOfLimit(tensor, growth.to));
}

std::vector<std::size_t> gravestFirst(const Record& record) {
    std::vector<std::pair<int, double>> gravities;
    gravities.reserve(record.tensors.size());
    for (const Watched& tensor : record.tensors)
        gravities.emplace_back(0, tensor.limit && !tensor.isMask() ? tensor.largest / *tensor.limit : 0);
    for (const Growth& growth : record.growing)
        gravities[growth.tensor] = {1, growth.to / *record.tensors[growth.tensor].limit};
    if (const std::optional<std::size_t> origin = record.finding ? record.offender() : record.firstBroken())
        gravities[*origin].first = 2;
    std::vector<std::size_t> order = allRows(gravities.size());
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t tensor) { return gravities[tensor]; });
    return order;
}

Table watchedTable(const RecordPtr& record) {
    const Record* all = record.get();
    const auto of = [all](auto get) { return [all, get](std::size_t row) { return Cell(get(all->tensors[row])); }; };
    return {
        .name = "Watched tensors",
        .columns = {columnOf("name", "Tensor", {}, Look::Text, of(std::mem_fn(&Watched::name))),
                    columnOf(
                        "state", "State", "Whether it is the origin, has NaN or infinity, or is growing", Look::Text,
                        [all, origin = all->offender()](std::size_t row) { return stateOf(*all, row, row == origin); }),
                    columnOf("largest", "Largest finite", "Its largest finite |x| in any step, without the loss scale",
                             Look::Value, of([](const Watched& t) { return t.first ? Cell(t.largest) : Cell(); })),
                    columnOf("share_of_limit", "Of limit", "The largest, as a share of the limit, from 0.01%",
                             Look::Percent, of([](const Watched& t) { return shareCell(t, t.largest); })),
                    columnOf("largest_step", "In step", "The step of the largest", Look::Count,
                             of([](const Watched& t) { return t.first ? Cell(t.largestStep) : Cell(); })),
                    columnOf("first", "First", "Its first finite max |x|", Look::Value,
                             of(std::mem_fn(&Watched::first))),
                    columnOf("last", "Last", "Its last finite max |x|", Look::Value, of(std::mem_fn(&Watched::last))),
                    columnOf("first_nonfinite_step", "Not finite in",
                             "The first step with NaN or infinity, skipped gradients aside", Look::Count,
                             of(std::mem_fn(&Watched::firstNonFiniteStep))),
                    columnOf("kind", "Kind", {}, Look::Text, of([](const Watched& t) { return keyOf(t.kind); })),
                    columnOf("dtype", "Dtype", {}, Look::Text, of(std::mem_fn(&Watched::dtype))),
                    columnOf("limit", "Limit", "The largest finite value of its dtype", Look::Value,
                             of(std::mem_fn(&Watched::limit)))},
        .rows = allRows(record->tensors.size()),
        .frozenColumns = 1,
        .owner = record};
}

Table growingTable(const RecordPtr& record) {
    const auto of = [all = record.get()](auto get) {
        return [all, get](std::size_t row) {
            return Cell(get(all->growing[row], all->tensors[all->growing[row].tensor]));
        };
    };
    using G = const Growth&;
    using W = const Watched&;
    return {.name = "Growing tensors",
            .columns = {columnOf("name", "Tensor", {}, Look::Text, of([](G, W t) { return t.name; })),
                        columnOf("from", "From", {}, Look::Value, of([](G g, W) { return g.from; })),
                        columnOf("from_step", "In step", {}, Look::Count, of([](G g, W) { return g.fromStep; })),
                        columnOf("to", "To", {}, Look::Value, of([](G g, W) { return g.to; })),
                        columnOf("to_step", "In step", {}, Look::Count, of([](G g, W) { return g.toStep; })),
                        columnOf("dtype", "Dtype", {}, Look::Text, of([](G, W t) { return t.dtype; })),
                        columnOf("limit", "Limit", {}, Look::Value, of([](G, W t) { return t.limit; })),
                        columnOf("share_of_limit", "Of limit", {}, Look::Percent,
                                 of([](G g, W t) { return shareCell(t, g.to); }))},
            .rows = allRows(record->growing.size()),
            .frozenColumns = 1,
            .owner = record};
}

std::string watchText(const RecordPtr& record, bool colour) {
    constexpr std::size_t mostRows = 20;
    std::string text = printable(exactText(verdictOf(*record))) + "\n" + extentOf(*record) + "\n";
    if (record->finding && record->finding->dump)
        text += "The kept tensors are in " + printable(*record->finding->dump) + "\n";
    if (record->growing.empty())
        return text;
    Table table = growingTable(record);
    table.rows.resize(std::min(table.rows.size(), mostRows));
    text += "\nThe max |x| of these climbs toward the limit of their dtype:\n" + alignedText(table, colour);
    if (const std::size_t more = record->growing.size() - table.rows.size(); more > 0)
        text += "and " + grouped(static_cast<Index>(more)) + " more, which --json and --xlsx list\n";
    return text;
}

std::string watchJson(const Record& record) {
    JsonWriter json;
    json.object([&] {
        json.field("steps", record.steps);
        json.key("skipped_steps").array(record.skipped);
        json.key("first_nonfinite").objectIf(record.finding.has_value(), [&] {
            const Finding& finding = *record.finding;
            json.field("step", finding.step);
            json.field("name", finding.name);
            json.field("pass", finding.pass());
            json.field("op", finding.op);
            json.field("dump", finding.dump);
            json.field("text", finding.text);
            json.field("rank", finding.rank);
        });
        json.key("growing").array(record.growing, [&](const Growth& growth) {
            json.object([&] {
                const Watched& tensor = record.tensors[growth.tensor];
                json.field("name", tensor.name);
                json.field("from", growth.from);
                json.field("to", growth.to);
                json.field("limit", tensor.limit);
                json.field("dtype", tensor.dtype);
                json.field("from_step", growth.fromStep);
                json.field("to_step", growth.toStep);
            });
        });
        json.field("tensors", std::ssize(record.tensors));
        json.field("ranks", std::ssize(record.files));
        json.field("every", record.every);
        json.key("ended").boolean(record.hasEnded);
        json.warnings(record.warnings);
    });
    return json.finish();
}

} // namespace ts::watch
