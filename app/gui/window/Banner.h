#pragma once

#include "app/gui/shell/ProblemLog.h"

#include <QLabel>

namespace ts::gui {

/// Shows the newest trouble above the page, until it is dismissed or no longer holds.
class Banner : public QWidget {
    Q_OBJECT

public:
    explicit Banner(ProblemLog& problems);
    QString text() const { return m_text->text(); }

signals:
    void detailsWanted();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_text;
    Problem m_shown;
};

/// Opens the full list, which can be copied.
void showProblemList(QWidget* parent, const ProblemLog& problems);

} // namespace ts::gui
