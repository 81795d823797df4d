#include "app/gui/window/PageFrame.h"

#include "app/gui/shell/Controls.h"

#include <QPushButton>

namespace ts::gui {

PageFrame::PageFrame(Page* page, const Sources& sources) {
    auto* placeholder = new QWidget;
    usePaper(placeholder);
    QLabel* text = plainLabel();
    text->setObjectName("lack");
    text->setAlignment(Qt::AlignCenter);
    text->setWordWrap(true);
    auto* files = new QPushButton(tr("Open files"));
    auto* folder = new QPushButton(tr("Open folder"));
    auto* layout = new QVBoxLayout(placeholder);
    layout->addStretch(2);
    layout->addWidget(text);
    layout->addLayout(row({nullptr, files, folder, nullptr}, {0, 12, 0, 0}));
    layout->addStretch(3);
    addWidget(page);
    addWidget(placeholder);

    const auto follow = [=, this, &sources] {
        text->setText(sources.isLoading() ? tr("Opening…") : page->lack());
        files->setVisible(!sources.isLoading());
        folder->setVisible(!sources.isLoading());
        setCurrentIndex(page->lack().isEmpty() ? 0 : 1);
    };
    follow();
    connect(page, &Page::inputChanged, this, follow);
    connect(&sources, &Sources::listChanged, this, follow);
    connect(files, &QPushButton::clicked, this, &PageFrame::filesWanted);
    connect(folder, &QPushButton::clicked, this, &PageFrame::folderWanted);
}

} // namespace ts::gui
