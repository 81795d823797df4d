#pragma once

#include "core/investigation/ReportContent.h"

#include <QLockFile>
#include <QObject>

#include <functional>
#include <memory>

namespace ts::gui {

class MainWindow;

/// Saves and reopens all that a window holds. Unsaved notes are also kept in a recovery file, in case of a crash.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(MainWindow& window);

    /// Nothing until it has been saved or opened.
    const std::optional<SavedWorkspace>& saved() const { return m_saved; }
    /// Each puts its trouble in the problem log, and returns false.
    bool open(const QString& path);
    bool saveTo(const QString& path);
    /// Asks where, if it must or `asks`. `then` runs once it is saved.
    void save(bool asks, const std::function<void()>& then = {});
    /// Runs `then` once the notes are saved or given up; at once if they are.
    void afterSavingNotes(const std::function<void()>& then);
    /// Offers what a window that crashed has left.
    void offerRecovery();

private:
    void keepRecoveryFile();

    MainWindow& m_window;
    std::optional<SavedWorkspace> m_saved;
    QString m_recoveryPath;
    std::unique_ptr<QLockFile> m_recoveryLock;
};

} // namespace ts::gui
