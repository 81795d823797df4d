#include "app/cli/Commands.h"
#include "app/python/bindings/Bindings.h"
#include "core/anatomy/LayerGrid.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/investigation/TensorWork.h"
#include "core/text/Unicode.h"
#include "gpu/Lent.h"

#include <algorithm>

namespace ts::python {
namespace {

/// Of the first tensor that lies on one; else 0.
int firstGpuOf(const std::array<std::optional<HeldDump>, 2>& sides) {
    for (const std::optional<HeldDump>& side : sides)
        for (std::size_t i = 0; side && i < side->dump->entries.size(); ++i)
            if (const TensorPtr& tensor = side->dump->entries[i].tensor; tensor && gpu::deviceTensorOf(*tensor))
                return gpu::deviceTensorOf(*tensor)->ordinal();
    return 0;
}

class HeldComparison {
public:
    /// Takes the words of `compare`. A side that is in memory is used in the place of its path.
    HeldComparison(const std::vector<nb::bytes>& words, const std::optional<HeldDump>& baseline,
                   const std::optional<HeldDump>& target)
        : m_invocation(cli::parse("compare", wordsOf(words))) {
        const Investigation& investigation = m_invocation.investigation;
        run([&](const Control& control) {
            // Not on the caller's thread, whose current GPU is PyTorch's too.
            m_backend = cli::chooseBackend({.device = m_invocation.common.device}, [&](gpu::CudaOptions options) {
                options.ordinal = firstGpuOf({target, baseline});
                return gpu::sharedBackend(options);
            });
            std::vector<OpenSource> sides = openSides({baseline, target}, control);
            m_invocation.chooseStep(sides, investigation.requests.compare.stepOffset);
            m_comparison = planComparison(sides.front(), sides.back(), investigation.requests.compare, control);
            measureAll(m_comparison, *m_backend, control);
            m_comparison.warnings = cli::joined(m_comparison.warnings, m_backend->warnings());
        });
        m_inputs = m_comparison.inputs();
        std::ranges::transform(m_inputs, m_inputs.begin(), absolutePath);
    }

    const Comparison& comparison() const { return m_comparison; }

    std::string json() const {
        const nb::gil_scoped_release released;
        return comparisonJson(m_comparison, true);
    }

    /// For each row its label, layer, error, cause and whether it fails.
    std::vector<std::tuple<std::string, std::string, std::optional<double>, std::string, bool>> errors() const {
        const LayerGrid grid(m_comparison.rows);
        decltype(errors()) rows;
        rows.reserve(m_comparison.rows.size());
        for (const PairRow& row : m_comparison.rows)
            rows.emplace_back(printable(row.label()),
                              grid.isInLayer(rows.size()) ? printable(grid.columns[grid.columnOf(rows.size())]) : "",
                              row.metrics ? std::optional(row.diagnosedError()) : std::nullopt,
                              row.cause ? keyOf(*row.cause) : keyOf(row.status), m_comparison.isDifference(row));
        return rows;
    }

    /// Of the origin, or else of the first row that fails: its index, and its heatmaps and their cell as in Preview.
    std::optional<std::tuple<std::size_t, HeldTensor, Shape>> maps() const {
        const std::optional<std::size_t> origin = m_comparison.origin();
        const std::optional<std::size_t> index = origin ? origin : m_comparison.summary().firstDivergence;
        if (!index || !m_comparison.rows[*index].metrics || m_comparison.rows[*index].target->count() == 0)
            return std::nullopt;
        results::Preview preview;
        run([&](const Control& control) { results::pool(m_comparison.rows[*index], preview, control); });
        return std::tuple(*index, HeldTensor{preview.heatmaps}, preview.cell);
    }

    /// Throws an Error if the path cannot be written, or is an input.
    Destination claim(const nb::bytes& path) const { return OutputGuard(m_inputs).claim(textOf(path)); }

    void save(const nb::bytes& path) const {
        const Destination destination = claim(path);
        run([&](const Control& control) {
            results::SavedResult result =
                results::startResult(m_comparison, m_invocation.common.dtype, m_invocation.common.shape);
            results::addHistograms(result, *m_backend, control);
            results::addHeatmaps(result, std::uint64_t{m_invocation.arguments.budgetMib} << 20U, control);
            OutputFile file(destination);
            results::writeResult(file, result, control);
        });
    }

private:
    void run(const std::function<void(const Control&)>& work) const {
        runInterruptibly(m_invocation.common.threads, work);
    }

    std::vector<OpenSource> openSides(const std::array<std::optional<HeldDump>, 2>& inMemory,
                                      const Control& control) const {
        const std::vector<Source>& sources = m_invocation.investigation.sources;
        std::vector<Source> paths;
        for (std::size_t side = 0; side < inMemory.size(); ++side)
            if (!inMemory[side])
                paths.push_back(sources[side]);
        std::vector<OpenSource> sides = openTensors(paths, control);
        for (std::size_t side = 0; side < inMemory.size(); ++side)
            if (inMemory[side])
                sides.insert(sides.begin() + static_cast<Index>(side), {sources[side], inMemory[side]->dump});
        return sides;
    }

    cli::Invocation m_invocation;
    BackendPtr m_backend;
    Comparison m_comparison;
    /// Absolute, as the program may change its folder.
    Words m_inputs;
};

Words printableFindings(const HeldComparison& held) {
    Words lines = findingLines(held.comparison());
    std::ranges::transform(lines, lines.begin(), printable);
    return lines;
}

} // namespace

void bindComparisons(nb::module_& module) {
    using namespace nb::literals;
    using Held = const HeldComparison&;
    nb::class_<HeldComparison>(module, "Comparison")
        .def(nb::init<const std::vector<nb::bytes>&, const std::optional<HeldDump>&, const std::optional<HeldDump>&>(),
             "words"_a, "baseline"_a.none(), "target"_a.none())
        .def("status", [](Held held) { return held.comparison().exitStatus(); })
        .def("verdict", [](Held held) { return printable(held.comparison().verdict()); })
        .def("trouble",
             [](Held held) {
                 auto [errors, warnings] = held.comparison().trouble();
                 // The command has this among its remarks, which nobody reads of a test that passes.
                 const std::vector<PairRow>& rows = held.comparison().rows;
                 const auto isSpoilt = [](const PairRow& row) {
                     return row.metrics && row.metrics->paddedNonFinite > 0;
                 };
                 if (const auto row = std::ranges::find_if(rows, isSpoilt); row != rows.end())
                     warnings.push_back(
                         {.place = row->place(),
                          .cause = "its padding, which is left out, is NaN or infinite on one side only"});
                 return std::pair(textsOf(errors), textsOf(warnings));
             })
        .def("findings", printableFindings)
        .def("json", &HeldComparison::json)
        .def("errors", &HeldComparison::errors)
        .def("maps", &HeldComparison::maps)
        .def("check_output", [](Held held, const nb::bytes& path) { held.claim(path); })
        .def("save", &HeldComparison::save);
}

} // namespace ts::python
