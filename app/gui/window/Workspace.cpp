#include "app/gui/window/Workspace.h"

#include "app/gui/plots/Ink.h"
#include "app/gui/window/MainWindow.h"
#include "core/investigation/Workspace.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>
#include <QUuid>

namespace ts::gui {
namespace {

std::string encoded(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

QDir recoveryFolder() {
    return QFileInfo(QSettings().fileName()).dir().filePath("recovery");
}

std::unique_ptr<QLockFile> lockOf(const QString& recoveryPath) {
    auto lock = std::make_unique<QLockFile>(recoveryPath + ".lock");
    lock->setStaleLockTime(0); // it is stale only once its process has gone
    return lock->tryLock() ? std::move(lock) : nullptr;
}

} // namespace

Workspace::Workspace(MainWindow& window)
    : QObject(&window), m_window(window),
      m_recoveryPath(recoveryFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".tensorscope")) {
    connect(&window.session().notes(), &Notes::changed, this, &Workspace::keepRecoveryFile);
    connect(&window.session().sources(), &Sources::workspaceWanted, this, [this](const std::string& path) {
        afterSavingNotes([this, path] { open(QFile::decodeName(path.c_str())); });
    });
}

bool Workspace::open(const QString& path) try {
    m_window.session().problems().set(this, {});
    std::vector<Problem> warnings;
    const Investigation investigation = readWorkspace(encoded(path), warnings);
    m_window.adopt(investigation);
    m_window.session().problems().set(this, warnings);
    m_saved = {encoded(path), investigation};
    return true;
} catch (const Error& error) {
    m_window.session().problems().add(this, problemOf(error, encoded(path)));
    return false;
}

bool Workspace::saveTo(const QString& path) try {
    Session& session = m_window.session();
    session.problems().set(this, {});
    OutputGuard guard;
    session.spareInputsIn(guard);
    writeWholeFile(guard.claim(encoded(path)), workspaceText(m_window.investigation(), encoded(path)));
    m_saved = {encoded(path), m_window.investigation()};
    session.notes().setSaved(true);
    emit session.said(tr("Saved the workspace to %1").arg(shown(encoded(path))));
    return true;
} catch (const Error& error) {
    m_window.session().problems().add(this, error.problem());
    return false;
}

void Workspace::save(bool asks, const std::function<void()>& then) {
    const auto saveThere = [this, then](const QString& path) {
        if (saveTo(path) && then)
            then();
    };
    if (!asks && m_saved)
        return saveThere(QFile::decodeName(m_saved->path.c_str()));
    m_window.exporter().ask(tr("Save the workspace"), "review.tensorscope", {tr("Workspace (*.tensorscope)")},
                            [saveThere](const std::string& path) { saveThere(QFile::decodeName(path.c_str())); });
}

void Workspace::afterSavingNotes(const std::function<void()>& then) {
    if (m_window.session().notes().areSaved())
        return then();
    auto* box =
        new QMessageBox(QMessageBox::Question, tr("Unsaved notes"), tr("Save the workspace with its notes first?"),
                        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &m_window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    connect(box, &QDialog::finished, this, [this, then](int answer) {
        if (answer == QMessageBox::Save) {
            save(false, then);
        } else if (answer == QMessageBox::Discard) {
            m_window.session().notes().reset({});
            then();
        }
    });
    box->open();
}

void Workspace::keepRecoveryFile() try {
    if (m_window.session().notes().areSaved()) {
        QFile::remove(m_recoveryPath);
        return m_recoveryLock.reset();
    }
    createFolder(encoded(recoveryFolder().path()));
    m_recoveryLock = m_recoveryLock ? std::move(m_recoveryLock) : lockOf(m_recoveryPath);
    // Nobody else's file has this name, and it is written too often to look at every input.
    writeWholeFile(OutputGuard().claim(encoded(m_recoveryPath)),
                   workspaceText(m_window.investigation(), encoded(m_recoveryPath)));
} catch (const Error& error) {
    m_window.session().problems().add(
        this, {error.problem().file, {}, error.problem().cause, "save the workspace: a crash would lose the notes"});
}

void Workspace::offerRecovery() {
    for (const QFileInfo& file : recoveryFolder().entryInfoList({"*.tensorscope"}, QDir::Files, QDir::Time)) {
        const std::shared_ptr<QLockFile> lock = lockOf(file.filePath());
        if (!lock) // its window is still open
            continue;
        auto* box = new QMessageBox(QMessageBox::Question, tr("Unsaved notes"),
                                    tr("Tensorscope ended with unsaved notes. Open them with their workspace?"),
                                    QMessageBox::Open | QMessageBox::Discard | QMessageBox::Cancel, &m_window);
        box->setAttribute(Qt::WA_DeleteOnClose);
        connect(box, &QDialog::finished, this, [this, lock, path = file.filePath()](int answer) {
            if (answer == QMessageBox::Open && open(path)) {
                QFile::remove(std::exchange(m_recoveryPath, path));
                m_recoveryLock.reset();
                lock->unlock();
                m_saved.reset();
                m_window.session().notes().setSaved(false);
            } else if (answer == QMessageBox::Discard) {
                QFile::remove(path);
            }
        });
        return box->open();
    }
}

} // namespace ts::gui
