#pragma once

#include "app/gui/plots/Marks.h"
#include "app/gui/tensorplots/PairView.h"
#include "core/anatomy/Anatomy.h"
#include "core/json/Json.h"
#include "core/sources/SourceList.h"

#include <QWidget>

#include <mutex>

namespace ts::gui {

/// The views of the Compare page, in the order of their tabs.
enum class View { Overview, Maps, Values, Heads, Lines, Steps, Logits };
inline constexpr std::array allViews{View::Overview, View::Maps,  View::Values, View::Heads,
                                     View::Lines,    View::Steps, View::Logits};

/// As --view takes it.
std::string_view keyOf(View view);
QString titleOf(View view);

/// What the user has chosen in the views.
struct ViewChoices {
    /// Of two dumps: colour the overview by cause. Of one: the figure that colours it.
    bool byCause = false;
    Measure measure = Measure::Rms;
    /// Nothing, or an axis that the tensor lacks, leaves the heads to the anatomy.
    std::optional<Heads> heads;
    Channel headChannel = Difference;
    bool sortsHeads = false;
    bool drawsColumn = false;
    /// Nothing goes over the steps if there are several, and else over the layers.
    std::optional<bool> overLayers;
    bool sortsTokens = false;
    /// Its place among the positions of the batch.
    std::optional<Index> token;

    Json json() const;
    static ViewChoices in(const Json& json);
};

/// What views have read of rows, so that going from row to row does not read it again. Any thread may use it.
template <class Value> class RowMemo {
public:
    template <class Read> std::shared_ptr<const Value> get(std::size_t row, Read read) {
        if (const std::scoped_lock lock(m_mutex); m_values.contains(row))
            return m_values[row];
        auto value = std::make_shared<const Value>(read());
        const std::scoped_lock lock(m_mutex);
        return m_values[row] = std::move(value);
    }

private:
    std::mutex m_mutex;
    std::map<std::size_t, std::shared_ptr<const Value>> m_values;
};

struct Memos {
    RowMemo<std::vector<std::optional<float>>> byToken;
    RowMemo<std::vector<Choices>> choices;
};

/// The one selection that every view shows, with all that is needed to read it.
struct Scene {
    /// Its rows may change while they are measured, so work in the background takes copies of those that it needs.
    Roster roster;
    AnatomyPtr anatomy;
    bool isMeasuring = false;
    /// Its rows have no values.
    bool isSaved = false;
    std::shared_ptr<Memos> memos = std::make_shared<Memos>();
    SourceList sources;
    BackendPtr backend;

    std::size_t row = 0;
    Subject subject;
    Slice slice;
    DifferenceKind differenceKind = DifferenceKind::Signed;
    std::optional<CellPosition> crosshair;
    ViewChoices choices;
    ColourChoice colours;
    bool isDark = false;
    CompareRequest request;
    /// Of the board.
    QSize size;

    void aimAt(PairView& view);
    const PairRow& pair() const { return roster.rows()[row]; }
    /// The crosshair; or else the chosen token's cell, or the worst one.
    CellPosition cell() const;
    /// Why the views of single values have nothing to show; empty if they have.
    QString lackOfValues() const;
    /// The slice, with any axis that is pooled across held at the worst element's index.
    Slice plainSlice() const;
    /// "Baseline" or "Target", and its colour.
    std::pair<QString, Pen> sideOf(Channel channel) const;
};

/// A square for each, in its colour.
std::vector<LegendEntry> legendOfSides(const std::vector<std::pair<QString, Pen>>& sides);

/// The row that a view of the page names, if it is among these.
std::optional<std::size_t> rowNamedIn(const Json& state, const std::vector<PairRow>& rows);

/// What a click in a view asks for.
struct Pick {
    std::optional<std::size_t> row;
    /// Of a pair that is not among the rows.
    std::optional<Index> step;
    std::optional<Index> token;
    std::optional<CellPosition> cell;
    /// A part of the tensor to bring into view.
    std::optional<Box> place;
    bool opensMaps = false;
};

/// The plots of one view. A board reads nothing, so the window and a report can both fill one.
class Board : public QWidget {
    Q_OBJECT

public:
    Board() { setProperty("isFigure", true); }

    /// In the place of all its plots.
    void showNote(const QString& note);

signals:
    void picked(const ts::gui::Pick& pick);
    /// What is under the pointer.
    void said(const QString& text);
};

using Filling = std::function<void(Board&)>;
/// Reads what a board shows, on any thread, and hands over each part as it is ready.
using Reading = std::function<void(const Control&, const std::function<void(Filling)>& deliver)>;

/// Of a board that has only this to say.
Reading noteReading(const QString& note);

} // namespace ts::gui
