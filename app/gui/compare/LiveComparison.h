#pragma once

#include "app/gui/shell/Page.h"
#include "app/gui/views/Scene.h"
#include "core/compare/Comparison.h"
#include "core/inspect/Inspection.h"

#include <QTimer>

namespace ts::gui {

/// Keeps the rows of the Compare page in step with the sources: names and shapes at once, figures as they are measured.
///
/// With two dumps the rows are pairs. With one they are its tensors, each of which also stands as an unmatched pair.
class LiveComparison : public QObject {
    Q_OBJECT

public:
    explicit LiveComparison(Session& session);

    Session& session() const { return m_session; }
    /// Set while the rows are those of a saved result.
    const results::SavedResult* saved() const { return m_saved.get(); }
    bool isAlone() const { return m_inspection != nullptr; }
    const std::vector<PairRow>& rows() const { return m_comparison->rows; }
    const std::vector<TensorRow>& tensors() const { return m_inspection->rows; }
    const DumpPtr& loneDump() const { return m_inspection->dump; }
    const Comparison& comparison() const { return *m_comparison; }
    bool isMeasuring() const { return m_measuring; }
    /// Its rows change only while they are being measured. A new judge replaces them by a copy.
    Roster roster() const { return {m_comparison, m_inspection}; }
    const AnatomyPtr& anatomy() const { return m_anatomy; }
    const std::optional<std::size_t>& origin() const { return m_origin; }
    /// What the views have read of these rows.
    const std::shared_ptr<Memos>& memos() const { return m_memos; }

    /// With the figure for people after the name, the status and the place.
    Table table() const;
    /// A copy of these rows, in this order.
    Export exportOf(const std::vector<std::size_t>& order) const;

    /// Gives a report its results, if they are complete.
    void share(Results& results) const;

    /// Has a row measured before the others.
    void hurry(std::size_t row) { *m_urgent = row; }

    /// Whether a pass over the rows takes long enough to be felt.
    bool hasManyRows() const { return rows().size() > 10'000; }
    /// Whether many rows have just been listed and have no figures yet, so that plots of them can wait for rowsChanged.
    bool isFresh() const { return m_isFresh; }
    /// Gives `deliver` what `work` makes of the roster: from the background if the rows are many and no longer change,
    /// and otherwise at once.
    template <class Work, class Deliver> void digest(LatestJob& job, const Work& work, const Deliver& deliver) const {
        job.stop();
        if (m_measuring || !hasManyRows())
            return deliver(work(roster()));
        job.start(tr("Summing up"), [work, all = roster()](const Control&) { return work(all); }, deliver);
    }

signals:
    void aboutToReplace();
    void replaced();
    /// Rows have new figures or statuses.
    void rowsChanged();

private:
    struct Plan {
        std::shared_ptr<Comparison> comparison;
        std::shared_ptr<Inspection> inspection;
        std::shared_ptr<const results::SavedResult> saved;
        AnatomyPtr anatomy = std::make_shared<const Anatomy>();
    };

    /// Shows the dumps or the saved result, whichever is open; if both are, the kind that is given.
    void follow(SourceKind kind);
    void followRequest(const Requests& before);
    void restart();
    void adopt(Plan plan);
    void finish();
    void announceBatch();
    void announceRows();

    Session& m_session;
    std::shared_ptr<Comparison> m_comparison = std::make_shared<Comparison>();
    std::shared_ptr<Inspection> m_inspection;
    std::shared_ptr<const results::SavedResult> m_saved;

    AnatomyPtr m_anatomy = std::make_shared<const Anatomy>();
    std::shared_ptr<Memos> m_memos = std::make_shared<Memos>();
    std::optional<std::size_t> m_origin;
    bool m_measuring = false;
    std::shared_ptr<std::atomic<std::size_t>> m_urgent = std::make_shared<std::atomic<std::size_t>>(0);
    bool m_isFresh = false;
    QTimer m_announcement;
    LatestJob m_job;
};

} // namespace ts::gui
