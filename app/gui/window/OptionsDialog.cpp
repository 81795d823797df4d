#include "app/gui/window/OptionsDialog.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>

namespace ts::gui {
namespace {

void useColour(QLabel& label, Pen pen) {
    QPalette colours = label.palette();
    colours.setColor(QPalette::WindowText, Ink(colours).*pen);
    label.setPalette(colours);
}

} // namespace

OptionsDialog::OptionsDialog(Session& session, const QString& page, QWidget* parent)
    : QDialog(parent), m_session(session) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Options"));
    for (std::size_t analysis = 0; analysis < m_analyses.size(); ++analysis) {
        const int tab = m_tabs->addTab(tabFor(analysis), shown(m_analyses[analysis].title));
        if (shown(m_analyses[analysis].page) == page)
            m_tabs->setCurrentIndex(tab);
    }
    m_complaint->setObjectName("optionsComplaint");
    m_complaint->setWordWrap(true);
    useColour(*m_complaint, &Ink::bad);
    auto* buttons =
        new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel | QDialogButtonBox::RestoreDefaults);
    buttons->button(QDialogButtonBox::Ok)->setObjectName("applyOptions");
    QPushButton* defaults = buttons->button(QDialogButtonBox::RestoreDefaults);
    defaults->setObjectName("defaultOptions");
    defaults->setText(tr("Defaults for this tab"));
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_tabs, 1);
    layout->addWidget(m_complaint);
    layout->addWidget(buttons);
    resize(fontMetrics().height() * 60, fontMetrics().height() * 44);
    connect(buttons, &QDialogButtonBox::accepted, this, &OptionsDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(defaults, &QPushButton::clicked, this, &OptionsDialog::showDefaults);
}

OptionsDialog::Editor OptionsDialog::editorFor(const Option& option) {
    const Field& field = option.field;
    if (field.editor == Field::Editor::Switch) {
        auto* box = new QCheckBox;
        return {.widget = box,
                .text = [box] { return box->isChecked() ? "true" : "false"; },
                .setText = [box](const QString& text) { box->setChecked(text == "true"); }};
    }
    if (field.editor == Field::Editor::Choice) {
        auto* box = new QComboBox;
        if (option.byDefault.empty())
            box->addItem(tr("not set"), QString());
        for (const std::string& choice : field.choices)
            box->addItem(shown(choice), shown(choice));
        return {.widget = box,
                .text = [box] { return box->currentData().toString(); },
                .setText = [box](const QString& text) { box->setCurrentIndex(std::max(box->findData(text), 0)); }};
    }
    if (field.editor == Field::Editor::Lines) {
        auto* edit = new QPlainTextEdit;
        edit->setTabChangesFocus(true);
        edit->setLineWrapMode(QPlainTextEdit::NoWrap);
        edit->setFixedHeight(edit->fontMetrics().height() * 4);
        edit->setPlaceholderText(field.prompt.empty()
                                     ? tr("%1, one on each line").arg(shown(field.valueName).replace(" ", " => "))
                                     : shown(field.prompt));
        return {.widget = edit,
                .text = [edit] { return edit->toPlainText(); },
                .setText = [edit](const QString& text) { edit->setPlainText(text); }};
    }
    auto* edit = new QLineEdit;
    edit->setPlaceholderText(shown(option.byDefault));
    return {.widget = edit,
            .text = [edit] { return edit->text().trimmed(); },
            .setText = [edit](const QString& text) { edit->setText(text); }};
}

QWidget* OptionsDialog::tabFor(std::size_t analysis) {
    const Analysis& described = m_analyses[analysis];
    auto* tab = new QWidget;
    auto* grid = new QGridLayout(tab);
    grid->setHorizontalSpacing(12);
    grid->setColumnStretch(1, 4);
    grid->setColumnStretch(2, 6);
    int line = 0;
    for (std::size_t at = 0; at < described.options.size(); ++at) {
        const Option& option = described.options[at];
        if (option.field.editor == Field::Editor::None)
            continue;
        Editor& editor = m_editors.emplace_back(editorFor(option));
        editor.analysis = analysis;
        editor.option = at;
        editor.setText(QString::fromStdString(option.field.text()));
        editor.initial = editor.text();
        editor.widget->setObjectName(shown(std::string(described.page) + "." + option.key));
        editor.widget->setAccessibleName(shown(option.title));
        std::string flag = described.jointFlags[at];
        if (option.field.editor == Field::Editor::Line)
            flag += " " + option.field.valueName;
        QLabel* help = plainLabel(shown((flag.empty() ? "" : flag + ": ") + option.help));
        help->setWordWrap(true);
        help->setFont(smallerFont(font()));
        useColour(*help, &Ink::faint);
        grid->addWidget(plainLabel(shown(option.title)), line, 0);
        grid->addWidget(editor.widget, line, 1);
        grid->addWidget(help, line++, 2);
    }
    grid->setRowStretch(line, 1);
    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setWidget(tab);
    return scroll;
}

void OptionsDialog::showDefaults() {
    Requests usual = Requests::usual();
    const std::vector<Analysis> analyses = analysesOf(usual);
    for (const Editor& editor : m_editors)
        if (static_cast<int>(editor.analysis) == m_tabs->currentIndex())
            editor.setText(QString::fromStdString(analyses[editor.analysis].options[editor.option].field.text()));
}

void OptionsDialog::accept() try {
    m_session.edit([this](Requests& requests) {
        const std::vector<Analysis> analyses = analysesOf(requests);
        for (const Editor& editor : m_editors) {
            const Option& option = analyses[editor.analysis].options[editor.option];
            if (editor.text() == editor.initial)
                continue;
            try {
                option.field.setText(editor.text().isEmpty() ? option.byDefault : editor.text().toStdString());
                requests.check();
            } catch (const Error& error) {
                m_tabs->setCurrentIndex(static_cast<int>(editor.analysis));
                editor.widget->setFocus();
                qobject_cast<QScrollArea*>(m_tabs->currentWidget())->ensureWidgetVisible(editor.widget);
                throw Error({.place = option.title, .cause = error.problem().text()});
            }
        }
    });
    QDialog::accept();
} catch (const Error& error) {
    m_complaint->setText(shown(error.problem().text()));
}

} // namespace ts::gui
