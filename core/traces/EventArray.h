#pragma once

#include "core/base/Control.h"
#include "core/traces/Events.h"
#include "core/traces/TextWindow.h"

namespace ts::traces {

enum class ArrayEnd {
    Closed,          ///< at its bracket
    BetweenItems,    ///< the text ends after a whole item
    InsideItem,      ///< the text ends inside one
    LostInDamage,    ///< the text ends before a sound event follows a damaged one
    AtMemberOutside, ///< its bracket was lost in damage, and the window is at a later member of the file
};

/// Reads the items of an array on all cores, from just after its bracket, and leaves the window after them. It gives up
/// on an array that starts with megabytes of items that are no events.
///
/// Each piece of text starts at a guessed boundary between items. A guess is accepted only if the piece before it ends
/// exactly there, so the result is that of reading from front to back.
ArrayEnd readEventArray(TextWindow& window, std::size_t pieceSize, Events& events, const Control& control);

} // namespace ts::traces
