#include "app/gui/window/Workspace.h"

#include "app/gui/plots/Ink.h"
#include "app/gui/shell/StateJson.h"
#include "app/gui/window/MainWindow.h"
#include "core/base/InputFile.h"

#include <QFileDialog>
#include <QJsonDocument>
#include <QMessageBox>
#include <QRegularExpression>
#include <QSettings>
#include <QUuid>

namespace ts::gui {
namespace {

const QStringList kindKeys{"dump", "precision_logs", "training_log", "trace", "result"};
const QStringList roleKeys{"baseline", "target"};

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

QJsonObject readWorkspace(const std::string& path) {
    const BytesPtr file = openInputFile(path);
    if (file->size() > 64 << 20)
        throw Error({.file = path, .cause = "it is too large to be a workspace"});
    QJsonParseError error;
    QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(file->read(0, file->size())), &error).object();
    if (error.error != QJsonParseError::NoError)
        throwDamaged(path, "byte " + std::to_string(error.offset), error.errorString().toStdString());
    const int version = json["tensorscope_workspace"].toInt();
    if (version > Workspace::formatVersion)
        throw Error({.file = path,
                     .cause = "it is a workspace of version " + std::to_string(version) +
                              ", and this Tensorscope knows version " + std::to_string(Workspace::formatVersion),
                     .remedy = "open it with a newer Tensorscope"});
    if (version < 1 || !json["sources"].isArray() || !json["notes"].isArray())
        throw Error({.file = path, .cause = "it is no workspace: it lacks its version, sources or notes"});
    return json;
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

QJsonObject Workspace::json(const QString& path) const {
    Session& session = m_window.session();
    const QDir folder = QFileInfo(path).absoluteDir();
    QJsonArray sources;
    for (const auto& source : session.sources().all()) {
        const std::optional<Role> role = session.sources().roleOf(source.get());
        sources.append(QJsonObject{
            {"path", folder.relativeFilePath(QFile::decodeName(source->path.c_str()))},
            {"kind", kindKeys[static_cast<int>(source->kind)]},
            {"role", role ? QJsonValue(roleKeys[static_cast<int>(*role)]) : QJsonValue()},
            {"step", toJson(source->step)},
            {"dtype", source->raw.dtype ? shown(nameOf(*source->raw.dtype)) : QString()},
            {"shape", source->raw.dtype ? shown(toText(source->raw.shape)).remove(QRegularExpression(R"([\[\] ])"))
                                        : QString()}});
    }
    QJsonArray notes;
    for (const Note& note : session.notes().all())
        notes.append(QJsonObject{{"page", note.place.page},
                                 {"subject", note.subject},
                                 {"text", note.text},
                                 {"reviewed", note.isReviewed},
                                 {"view", note.place.state}});
    QJsonObject views;
    for (Page* page : m_window.pages())
        views[page->key()] = m_window.navigator().stateOf(*page);
    const PairingRecipe& pairing = session.pairing();
    return {{"tensorscope_workspace", formatVersion},
            {"sources", sources},
            {"notes", notes},
            {"page", m_window.currentPage().key()},
            {"views", views},
            {"pairing", QJsonObject{{"map", QString::fromStdString(pairing.map)},
                                    {"dims", QString::fromStdString(pairing.dims)},
                                    {"per_rank", pairing.perRank},
                                    {"concat_steps", pairing.concatenatesSteps}}}};
}

void Workspace::adopt(const QJsonObject& json, const QString& path) {
    // All that can be refused comes before anything is replaced.
    const QJsonValue saved = json["pairing"];
    const PairingRecipe pairing{saved["map"].toString().toStdString(), saved["dims"].toString().toStdString(),
                                saved["per_rank"].toBool(), saved["concat_steps"].toBool()};
    pairing.options();
    std::vector<Sources::Saved> sources;
    for (const QJsonValue source : json["sources"].toArray()) {
        const qsizetype role = roleKeys.indexOf(source["role"].toString());
        sources.push_back(
            {encoded(QFileInfo(path).absoluteDir().filePath(source["path"].toString())),
             parseRawOptions(source["dtype"].toString().toStdString(), source["shape"].toString().toStdString()),
             static_cast<SourceKind>(std::max<qsizetype>(kindKeys.indexOf(source["kind"].toString()), 0)),
             role < 0 ? std::nullopt : std::optional(static_cast<Role>(role)), integerIn(source["step"])});
    }
    std::vector<Note> notes;
    for (const QJsonValue note : json["notes"].toArray())
        notes.push_back({{note["page"].toString(), note["view"].toObject()},
                         note["subject"].toString(),
                         note["text"].toString(),
                         note["reviewed"].toBool()});

    Session& session = m_window.session();
    m_window.navigator().forget();
    session.sources().replaceAll(sources);
    session.setPairing(pairing);
    session.notes().reset(std::move(notes));
    m_window.showPage(json["page"].toString());
    for (const Page* page : m_window.pages())
        if (const QJsonValue view = json["views"][page->key()]; view.isObject())
            m_window.navigator().prepare({page->key(), view.toObject()});
}

bool Workspace::open(const QString& path) try {
    m_window.session().problems().set(this, {});
    adopt(readWorkspace(encoded(path)), path);
    m_path = path;
    return true;
} catch (const Error& error) {
    m_window.session().problems().add(this, problemOf(error, encoded(path)));
    return false;
}

void Workspace::write(const QString& path) const {
    writeWholeFile(encoded(path), QJsonDocument(json(path)).toJson().toStdString(),
                   m_window.session().sources().files());
}

bool Workspace::saveTo(const QString& path) try {
    Session& session = m_window.session();
    session.problems().set(this, {});
    write(path);
    m_path = path;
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
    if (!asks && !m_path.isEmpty())
        return saveThere(m_path);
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
    write(m_recoveryPath);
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
                m_path.clear();
                m_window.session().notes().setSaved(false);
            } else if (answer == QMessageBox::Discard) {
                QFile::remove(path);
            }
        });
        return box->open();
    }
}

} // namespace ts::gui
