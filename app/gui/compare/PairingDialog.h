#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"

#include <QCheckBox>
#include <QDialog>
#include <QPlainTextEdit>
#include <QPushButton>

namespace ts::gui {

/// Edits the session's name map and dims, and counts what would pair as they are typed.
class PairingDialog : public QDialog {
    Q_OBJECT

public:
    PairingDialog(Session& session, QWidget* parent);

private:
    /// Throws an Error for a bad line of dims.
    CompareRequest request() const;
    void refuse(const Problem& problem);
    void count();
    void askForFile(bool saves);

    Session& m_session;
    QPlainTextEdit* m_map = new QPlainTextEdit;
    QPlainTextEdit* m_dims = new QPlainTextEdit;
    QCheckBox* m_perRank = new QCheckBox(tr("Compare rank by rank"));
    QCheckBox* m_concatenates = new QCheckBox(tr("Join each tensor's steps"));
    ElidedLabel* m_count = new ElidedLabel("pairingCount");
    QPlainTextEdit* m_left = new QPlainTextEdit;
    QPushButton* m_apply = nullptr;
    LatestJob m_job;
};

/// Asks which of the other side's unmatched tensors belongs with an unmatched row, and adds that to the map.
void askForPartner(Session& session, const std::vector<PairRow>& rows, std::size_t row, QWidget* parent);

} // namespace ts::gui
