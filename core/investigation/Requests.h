#pragma once

#include "core/accuracy/AccuracyRequest.h"
#include "core/compare/CompareRequest.h"
#include "core/logs/LogRequest.h"
#include "core/rotate/RotateRequest.h"
#include "core/traces/TraceRequest.h"

namespace ts {

/// What each analysis is asked. The initial values are what a stored file means by an absent key.
struct Requests {
    CompareRequest compare;
    RotateRequest rotate;
    AccuracyRequest accuracy;
    logs::LogRequest log;
    traces::TraceRequest trace;

    /// With every option at its default in the window and in `report`.
    static Requests usual();
    /// Throws an Error for an expression, rule or map that does not compile.
    void check() const;
    bool operator==(const Requests&) const = default;
};

/// An analysis, with the options of one Requests, which must outlive it.
struct Analysis {
    std::string_view command;
    /// The key and the title of its page in the window.
    std::string_view page;
    std::string_view title;
    Options options;
    /// Each option's flag in `report` and the window. One that an earlier analysis has too takes the prefix.
    Words jointFlags;

    /// "--log-rtol" for "--rtol".
    std::string prefixed(const std::string& flag) const { return "--" + std::string(command) + flag.substr(1); }
};

std::vector<Analysis> analysesOf(Requests& requests);

/// An option whose value differs between two Requests.
struct ChangedOption {
    std::string_view command;
    std::string title;
    /// As it is edited.
    std::string text;
    /// What sets it in `report` and the window; empty if no flag can.
    Words arguments;
};

std::vector<ChangedOption> changedOptions(Requests now, Requests before = Requests::usual());

} // namespace ts
