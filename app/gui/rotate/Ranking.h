#pragma once

#include "app/gui/shell/Session.h"
#include "core/rotate/RotationOutput.h"

namespace ts::gui {

/// The tensors that the Rotate page lists: their names at once, and what rotation gains as it is measured.
class Ranking : public QObject {
    Q_OBJECT
public:
    explicit Ranking(Session& session);

    /// The channels that the open dumps allow.
    std::vector<Channel> sources() const;
    Channel source() const { return m_source; }
    void setSource(Channel source);
    void setOptions(const RotationOptions& options);
    /// Nothing is read for a page that is not shown.
    void setWanted(bool wanted);

    const RankedTensors& tensors() const { return m_tensors; }
    bool isMeasuring() const { return m_measuring; }

signals:
    void replaced();
    /// The same tensors have other figures.
    void measured();

private:
    void list();
    void measure();
    void finish();

    Session& m_session;
    Channel m_source = Baseline;
    RotationOptions m_options;
    bool m_wanted = false;
    bool m_outOfDate = true;
    bool m_measuring = false;
    RankedTensors m_tensors = std::make_shared<std::vector<RankedTensor>>();
    LatestJob m_listJob;
    LatestJob m_measureJob;
};

} // namespace ts::gui
