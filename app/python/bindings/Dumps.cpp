#include "app/cli/Commands.h"
#include "app/python/bindings/Bindings.h"
#include "core/text/Unicode.h"

#include <nanobind/stl/variant.h>

namespace ts::python {
namespace {

/// A NumPy scalar comes as a tensor, which keeps its precision.
using PlainItem = std::variant<bool, std::int64_t, double, std::string, HeldTensor>;

PlainValue::Item itemOf(const PlainItem& item) {
    return std::visit(
        []<class T>(const T& value) -> PlainValue::Item {
            if constexpr (std::is_same_v<T, HeldTensor>)
                return plainItemOf(*value.tensor);
            else
                return value;
        },
        item);
}

/// A tensor that is alone has no name.
HeldDump dumpInMemory(const std::string& label,
                      const std::vector<std::pair<std::optional<std::string>, HeldTensor>>& tensors,
                      const std::vector<std::tuple<std::string, std::vector<PlainItem>, bool>>& values) {
    Dump dump{.path = label, .format = "memory"};
    const auto file = std::make_shared<const std::string>(label + "/"); // so that no config.json lies beside it
    for (const auto& [name, held] : tensors)
        dump.entries.push_back(
            {.name = name.value_or("tensor"), .tensor = held.tensor, .isNameless = !name, .file = file});
    for (const auto& [name, items, isList] : values) {
        PlainValue value{std::vector<PlainValue::Item>(items.size()), isList};
        std::ranges::transform(items, value.items.begin(), itemOf);
        dump.plain.push_back({name, std::move(value)});
    }
    return {finishDump(std::move(dump))};
}

/// A name, a step, a rank, and the tensor or why it cannot be read.
using Listed = std::tuple<std::string, Index, Index, std::variant<HeldTensor, std::string>>;

/// Takes the words of `inspect`, and also returns the warnings.
std::pair<std::vector<Listed>, Words> listDump(const std::vector<nb::bytes>& words) {
    const cli::Invocation invocation = cli::parse("inspect", wordsOf(words));
    DumpPtr dump;
    runInterruptibly(0, [&](const Control& control) {
        std::vector<OpenSource> opened = openTensors(invocation.investigation.sources, control);
        invocation.chooseStep(opened);
        const bool dequantises = invocation.investigation.requests.compare.dequantising == Dequantising::Always;
        dump = asChosen(opened.front().dump, dequantises ? Dequantising::Always : Dequantising::Never);
    });
    std::vector<Listed> listed;
    for (const DumpEntry& entry : dump->entries) {
        const Index step = entry.place ? entry.place->step : 0;
        const Index rank = entry.place ? entry.place->rank : 0;
        if (invocation.arguments.step.value_or(step) != step)
            continue;
        if (entry.tensor)
            listed.emplace_back(validUtf8(entry.name), step, rank, HeldTensor{entry.tensor});
        else
            listed.emplace_back(validUtf8(entry.name), step, rank, printable(entry.problem->text()));
    }
    return {listed, textsOf(dump->warnings)};
}

} // namespace

void bindDumps(nb::module_& module) {
    const nb::class_<HeldDump> opaque(module, "Dump");
    module.def("dump_in_memory", dumpInMemory);
    module.def("list_dump", listDump);
}

} // namespace ts::python
