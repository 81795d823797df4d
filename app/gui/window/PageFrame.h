#pragma once

#include "app/gui/shell/Page.h"
#include "app/gui/shell/Sources.h"

#include <QStackedWidget>

namespace ts::gui {

/// Shows a page; or, while it has nothing to show, what it needs and buttons to open that.
class PageFrame : public QStackedWidget {
    Q_OBJECT
public:
    PageFrame(Page* page, const Sources& sources);

signals:
    void filesWanted();
    void folderWanted();
};

} // namespace ts::gui
