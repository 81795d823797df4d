#pragma once

#include "app/gui/shell/Session.h"
#include "core/anatomy/Tokens.h"
#include "core/rotate/RotationOutput.h"

namespace ts::gui {

/// The tensors that the Rotate page lists: their names at once, and what rotation gains as it is measured.
class Ranking : public QObject {
    Q_OBJECT
public:
    explicit Ranking(Session& session);

    /// The channels that the open dumps allow.
    std::vector<Channel> channels() const;
    Channel channel() const { return m_channel; }
    void setChannel(Channel channel);

    /// Nothing is read for a page that is not shown.
    void setWanted(bool wanted);

    const RankedTensors& tensors() const { return m_tensors; }
    /// The tokens that the rows of a study are; empty if they are not tokens, or not known.
    std::vector<std::string> tokensOf(const RotationStudy& study) const;
    /// The tensors could not be listed.
    bool hasFailed() const { return m_hasFailed; }
    bool isMeasuring() const { return m_measuring; }

signals:
    void replaced();
    /// The same tensors have other figures.
    void measured();

private:
    void followRequests(const Requests& before);
    void list();
    void adopt(std::vector<RankedTensor> tensors);
    void measure();
    void finish();

    Session& m_session;
    Channel m_channel = Baseline;

    bool m_wanted = false;
    bool m_outOfDate = true;
    bool m_measuring = false;
    bool m_hasFailed = false;
    RankedTensors m_tensors = std::make_shared<std::vector<RankedTensor>>();
    /// The source of the tensors, unless they are differences.
    DumpPtr m_dump;
    Tokens m_tokens;
    LatestJob m_listJob;
    LatestJob m_measureJob;
};

} // namespace ts::gui
