#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Sources.h"

#include <QDialog>
#include <QGridLayout>

namespace ts::gui {

/// Asks for the dtype and shape of files that hold bare values, and reads them again with those.
class RawDialog : public QDialog {
    Q_OBJECT

public:
    /// Adds a line for the source of that path to the window's dialog, which it opens if there is none.
    static void ask(Sources& sources, const std::string& path, QWidget* window);

    void accept() override;

private:
    struct Line {
        std::string path;
        QComboBox* dtype;
        QLineEdit* shape;
    };

    RawDialog(Sources& sources, QWidget* window);
    void add(const OpenSource& source);

    Sources& m_sources;
    QGridLayout* m_grid = new QGridLayout;
    QLabel* m_complaint = plainLabel();
    std::vector<Line> m_lines;
};

} // namespace ts::gui
