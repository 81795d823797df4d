#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"

#include <QDialog>
#include <QTabWidget>

namespace ts::gui {

/// A control for every option of every analysis, made from the options' rows. Each is named by its page and key.
class OptionsDialog : public QDialog {
    Q_OBJECT
public:
    /// It opens on the tab of `page`.
    OptionsDialog(Session& session, const QString& page, QWidget* parent);

    void accept() override;

private:
    struct Editor {
        std::size_t analysis;
        std::size_t option;
        QWidget* widget;
        std::function<QString()> text;
        std::function<void(const QString&)> setText;
        QString initial;
    };

    static Editor editorFor(const Option& option);
    QWidget* tabFor(std::size_t analysis);
    /// Sets the controls of the tab on show.
    void showDefaults();

    Session& m_session;
    Requests m_initial = m_session.requests();
    std::vector<Analysis> m_analyses = analysesOf(m_initial);
    std::vector<Editor> m_editors;
    QTabWidget* m_tabs = new QTabWidget;
    QLabel* m_complaint = plainLabel();
};

} // namespace ts::gui
