#pragma once

#include "app/gui/shell/Session.h"
#include "core/investigation/RunSet.h"
#include "core/logs/Labels.h"

#include <QTimer>

namespace ts::gui {

/// The runs of all open logs, which it follows as they grow.
class OpenRuns : public QObject {
    Q_OBJECT
public:
    explicit OpenRuns(Session& session);

    /// With labels for people; those of the baseline and the target come first.
    const std::vector<logs::Run>& runs() const { return m_set.runs; }
    const logs::ShortLabels& shortLabels() const { return m_shortLabels; }
    /// The same runs under their short labels.
    std::vector<logs::Run> shortRuns() const { return m_shortLabels.givenTo(runs()); }
    bool isSweep() const { return runs().size() >= logs::fewestRunsOfASweep; }
    /// For each run, a name that never changes, and its place in the palette.
    const std::vector<std::string>& keys() const { return m_set.keys; }
    const std::vector<std::size_t>& colours() const { return m_colours; }
    /// Looks for new lines now, as it does once a second.
    void poll();

signals:
    void changed();

private:
    struct Followed {
        std::shared_ptr<logs::LogPath> reader;
        std::string name;
        std::optional<Role> role;
        std::shared_ptr<const logs::Runs> latest;

        bool operator==(const Followed&) const = default;
    };

    std::vector<Followed> followed() const;
    void followSources();
    void publish();

    Session& m_session;
    std::vector<Followed> m_followed;
    RunSet m_set;
    logs::ShortLabels m_shortLabels;
    std::vector<std::size_t> m_colours;
    std::map<std::string, std::size_t> m_givenColours;
    QTimer m_timer;
    LatestJob m_job;
};

} // namespace ts::gui
