#pragma once

#include "app/gui/shell/Page.h"
#include "core/compare/Comparison.h"
#include "core/inspect/Inspection.h"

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
    /// Whether a row failed; of a tensor alone, whether it has NaN or infinity or could not be read.
    bool isBad(std::size_t row) const;

    /// Valid until the next aboutToReplace().
    Table table() const;
    /// A copy of these rows, in this order.
    Export exportOf(const std::vector<std::size_t>& order) const;

    /// Gives a report its results, if they are complete.
    void share(Results& results) const;

    /// Has a row measured before the others.
    void hurry(std::size_t row) { *m_urgent = row; }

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
    };

    /// Shows the dumps or the saved result, whichever is open; if both are, the kind that is given.
    void follow(SourceKind kind);
    void followRequest(const Requests& before);
    void restart();
    void adopt(Plan plan);
    void finish();

    Session& m_session;
    std::shared_ptr<Comparison> m_comparison = std::make_shared<Comparison>();
    std::shared_ptr<Inspection> m_inspection;
    std::shared_ptr<const results::SavedResult> m_saved;

    bool m_measuring = false;
    std::shared_ptr<std::atomic<std::size_t>> m_urgent = std::make_shared<std::atomic<std::size_t>>(0);
    LatestJob m_job;
};

} // namespace ts::gui
