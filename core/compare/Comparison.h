#pragma once

#include "core/compare/CompareRequest.h"
#include "core/compare/Diagnosis.h"
#include "core/compare/PlainDifferences.h"

namespace ts {

struct Summary {
    Index passed = 0;
    Index failed = 0;
    Index unmatched = 0;
    /// Of the failed ones, those that could not be read.
    Index errors = 0;
    Index notComputed = 0;
    /// Of the passed ones, those that had no value to compare.
    Index vacuous = 0;
    std::optional<std::size_t> firstDivergence;
    /// The share of the baseline's elements that is in the pairs that were measured.
    double coverage = 1;

    /// "41 passed, 2 failed, 1 unmatched", and the coverage if it is below 1.
    std::string text() const;
    /// "81.2% of the baseline's elements were compared".
    std::string coverageText() const;
};

struct Comparison {
    DumpPtr baseline;
    DumpPtr target;
    CompareOptions options;
    std::vector<PairRow> rows;
    /// Those of pairing; the dumps have their own.
    std::vector<Problem> warnings;
    std::vector<PlainDifference> plainDifferences;
    PairingFindings findings;
    /// Null if there is none, and in a saved result.
    DumpPtr knownGood;

    Summary summary() const;
    /// Whether a row counts against the target: it failed, or the comparison is strict and it is unmatched.
    bool isDifference(const PairRow& row) const {
        return row.countsAsFailed() || (options.request.strict && row.isUnmatched());
    }
    /// Whether the plain values count against the target: the model's settings, those of SGLang dumps, where they are
    /// arguments of the run, or any if the comparison is strict.
    bool hasPlainFailure() const;
    /// "2 plain values differ", with what follows from that; empty if none does.
    std::string plainVerdict() const;
    /// The dumps' warnings, then ours, then those on the rows, one for unmatched rows and one if nothing was compared.
    std::vector<Problem> allWarnings() const;
    /// The different problems of the rows that could not be read, and then the other warnings.
    std::pair<std::vector<Problem>, std::vector<Problem>> trouble() const;
    /// Whether the generations part at what may be no near tie, or the pairs end early.
    bool hasFailingFinding() const;
    /// Whether every pair has been measured and has its cause.
    bool isDiagnosed() const;
    /// The rows that introduce an error: in execution order where there is one, and else the worst first.
    std::vector<std::size_t> faults() const;
    /// Of those, the one where the error that fails the run enters.
    std::optional<std::size_t> origin() const;
    /// "The error enters at NAME: 12% here, at most 0.4% before."
    std::string faultText(std::size_t index, const std::string& subject = "The error") const;
    /// What is wrong and where, or that the differences are rounding; and where the generations part or the pairs end.
    std::string verdict() const;
    /// Says so if the rows are judged by the threshold, and the causes would judge them otherwise; or else is empty.
    std::string dissent() const;
    /// Says so if the origin rests on an order that came from sorting names, follows tensors that found no partner, or
    /// may be the first of a model's quantised layers; otherwise empty.
    std::string caveat() const;
    /// Judges the rows that are measured by another judge, threshold, rules or strictness.
    void judgeBy(const CompareRequest& request);
    /// Judges them again, once they have their causes.
    void judgeRows();
    /// Every file that was read.
    std::vector<std::string> inputs() const;
    /// As diff's: 0 if the dumps agree, 1 if not, 2 if a row could not be read.
    int exitStatus() const;
};

/// Pairs and filters, and reads no more than pairDumps() does. Throws an Error for a bad map or tokenizer.
Comparison planComparison(const DumpPtr& baseline, const DumpPtr& target, CompareOptions options,
                          const Control& control = {});

/// Checks the replicas of a row that has both sides, and measures and judges it if it is Pending. If it cannot be read,
/// its status becomes Error.
void measure(PairRow& row, const CompareOptions& options, const Backend& backend, const Control& control);

/// The number of elements to read for each row, or -1 where there is nothing to measure.
std::vector<Index> pendingSizes(const std::vector<PairRow>& rows);

void measureRows(Comparison& comparison, const Backend& backend, const Control& control = {});
/// Measures, and then diagnoses.
void measureAll(Comparison& comparison, const Backend& backend, const Control& control = {});

} // namespace ts
