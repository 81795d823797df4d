#include "app/gui/compare/PartnerChoice.h"

#include "app/gui/shell/Controls.h"
#include "core/base/Text.h"
#include "core/pairing/Layouts.h"

#include <QInputDialog>

#include <map>
#include <set>

namespace ts::gui {

void askForPartner(Session& session, const std::vector<PairRow>& rows, std::size_t row, QWidget* parent,
                   const std::function<void(const NameMap::Pair&)>& take) {
    const PairRow& lone = rows[row];
    const bool isBaseline = lone.status == Status::OnlyBaseline;
    const TensorPtr mine = isBaseline ? lone.baseline : lone.target;
    std::array<std::vector<std::string>, 2> byFit;
    std::map<std::string, TensorPtr> tensors;
    for (const PairRow& other : rows)
        if (const TensorPtr& tensor = isBaseline ? other.target : other.baseline;
            other.isUnmatched() && other.status != lone.status && tensors.emplace(other.name, tensor).second)
            byFit[tensor->count() == mine->count() ? 0 : 1].push_back(other.name);
    // The likeliest come first: those of its size, and of them those with a name like its own.
    std::vector<std::string> names;
    QStringList items;
    for (std::set<std::string> seen;
         const std::vector<std::string>& group : {closestNames(lone.name, byFit[0]), byFit[0], byFit[1]})
        for (const std::string& name : group)
            if (seen.insert(name).second)
                items << shown(names.emplace_back(name));
    if (names.empty())
        return emit session.said(QObject::tr("The other side has no unmatched tensor"));
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Pair by hand"));
    dialog->setLabelText(plainToolTip(QObject::tr("Pair %1 with:").arg(shown(lone.name))));
    dialog->setComboBoxItems(items);
    dialog->setTextValue(items.front());
    QObject::connect(dialog, &QInputDialog::textValueSelected, &session,
                     [=, &session, own = lone.name](const QString& item) {
                         if (!items.contains(item))
                             return;
                         const std::string& other = names[items.indexOf(item)];
                         try {
                             const Tensor& x = isBaseline ? *mine : *tensors.at(other);
                             const Tensor& y = isBaseline ? *tensors.at(other) : *mine;
                             take({isBaseline ? own : other, isBaseline ? other : own, confirmedView(x, y)});
                         } catch (const Error& error) {
                             session.problems().add(&session, error.problem());
                         }
                     });
    dialog->open();
}

} // namespace ts::gui
