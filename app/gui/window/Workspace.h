#pragma once

#include <QJsonObject>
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
    static constexpr int formatVersion = 1;

    explicit Workspace(MainWindow& window);

    /// Empty until it has been saved or opened.
    const QString& path() const { return m_path; }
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
    QJsonObject json(const QString& path) const;
    void adopt(const QJsonObject& json, const QString& path);
    void write(const QString& path) const;
    void keepRecoveryFile();

    MainWindow& m_window;
    QString m_path;
    QString m_recoveryPath;
    std::unique_ptr<QLockFile> m_recoveryLock;
};

} // namespace ts::gui
