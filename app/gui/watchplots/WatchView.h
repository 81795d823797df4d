#pragma once

#include "core/json/Json.h"
#include "core/watch/Record.h"

namespace ts::gui {

/// The tensors that share a map. The batch goes with the outputs.
enum class WatchedGroup { Outputs, Gradients, ParameterGradients };
std::string_view keyOf(WatchedGroup group);
WatchedGroup groupOf(const watch::Watched& tensor);

/// What the plots of a watched run show.
struct WatchView {
    WatchedGroup group = WatchedGroup::Outputs;
    /// The colours are each tensor's ratio to its first steps, and not its magnitude.
    bool showsChange = false;
    std::string filter;
    /// The selected tensor. It has the curve.
    std::optional<std::size_t> tensor;
    /// Nothing for the whole run.
    std::optional<Interval> steps;

    /// What a state lacks is chosen so as to show the tensor that matters most.
    static WatchView in(const Json& state, const watch::Record& record);
    Json json(const watch::Record& record) const;
    /// The tensors of the map, from top to bottom: in the order of their modules' outputs.
    std::vector<std::size_t> rowsIn(const watch::Record& record) const;
};

/// The steps that lead to the finding, which there must be.
Interval leadUpOf(const watch::Record& record);

} // namespace ts::gui
