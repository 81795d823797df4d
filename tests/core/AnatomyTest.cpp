// What the names and shapes of a dump tell about its model.
#include "core/anatomy/AxisSums.h"
#include "core/anatomy/Headline.h"
#include "core/base/Text.h"
#include "tests/support/Checks.h"
#include "tests/support/Comparisons.h"
#include "tests/support/LayeredModel.h"
#include "tests/support/Registered.h"

namespace ts::test::anatomy_test {
namespace {

std::vector<PairRow> rowsNamed(const std::vector<std::string>& names) {
    std::vector<PairRow> rows(names.size());
    for (std::size_t at = 0; at < rows.size(); ++at)
        rows[at].name = names[at];
    return rows;
}

std::string gridOf(const std::vector<std::string>& names) {
    const LayerGrid grid(rowsNamed(names));
    return join(grid.columns, ",") + " by " + join(grid.lines, ",");
}

} // namespace

class AnatomyTest : public QObject {
    Q_OBJECT

private slots:
    void findsLayersInTheNamesOfEachEngine() {
        CHECK_TEXT(gridOf({"wte", "h.0.mlp", "h.0", "h.10.mlp", "h.2.mlp", "ln_f"}),
                   "in,0,2,10,out by wte,mlp,the layer's output,ln_f");
        CHECK_TEXT(gridOf({"Qcur-0", "ffn_out-0", "Qcur-1", "ffn_out-1"}), "0,1 by Qcur,ffn_out");
        CHECK_TEXT(gridOf({"net/layer_0/dense", "net/layer_1/dense"}), "0,1 by dense");
        CHECK_TEXT(gridOf({"encoder.block.0.ff", "encoder.block.1.ff", "decoder.block.0.ff", "decoder.block.1.ff"}),
                   "encoder 0,encoder 1,decoder 0,decoder 1 by ff");
        CHECK_TEXT(gridOf({"l.0.experts.0.up", "l.0.experts.1.up", "l.1.experts.0.up"}), "0,1 by experts.*.up");
        CHECK_TEXT(gridOf({"fc1", "fc2"}), " by fc1,fc2");
    }

    void aModuleWithAnOutputIsOneNode() {
        const ModuleTree tree(rowsNamed({"h.0.mlp", "h.0", "h.1"}));
        const ModuleTree::Node& layer = tree.nodes[tree.nodeOfRow[1]];
        QVERIFY(layer.row == 1 && layer.children == std::vector{tree.nodeOfRow[0]});
        QCOMPARE(tree.nodes[tree.nodeOfRow[2]].parent, layer.parent);
    }

    void tellsFurtherInputsFromFurtherOutputs() {
        const ModuleTree tree(rowsNamed({"fc.input", "fc.input.1", "fc", "fc.1"}));
        CHECK_TEXT(tree.nodes[tree.nodeOfRow[1]].label, "input 1");
        CHECK_TEXT(tree.nodes[tree.nodeOfRow[3]].label, "output 1");
    }

    void namesTheHeadsOnlyWhereTheirSizeIsKnown() {
        for (const bool hasWeights : {true, false}) {
            std::array passes{LayeredModel::pass(false), LayeredModel::pass(true)};
            for (Tensors& pass : passes)
                std::erase_if(pass,
                              [&](const NamedTensor& each) { return !hasWeights && each.name.ends_with("weights"); });
            const Roster roster{std::make_shared<const Comparison>(comparedDumps(passes[0], passes[1]))};
            const Anatomy anatomy(roster, {});
            QCOMPARE(anatomy.headSize, hasWeights ? std::optional<Index>(16) : std::nullopt);
            CHECK_CONTAINS(exactText(headlineOf(roster, anatomy)),
                           hasWeights ? "Heads 1 and 2 are swapped." : "in blocks of 16.");
        }
    }

    void namesTheHeadsOfAFusedProjectionAndBlamesNoOther() {
        for (const auto& [name, words] :
             {std::pair("attn.c_attn", "Value heads 1 and 2 are swapped. 1 tensor inherits it."),
              {"attn.query_key_value", "Blocks 49 and 50 are swapped. 1 tensor inherits it."}}) {
            std::array<Tensors, 2> passes;
            for (const bool isPort : {false, true}) {
                constexpr Index width = 3 * 24 * 16;
                std::vector<double> fused = gaussian(8 * width, 1);
                for (auto row = fused.begin(); isPort && row != fused.end(); row += width)
                    std::swap_ranges(row + 49 * 16, row + 50 * 16, row + 50 * 16);
                passes[isPort ? 1 : 0] = {
                    {name, tensorOf({1, 8, width}, fused)},
                    {"attn.c_proj", tensorOf({1, 8, width / 3}, gaussian(8 * width / 3, isPort ? 2 : 3))}};
            }
            const Roster roster{std::make_shared<const Comparison>(comparedDumps(passes[0], passes[1]))};
            const Anatomy anatomy(roster, {std::make_shared<const Dump>(Dump{.headSize = 16}), nullptr});
            const std::string headline = exactText(headlineOf(roster, anatomy));
            QVERIFY2(headline.ends_with(words), headline.c_str());
        }
    }

    void labelsTheTokenAxisOfEachSequence() {
        const Tokens tokens({dumpOfPasses({{{"input_ids", tensorOf({2, 3}, {1, 2, 3, 4, 5, 6}, DType::I64)}}})},
                            nullptr, {});
        const PairRow row{.name = "hidden"};
        CHECK_TEXT(join(tokens.labelsAlong(row, {2, 3, 8}, 1, {1, 0, 0}), "|"), "0 #4|1 #5|2 #6");
        QCOMPARE(tokens.axisOf(row, {2, 4, 3, 3}), 2);
        QCOMPARE(tokens.axisOf(row, {6, 8}), 0);
        CHECK_TEXT(tokens.lastLabelOf(row, 2, 0).at(0), "2 #3");
        QVERIFY(!tokens.axisOf(row, {2, 5, 8}) && !tokens.axisOf({.name = "fc.weight"}, {6, 8}));
    }

    void sumsAlongAnAxisAsThePlainLoopsDo() {
        const Shape shape{3, 70, 1001};
        const TensorPtr x = tensorOf(shape, gaussian(countOf(shape), 1));
        std::vector<double> changed = gaussian(countOf(shape), 2);
        changed[flatIndexOf({1, 12, 900}, shape)] = notANumber;
        const TensorPtr y = tensorOf(shape, changed, DType::BF16);
        const Box box{{1, 5, 3}, {2, 60, 990}};
        const std::vector<AxisCut> cuts{{1, 7}, {2, 64}};
        const auto sums = sumsAlong({.baseline = x, .target = y, .box = box}, cuts, {});
        const std::array values{x->valuesIn(box), y->valuesIn(box)};
        for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
            std::vector<Squares> plain(divideUp(box.extent[cuts[cut].axis], cuts[cut].length));
            for (Index at = 0; at < countOf(box.extent); ++at) {
                Squares& own = plain[coordinateOf(at, box.extent)[cuts[cut].axis] / cuts[cut].length];
                const auto d = static_cast<double>(values[1][at] - values[0][at]);
                (std::isnan(d) ? own.broken : own.dd) += std::isnan(d) ? 1 : d * d;
            }
            QCOMPARE(sums[cut].size(), plain.size());
            for (std::size_t run = 0; run < plain.size(); ++run) {
                CHECK_CLOSE(sums[cut][run].dd, plain[run].dd, 1e-5);
                QCOMPARE(std::isnan(*sums[cut][run].figure(Difference)), plain[run].broken > 0);
            }
        }
    }
};

const Registered<AnatomyTest> registered;

} // namespace ts::test::anatomy_test

#include "AnatomyTest.moc"
