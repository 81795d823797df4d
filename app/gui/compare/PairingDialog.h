#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"
#include "app/gui/shell/TableView.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace ts::gui {

/// Lists what pairs and how, as the session's name map and dims are edited. A correction becomes a line of the map.
class PairingDialog : public QDialog {
    Q_OBJECT

public:
    PairingDialog(Session& session, QWidget* parent);

private:
    /// Throws an Error for a bad line of dims.
    CompareRequest request() const;
    void refuse(const Problem& problem);
    void count();
    void listRows();
    void offerCorrections();
    void correct(const NameMap::Pair& pair);
    void askForFile(bool saves);

    Session& m_session;
    QPlainTextEdit* m_map = new QPlainTextEdit;
    QPlainTextEdit* m_dims = new QPlainTextEdit;
    QCheckBox* m_beyondNames = new QCheckBox(tr("Pair by convention, value and template"));
    QCheckBox* m_adapts = new QCheckBox(tr("Adapt layouts"));
    QCheckBox* m_perRank = new QCheckBox(tr("Compare rank by rank"));
    QCheckBox* m_concatenates = new QCheckBox(tr("Join each tensor's steps"));
    ElidedLabel* m_count = new ElidedLabel("pairingCount");
    std::shared_ptr<const Comparison> m_found = std::make_shared<const Comparison>();
    TableView* m_pairs = new TableView;
    QLineEdit* m_filter = new QLineEdit;
    QPushButton* m_unpair = new QPushButton(tr("Unpair"));
    QPushButton* m_pairWith = new QPushButton(tr("Pair with…"));
    QPushButton* m_apply = nullptr;
    LatestJob m_job;
};

} // namespace ts::gui
