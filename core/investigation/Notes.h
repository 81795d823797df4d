#pragma once

#include "core/json/Json.h"
#include "core/tables/Table.h"

namespace ts {

/// A page, and what to select and zoom to there: some or all of its view.
struct Place {
    std::string page;
    Json view;

    bool operator==(const Place&) const = default;
};

/// What someone has written about a pair, row, step or event, and whether they have ticked it off.
struct Note {
    Place place;
    /// The page's name for what it is about.
    std::string subject;
    std::string text;
    bool isReviewed = false;

    bool operator==(const Note&) const = default;
};

/// What someone has made of the report.
struct ReportLayout {
    struct AddedView {
        Place place;
        std::string caption;

        bool operator==(const AddedView&) const = default;
    };

    std::vector<AddedView> views;
    /// The titles of sections. Those that neither list has come last, in their usual order.
    std::vector<std::string> order;
    std::vector<std::string> dropped;

    bool operator==(const ReportLayout&) const = default;
};

/// It owns its text.
Table notesTable(const std::vector<Note>& notes);
/// The table with the notes of a page beside the rows that they are about, if there are any.
Table annotated(Table rows, const std::vector<Note>& notes, std::string_view page,
                const std::function<std::string(std::size_t row)>& subjectOf);

/// The subject of a step of the curves.
std::string stepSubject(double step);

} // namespace ts
