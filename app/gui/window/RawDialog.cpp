#include "app/gui/window/RawDialog.h"

#include "core/base/Text.h"
#include "core/sources/Opening.h"

#include <QDialogButtonBox>
#include <QFileInfo>
#include <QRegularExpression>

namespace ts::gui {

void RawDialog::ask(Sources& sources, const std::string& path, QWidget* window) {
    const auto source = std::ranges::find(sources.all(), path, &OpenSource::path);
    if (source == sources.all().end())
        return;
    auto* dialog = window->findChild<RawDialog*>();
    if (!dialog || !dialog->isVisible())
        dialog = new RawDialog(sources, window);
    dialog->add(*source);
    dialog->open();
}

RawDialog::RawDialog(Sources& sources, QWidget* window) : QDialog(window), m_sources(sources) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Raw values"));
    int column = 0;
    for (const QString& title : {tr("File"), tr("Bytes"), tr("dtype"), tr("Shape")})
        m_grid->addWidget(plainLabel(title), 0, column++);
    m_grid->setHorizontalSpacing(14);
    m_complaint->setObjectName("rawComplaint");
    m_complaint->setWordWrap(true);
    QPalette colours = m_complaint->palette();
    colours.setColor(QPalette::WindowText, Ink(colours).bad);
    m_complaint->setPalette(colours);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(this);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addWidget(plainLabel(tr("No header says what is in the file. It is read as little-endian values, last axis "
                                    "fastest.\nOne extent may be -1, and the size of the file fills it in.")));
    layout->addLayout(m_grid);
    layout->addWidget(m_complaint);
    layout->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &RawDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::rejected, this, [this] { // then they are files that cannot be read, and the banner says why
        for (const OpenSource& source : m_sources.all())
            if (source.failure() && std::ranges::count(m_lines, source.path, &Line::path) > 0)
                m_sources.reload(&source);
    });
}

void RawDialog::add(const OpenSource& source) {
    const Line line{source.path,
                    comboBox("rawDtype", {"f32", "bf16", "f16", "f64", "i64", "i32", "i16", "i8", "u8"},
                             tr("Or type any other that --dtype takes")),
                    new QLineEdit(shown(source.raw.shapeText()))};
    line.dtype->setEditable(true);
    if (source.raw.dtype)
        line.dtype->setCurrentText(shown(source.raw.dtypeText()));
    line.shape->setObjectName("rawShape");
    line.shape->setAccessibleName(tr("Shape"));
    line.shape->setPlaceholderText(tr("such as -1, 576"));
    auto* name = new ElidedLabel;
    name->setText(shown(m_sources.shortName(source)));
    const int at = m_grid->rowCount();
    m_grid->addWidget(name, at, 0);
    m_grid->addWidget(plainLabel(groupedNumber(QFileInfo(QFile::decodeName(source.path.c_str())).size())), at, 1);
    m_grid->addWidget(line.dtype, at, 2);
    m_grid->addWidget(line.shape, at, 3);
    if (m_lines.empty())
        line.shape->setFocus();
    else
        setTabOrder(m_lines.back().shape, line.dtype);
    setTabOrder(line.dtype, line.shape);
    m_lines.push_back(line);
}

void RawDialog::accept() try {
    std::vector<Source> described;
    for (const Line& line : m_lines) {
        const QString shape = line.shape->text()
                                  .remove(QRegularExpression(R"([][()])"))
                                  .split(QRegularExpression("[ ,x×]"), Qt::SkipEmptyParts)
                                  .join(',');
        described.push_back(
            {line.path, parseRawOptions(line.dtype->currentText().trimmed().toStdString(), shape.toStdString())});
        if (const OpenSource tried = readSource(described.back(), {}, {});
            tried.failure()) // which looks at its size only
            throw Error(*tried.failure());
    }
    for (const Source& each : described)
        if (const auto source = std::ranges::find(m_sources.all(), each.path, &OpenSource::path);
            source != m_sources.all().end())
            m_sources.describe(&*source, each.raw);
    QDialog::accept();
} catch (const Error& error) {
    m_complaint->setText(shown(error.problem().text()).replace("--dtype", "the dtype").replace("--shape", "the shape"));
}

} // namespace ts::gui
