#include "app/gui/report/Pages.h"

#include "app/gui/report/PageTable.h"
#include "app/gui/report/Paper.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QtMath>

#include <deque>

namespace ts::gui {
namespace {

/// Sets one thing below the other, and turns the page when the next does not fit.
class Typesetter {
public:
    Typesetter(const Report& report, const std::vector<Recording>& pictures) : m_report(report), m_pictures(pictures) {
        turnPage();
    }

    void setOpening() {
        write(QObject::tr("Tensorscope report"), m_small, m_ink.faint);
        write(shown(m_report.title), paperFont(26, true), m_ink.text);
        m_y += 12;
        if (!m_report.headline.isEmpty())
            setHeadline();
        setContent(m_report.summary);
    }

    /// Returns where it starts, in pages.
    double setSection(const Report::Section& section) {
        const QFont font = paperFont(18, true);
        const QString title = shown(section.title);
        // A title stays with a note and its picture, or with the first rows of a table.
        int wanted = heightOf(title, font) + 14;
        for (const std::string& paragraph : section.paragraphs)
            wanted += heightOf(shown(paragraph), m_body) + 6;
        wanted += !section.pictures.empty() ? heightOf(section.pictures.front())
                  : section.table ? 45 + 21 * static_cast<int>(std::min<std::size_t>(section.table->rows.size(), 6))
                                  : 24 * static_cast<int>(std::min<std::size_t>(section.lines.size(), 6));
        m_y += m_y > top ? 20 : 0;
        makeRoom(wanted <= bottom - top ? wanted : 200);
        const double start = static_cast<double>(m_pages.size() - 1) + (m_y - 20.0) / paperSize.height();
        write(title, font, m_ink.text);
        m_painter.fillRect(QRect(left, m_y + 2, columnWidth, 1), blend(m_ink.text, m_ink.paper, 0.7));
        m_y += 14;
        setContent(section);
        return start;
    }

    std::vector<Recording> finish() {
        for (std::size_t at = 0; at < m_pages.size(); ++at) {
            paintOn(m_pages[at]);
            m_painter.setFont(m_small);
            m_painter.setPen(m_ink.faint);
            const QRect line(left, bottom + 20, columnWidth, 20);
            m_painter.drawText(line, Qt::AlignLeft,
                               QFontMetrics(m_small).elidedText(shown(m_report.title), Qt::ElideMiddle, 640));
            m_painter.drawText(line, Qt::AlignRight, QObject::tr("Page %1 of %2").arg(at + 1).arg(m_pages.size()));
        }
        m_painter.end();
        return {std::make_move_iterator(m_pages.begin()), std::make_move_iterator(m_pages.end())};
    }

private:
    static constexpr int left = (paperSize.width() - columnWidth) / 2;
    static constexpr int top = 56;
    static constexpr int bottom = paperSize.height() - 72;

    void paintOn(Recording& page) {
        if (m_painter.isActive())
            m_painter.end();
        m_painter.begin(&m_recorder.emplace(page));
    }

    void turnPage() {
        paintOn(m_pages.emplace_back(Recording{paperSize}));
        m_y = top;
    }

    /// Returns whether it turned the page.
    bool makeRoom(int height) {
        const bool turns = m_y + height > bottom && m_y > top;
        if (turns)
            turnPage();
        return turns;
    }

    static int heightOf(const QString& text, const QFont& font, int width = columnWidth) {
        return static_cast<int>(wrappedLines(text, font, width).size()) * leadingOf(font);
    }

    void write(const QString& text, const QFont& font, const QColor& colour, int indent = 0, int rightIndent = 0) {
        for (const QString& line : wrappedLines(text, font, columnWidth - indent - rightIndent)) {
            makeRoom(leadingOf(font));
            m_painter.setFont(font);
            m_painter.setPen(colour);
            m_painter.drawText(QPoint(left + indent, m_y + font.pixelSize()), line);
            m_y += leadingOf(font);
        }
    }

    void setHeadline() {
        constexpr int padding = 12;
        constexpr int indent = 52;
        const QFont font = paperFont(17, true);
        const QString text = shown(exactText(m_report.headline)).remove(QRegularExpression("^[✓✗⚠] "));
        const Tone tone = m_report.headline.tone;
        const QColor colour = m_ink.*penOf(tone);
        const QRect box(left, m_y, columnWidth,
                        std::min(heightOf(text, font, columnWidth - indent - padding) + 2 * padding, bottom - m_y));
        m_painter.fillRect(box, blend(colour, m_ink.paper, 0.92));
        m_painter.fillRect(QRect(left, m_y, 5, box.height()), colour);
        m_painter.setFont(paperFont(22, true));
        m_painter.setPen(colour);
        m_painter.drawText(QRect(left + 5, m_y, indent - 5, leadingOf(font) + 2 * padding), Qt::AlignCenter,
                           QStringList{"i", "✓", "✗", "!"}[static_cast<int>(tone)]);
        m_y += padding;
        write(text, font, m_ink.text, indent, padding);
        m_y += padding + 16;
    }

    void setContent(const Report::Section& section) {
        for (const std::string& paragraph : section.paragraphs) {
            write(shown(paragraph), m_body, m_ink.text);
            m_y += 6;
        }
        for (const auto& [item, text] : section.lines)
            setLine(shown(item), shown(text));
        m_y += section.lines.empty() ? 0 : 8;
        for (const std::size_t picture : section.pictures)
            setPicture(picture);
        constexpr std::size_t firstRows = 12;
        constexpr std::size_t mostRows = 50;
        if (section.table)
            setTable(section.unfolded ? Excerpt::ofFolded(*section.table)
                                      : Excerpt(*section.table, firstRows, mostRows));
    }

    void setLine(const QString& item, const QString& text) {
        constexpr int indent = 138;
        const QFont bold = paperFont(m_body.pixelSize(), true);
        const int itemHeight = heightOf(item, bold, indent - 8);
        makeRoom(std::max(itemHeight, std::min(heightOf(text, m_body, columnWidth - indent), 120)));
        const int start = m_y;
        const std::size_t pages = m_pages.size();
        write(item, bold,
              item == "Baseline" ? m_ink.baseline
              : item == "Target" ? m_ink.target
                                 : m_ink.text,
              0, columnWidth - indent + 8);
        m_y = start;
        write(text, m_body, m_ink.text, indent);
        m_y = std::max(m_y, pages == m_pages.size() ? start + itemHeight : 0) + 5;
    }

    double scaleOf(std::size_t picture) const {
        const QSizeF size = m_pictures[picture].size;
        return std::min({1.0, columnWidth / size.width(), (bottom - top - 120) / size.height()});
    }

    /// With its caption.
    int heightOf(std::size_t picture) const {
        return heightOf(shown(m_report.pictures[picture].caption), m_small) + 4 +
               qCeil(m_pictures[picture].size.height() * scaleOf(picture));
    }

    void setPicture(std::size_t picture) {
        const int height = qCeil(m_pictures[picture].size.height() * scaleOf(picture));
        makeRoom(heightOf(picture));
        write(shown(m_report.pictures[picture].caption), m_small, m_ink.faint);
        makeRoom(height + 4);
        m_painter.save();
        m_painter.translate(left, m_y + 4);
        m_painter.scale(scaleOf(picture), scaleOf(picture));
        m_pictures[picture].play(m_painter);
        m_painter.restore();
        m_y += height + 14;
    }

    void setTable(const Excerpt& excerpt) {
        const PageTable table(excerpt, columnWidth);
        const auto setRow = [&](std::size_t row) {
            table.paintRow(m_painter, row, {left, m_y}, m_ink);
            m_y += table.heightOf(row);
        };
        // No page starts or ends with just a row or two, or starts with the footnote.
        const std::size_t last = excerpt.rows.size();
        const auto heightOfRows = [&](std::size_t first, std::size_t count) {
            int height = first + count > last && !excerpt.footnote.empty() ? 24 : 0;
            for (std::size_t row = first; row < first + count && row <= last; ++row)
                height += table.heightOf(row);
            return height;
        };
        makeRoom(heightOfRows(0, 5));
        setRow(0);
        for (std::size_t row = 1; row <= last; ++row) {
            if (makeRoom(heightOfRows(row, row > 1 && row + 2 == last ? 3 : 1)))
                setRow(0);
            setRow(row);
        }
        m_y += 6;
        write(shown(excerpt.footnote), m_small, m_ink.faint);
    }

    const Report& m_report;
    const std::vector<Recording>& m_pictures;
    const Ink m_ink{paletteOf(false)};
    const QFont m_body = paperFont(14);
    const QFont m_small = paperFont(12);
    std::deque<Recording> m_pages;
    std::optional<Recorder> m_recorder;
    QPainter m_painter;
    int m_y = top;
};

} // namespace

Pages::Pages(const Report& report, const std::vector<Recording>& pictures, const Control& control)
    : title(shown(report.title)) {
    Typesetter setter(report, pictures);
    setter.setOpening();
    for (const Report::Section* section : report.kept()) {
        control.check();
        starts[section->title] = setter.setSection(*section);
    }
    all = setter.finish();
}

std::string Pages::pdf(const Control& control) const {
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    {
        QPdfWriter writer(&bytes);
        writer.setTitle(title);
        writer.setCreator("Tensorscope");
        writer.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {}});
        QPainter painter(&writer);
        painter.setRenderHint(QPainter::LosslessImageRendering);
        const double scale = static_cast<double>(writer.width()) / paperSize.width();
        painter.scale(scale, scale);
        for (const Recording& page : all) {
            control.check();
            if (&page != all.data())
                writer.newPage();
            page.play(painter);
        }
    }
    // Qt cannot be told to leave the date out. Spaces in its place keep the offsets of all that follows.
    std::string file = bytes.data().toStdString();
    if (const std::size_t date = file.find("\n/CreationDate ("); date != std::string::npos) {
        const std::size_t length = file.find(')', date) - date;
        file.replace(date + 1, length, length, ' ');
    }
    return file;
}

} // namespace ts::gui
