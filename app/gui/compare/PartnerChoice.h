#pragma once

#include "app/gui/shell/Session.h"

namespace ts::gui {

/// Asks which of the other side's unmatched tensors belongs with an unmatched row, and hands over that pair with the
/// view that its values confirm.
void askForPartner(Session& session, const std::vector<PairRow>& rows, std::size_t row, QWidget* parent,
                   const std::function<void(const NameMap::Pair&)>& take);

} // namespace ts::gui
