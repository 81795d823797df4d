#include "app/gui/report/WatchPictures.h"

#include "app/gui/report/Paper.h"
#include "app/gui/watchplots/WatchBoard.h"

namespace ts::gui {

Picture watchPicture(const watch::RecordPtr& record, const WatchView& view, QSize size) {
    return {size, [=](Sheet& sheet) {
                WatchBoard board;
                fitToPaper(board, size);
                board.setPalette(paletteOf(false));
                board.setContent(record, view);
                sheet.draw(board, QRect({}, size));
            }};
}

} // namespace ts::gui
