#pragma once

#include <QImage>
#include <QProcess>

#include <stdexcept>

namespace ts::test {

/// What one of Poppler's programs prints. Throws if it finds any fault with the file.
inline QByteArray popplerOutput(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.start(program, arguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0 || !process.readAllStandardError().isEmpty())
        throw std::runtime_error((program + " failed on " + arguments.join(' ')).toStdString());
    return process.readAllStandardOutput();
}

/// The text of each page of a PDF, in the order in which it was drawn, with single spaces between the words.
inline QStringList pdfPages(const std::string& path) {
    QStringList pages = QString::fromUtf8(popplerOutput("pdftotext", {"-raw", path.c_str(), "-"})).split('\f');
    pages.removeLast();
    for (QString& page : pages)
        page = page.simplified();
    return pages;
}

/// `page` counts from 1.
inline QImage pdfImage(const std::string& path, int page) {
    const QString number = QString::number(page);
    return QImage::fromData(popplerOutput("pdftoppm", {"-f", number, "-l", number, path.c_str()}));
}

} // namespace ts::test
