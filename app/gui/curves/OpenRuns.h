#pragma once

#include "app/gui/shell/Session.h"
#include "core/logs/Output.h"

#include <QTimer>

namespace ts::gui {

/// The runs of all open logs, which it follows as they grow.
class OpenRuns : public QObject {
    Q_OBJECT
public:
    explicit OpenRuns(Session& session);

    /// With labels for people; those of the baseline and the target come first.
    const std::vector<logs::Run>& runs() const { return m_runs; }
    /// For each run, a name that never changes, and its place in the palette.
    const std::vector<std::string>& keys() const { return m_keys; }
    const std::vector<std::size_t>& colours() const { return m_colours; }
    /// Looks for new lines now, as it does once a second.
    void poll();

signals:
    void changed();

private:
    struct Followed {
        std::shared_ptr<logs::LogPath> reader;
        std::string path;
        std::string name;
        std::optional<Role> role;
        std::shared_ptr<const logs::Runs> latest;

        bool operator==(const Followed&) const = default;
    };

    void followSources();
    void publish();

    Session& m_session;
    std::vector<Followed> m_followed;
    std::vector<logs::Run> m_runs;
    std::vector<std::string> m_keys;
    std::vector<std::size_t> m_colours;
    std::map<std::string, std::size_t> m_givenColours;
    QTimer m_timer;
    LatestJob m_job;
};

} // namespace ts::gui
