#pragma once

#include "core/investigation/Investigation.h"

namespace ts {

/// A view that someone has put into the report, by writing a note on it or by adding it.
struct Exhibit {
    /// Of its section. No two have the same.
    std::string title;
    Place place;
    /// Empty for an added view.
    std::string text;
};

/// The notes that have any text, and then the added views.
std::vector<Exhibit> exhibitsOf(const Investigation& investigation);
/// The layout without the added view that has this title; nothing if none has it.
std::optional<ReportLayout> withoutAddedView(ReportLayout layout, const std::string& title);

} // namespace ts
