#include "core/compare/ComparisonOutput.h"
#include "core/compute/HostBackend.h"
#include "core/results/Stored.h"
#include "tests/fuzz/targets/Outputs.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/support/Tensors.h"

namespace ts::fuzz {
namespace {

/// Four ranks, each with a tensor of one to four dimensions.
DumpPtr shardedDump() {
    Dump dump;
    for (Index rank = 0; rank < 4; ++rank) {
        const RunPlace place{
            .rank = rank, .parallel = {{"tp_rank", rank % 2}, {"tp_size", 2}, {"cp_rank", rank / 2}, {"cp_size", 2}}};
        for (const Shape& shape : {Shape{8}, Shape{4, 2}, Shape{2, 1, 4}, Shape{1, 2, 2, 2}})
            dump.entries.push_back(
                {"a" + std::to_string(shape.size()), test::tensorOf(shape, test::counting(8)), {}, place});
    }
    return std::make_shared<const Dump>(std::move(dump));
}

void show(const Comparison& comparison) {
    requireJson(comparisonJson(comparison));
    requirePrintable(comparisonText(comparison, false));
}

void compareWith(const CompareOptions& options) {
    static const DumpPtr dump = shardedDump();
    Comparison comparison = planComparison(dump, dump, options);
    measureAll(comparison, *plainBackend());
    show(comparison);
}

} // namespace

/// A line for each side.
void readDims(const std::string& input) {
    const std::size_t end = input.find('\n');
    compareWith({.pairing = {.dims = {DimsRule::parse(".=" + input.substr(0, end), Side::Baseline, "dims"),
                                      DimsRule::parse(".=" + input.substr(end + 1), Side::Target, "dims")}}});
}

/// A name map, lines of dims rules, or a rule's condition.
void readRules(const std::string& input) {
    CompareRequest request;
    if (input.find("=>") != std::string::npos || input.find("pair") != std::string::npos)
        request.mapText = input;
    else if (input.find_first_of("<>") == std::string::npos)
        request.setDimsText(input);
    else
        request.rules = {{".", input}};
    compareWith(request.options());
}

/// The JSON inside a saved result; what holds it is libhdf5's to parse.
void readResult(const std::string& input) {
    const results::SavedResult result = results::parseResult(input, "result.h5");
    show(result.comparison);
    requireSound(pairTable(result.comparison.rows));
    requireJson(results::resultJson(result));
}

} // namespace ts::fuzz
