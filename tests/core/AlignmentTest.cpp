#include "core/compare/CompareRequest.h"
#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Assembled.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Seeds.h"
#include "tests/support/Tensors.h"

#include <rapidcheck.h>

namespace ts::test::alignment_test {

namespace {

using Numbers = std::vector<double>;

DumpEntry shard(Index rank, const std::string& dims, std::map<std::string, Index> parallel, const Numbers& values,
                Index step = 0) {
    return {"a",
            tensorOf({std::ssize(values)}, values),
            {},
            RunPlace{step, rank, 1, dims.empty() ? std::nullopt : std::optional(seed(dims)), std::move(parallel)}};
}

DumpEntry onAxis(const std::string& axis, Index rank, const std::string& dims, const Numbers& values) {
    return shard(rank, dims, {{axis + "_rank", rank}, {axis + "_size", 2}}, values);
}

CompareRequest withDims(const std::string& lines) {
    CompareRequest request;
    request.setDimsText(lines);
    return request;
}

Comparison compared(const TensorPtr& whole, std::vector<DumpEntry> shards, const CompareRequest& request = {}) {
    Comparison comparison =
        planComparison(std::make_shared<Dump>(Dump{.entries = {{"a", whole}}}),
                       std::make_shared<Dump>(Dump{.entries = std::move(shards)}), request.options());
    measureAll(comparison, *cpuBackend());
    return comparison;
}

/// The row's explanation: empty if the shards give 0, 1, 2, ….
std::string joining(Index count, std::vector<DumpEntry> shards, const CompareRequest& request = {}) {
    return compared(tensorOf({count}, counting(count)), std::move(shards), request).rows.at(0).explanation();
}

} // namespace

class AlignmentTest : public QObject {
    Q_OBJECT

private slots:
    void refusesBadDims() {
        QCOMPARE(Dims(seed("b 1 s[cp:zigzag+sharded,sp] (heads*d)[tp] # ep:replicated dp:=attn_dp")).tokenAxis(), 2);
        for (const char* bad : {"", "a a", "(a*b) b", "a[tp] b[tp]", "a[tp] # tp:replicated", "a[cp:zigzag+natural]",
                                "a[tp", "(a)", "a # x", "1[tp]", "a[]"})
            CHECK_CONTAINS(errorOf([bad] { Dims{seed(bad)}; }), "bad dims");
        CHECK_TEXT(DimsRule::parse("q[x=1]=t # dp:=attn_dp", {}, "").dims, "t # dp:=attn_dp");
    }

    void joinsShards() {
        CHECK_TEXT(joining(3, {onAxis("tp", 0, "h[tp]", {0, 1}), onAxis("tp", 1, "h[tp]", {2})}), "");
        CHECK_TEXT(joining(2, {onAxis("tp", 0, "h[tp:partial]", {5, 3}), onAxis("tp", 1, "h[tp:partial]", {-5, -2})}),
                   "");
        CHECK_TEXT(joining(4, {onAxis("cp", 0, "s[cp:zigzag]", {0, 3}), onAxis("cp", 1, "s[cp:zigzag]", {1, 2})}), "");
        CHECK_TEXT(joining(2, {onAxis("dp", 0, "t", {}), onAxis("dp", 1, "t", {0, 1})}), "");
        CHECK_TEXT(joining(2, {shard(3, "", {}, {0}), shard(8, "", {}, {1})}, withDims("target: a=h[tp]")), "");
    }

    void undoesZigzagInEachPackedSequence() {
        std::vector<DumpEntry> shards{onAxis("cp", 0, "t[cp:zigzag]", {0, 3, 4, 7, 8}),
                                      onAxis("cp", 1, "t[cp:zigzag]", {1, 2, 5, 6, 9})};
        shards.push_back({"cu_seqlens_q", tensorOf({3}, {0, 4, 8}, DType::I32), {}, RunPlace()});
        CHECK_TEXT(joining(10, shards), "");
        shards.back().tensor = tensorOf({2}, {0, 40}, DType::I32);
        CHECK_CONTAINS(joining(10, shards), "cu_seqlens_q does not fit");
    }

    void saysWhatCannotBeJoined() {
        CHECK_CONTAINS(joining(2, {onAxis("tp", 0, "h[tp]", {0})}), "tp rank 1 of 2 is missing; --per-rank");
        CHECK_CONTAINS(joining(2, {onAxis("tp", 0, "", {0}), onAxis("tp", 1, "", {1})}), "--dims");
        CHECK_CONTAINS(joining(2, {onAxis("cp", 0, "s[cp:zigzag]", {0}), onAxis("cp", 1, "s[cp:zigzag]", {1})}),
                       "odd length");
        CHECK_CONTAINS(joining(1, {shard(0, "t h", {}, {0})}), "name 2 dimensions");
        CHECK_TEXT(joining(1, {onAxis("tp", 0, "h", {0}), onAxis("tp", 1, "h", {1e-5})}),
                   "rank 1 of the target differs from its replicas");
    }

    void concatenatesStepsAndCutsTheLonger() {
        const Comparison result = compared(
            tensorOf({5}, counting(5)), {shard(0, "t", {}, {0, 1}), shard(0, "t", {}, {2}, 1)}, {.concatSteps = true});
        QVERIFY(result.rows.size() == 1 && result.rows[0].status == Status::Passed && !result.rows[0].step);
        CHECK_CONTAINS(result.warnings.at(0).text(), "the longer is cut");
    }

    void matchesAxesByName() {
        const TensorPtr baseline = tensorOf({2, 1, 3, 2}, {0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11});
        const DumpEntry target{"a", tensorOf({3, 4}, counting(12))};
        QCOMPARE(compared(baseline, {target}, withDims("baseline:a=heads 1 s d\na=t (heads*d)")).rows[0].status,
                 Status::Passed);
        CHECK_CONTAINS(
            compared(baseline, {target}, withDims("baseline:a=x 1 s d\na=t (heads*d)")).warnings.at(0).text(),
            "by position");
    }

    void roundsASumOnce() {
        const auto sum = [](DType type, double a, double b, double c) {
            return valuesOf(*summed({tensorOf({1}, {a}, type), tensorOf({1}, {b}, type), tensorOf({1}, {c}, type)}))
                .front();
        };
        QCOMPARE(sum(DType::BF16, 256, 1, 0x1p-30), 258);
        QCOMPARE(sum(DType::F16, -65504, -65504, 65504), -65504);
        QVERIFY(sum(DType::F16, 65504, 16, 0) == inf && std::isnan(sum(DType::BF16, inf, -inf, 0)) &&
                sum(DType::I32, -7, 2, 1) == -4);
    }

    void readsAnyBoxOfAView() {
        QVERIFY(rc::check([] {
            const Shape shape = *rc::gen::container<Shape>(3, rc::gen::inRange<Index>(1, 6));
            const TensorPtr whole = tensorOf(shape, counting(countOf(shape)));
            const auto axis = *rc::gen::inRange<std::size_t>(0, 3);
            const Index cut = *rc::gen::inRange<Index>(0, shape[axis] + 1);
            const TensorPtr again = permuted(
                permuted(stitched({{whole, 0, cut}, {whole, cut, shape[axis] - cut}}, axis), {2, 0, 1}), {1, 2, 0});
            Box box = Box::whole(shape);
            for (std::size_t at = 0; at < 3; ++at) {
                box.start[at] = *rc::gen::inRange<Index>(0, shape[at]);
                box.extent[at] = *rc::gen::inRange<Index>(1, shape[at] - box.start[at] + 1);
            }
            RC_ASSERT((again->valuesIn(box) == whole->valuesIn(box) && valuesOf(*again) == valuesOf(*whole)));
        }));
    }

    void pairsOddNamesByHand() {
        CompareRequest request{.mapText = "^h => block"};
        request.pairByHand({"h.0[a=>b] # c", "first"});
        request.pairByHand({"h.0[a=>b] # c", "x\\x41\"\n\xff"});
        const NameMap map = request.options().pairing.map;
        QCOMPARE(map.pairs().size(), 1);
        CHECK_TEXT(map.pairs()[0].baseline, "h.0[a=>b] # c");
        QVERIFY(map.pairs()[0].target == "x\\x41\"\n\xff");
        CHECK_TEXT(map.rename("h.00[a=>b]"), "block.00[a=>b]");
    }
};

const Registered<AlignmentTest> registered;

} // namespace ts::test::alignment_test

#include "AlignmentTest.moc"
