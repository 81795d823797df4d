#include "app/gui/tensorview/CellFinder.h"

#include "core/compare/Cells.h"

#include <QClipboard>
#include <QGuiApplication>

namespace ts::gui {
namespace {

constexpr std::size_t worstListed = 200;
constexpr Index mostCopied = 4'000'000;

QString gapText(Gap gap) {
    switch (gap) {
    case Gap::Padding: return QObject::tr("padding, left out");
    case Gap::InBaseline: return QObject::tr("masked in the baseline only");
    case Gap::InTarget: return QObject::tr("masked in the target only");
    default: return QObject::tr("masked, left out");
    }
}

} // namespace

CellFinder::CellFinder(Session& session, PairView& view, MapsPanel& maps)
    : m_session(session), m_view(view), m_maps(maps), m_readoutJob(session.jobs(), session.logging(&view)),
      m_worstJob(session.jobs(), session.logging(&view)), m_copyJob(session.jobs(), session.logging(&view)) {
    connect(&view, &PairView::subjectChanged, this, [this] {
        m_worstJob.stop();
        m_readoutJob.stop();
        m_worst.reset();
        m_nextWorst = 0;
        m_visited.reset();
        emit m_session.said({});
    });
    connect(&view, &PairView::summaryChanged, this, &CellFinder::placeRings);
    connect(&view, &PairView::summaryChanged, this, &CellFinder::readCrosshair);
    connect(&maps, &MapsPanel::layersChanged, this, &CellFinder::readCrosshair);
    connect(&view.viewport(), &Viewport::viewChanged, this, &CellFinder::readCrosshair);
    connect(&view.viewport(), &Viewport::crosshairChanged, this, &CellFinder::readCrosshair);
}

void CellFinder::readCrosshair() {
    const std::optional<CellPosition>& cell = m_view.viewport().crosshair();
    const MapLayer* layer = cell ? m_maps.layerAt(*cell) : nullptr;
    if (!layer || !m_maps.isVisible())
        return m_readoutJob.stop();
    const Slice& slice = m_view.slice();
    const bool onVisited = m_visited && slice.holds(*m_visited) && slice.cellOf(*m_visited) == *cell;
    const ScanRequest request = m_view.request(onVisited ? Box{*m_visited, Shape(m_visited->size(), 1)}
                                                         : slice.boxOf(layer->plan.bucketOf(*cell)));
    const Channel channel = request.target ? m_view.viewport().crosshairChannel() : Baseline;
    m_readoutJob.start(
        tr("Finding the cell"),
        [request, channel, centre = m_view.summary()->centreOf(channel)](const Control& control) {
            return shownCell(request, channel, centre, control);
        },
        [this, request, channel, remark = onVisited ? m_remark : QString()](const CellValues& found) {
            const std::optional<Transform>& transform = m_view.subject().transform;
            QString text = remark + shown(toText(transform ? transform->indexOf(found.coordinate) : found.coordinate));
            if (const QStringList& tokens = m_maps.leadingMap().names(Qt::Vertical); !tokens.isEmpty())
                text += tr("    token %1").arg(tokens.value(m_view.slice().cellOf(found.coordinate).row));
            for (std::size_t each = 0; each < request.channelCount(); ++each)
                if (!transform || each == channel)
                    text += "    " + m_view.nameOf(allChannels[each]).toLower() + "  " +
                            shown(channelText(request, allChannels[each], found.values[each]));
            if (found.gap != Gap::None)
                text += "    " + gapText(found.gap);
            if (request.box.count() > 1)
                text += tr("    (shown for %1 cells)").arg(groupedNumber(request.box.count()));
            emit m_session.said(text);
        });
}

void CellFinder::placeRings() {
    const Slice& slice = m_view.slice();
    std::vector<CellPosition> rings;
    if (m_view.summary() && m_view.summary()->worstPosition)
        rings.push_back(slice.cellOf(coordinateOf(*m_view.summary()->worstPosition, slice.shape)));
    if (m_visited && slice.holds(*m_visited))
        rings.push_back(slice.cellOf(*m_visited));
    m_view.viewport().setRings(std::move(rings));
}

void CellFinder::goToWorst() {
    if (m_worst)
        return showNextWorst();
    if (!m_view.subject().hasCells() || m_worstJob.isRunning())
        return;
    ScanRequest request = m_view.request(Box::whole(m_view.slice().shape));
    request.difference = {};
    request.worstCount = worstListed;
    m_worstJob.start(
        tr("Finding the worst elements"),
        [request, backend = m_session.backend()](const Control& control) {
            return backend->scan(request, control).worst;
        },
        [this](std::vector<RankedCell> worst) {
            m_worst = std::move(worst);
            showNextWorst();
        });
}

void CellFinder::goToExtreme(Channel side) {
    if (!m_view.subject().hasCells())
        return;
    const ScanRequest request{.baseline = side == Target ? m_view.subject().second : m_view.subject().first,
                              .box = Box::whole(m_view.slice().shape),
                              .worstCount = 1};
    m_worstJob.start(
        tr("Finding the element"),
        [request, backend = m_session.backend()](const Control& control) {
            return backend->scan(request, control).worst;
        },
        [this](const std::vector<RankedCell>& worst) {
            if (!worst.empty())
                goTo(coordinateOf(worst[0].position, m_view.slice().shape),
                     std::isinf(worst[0].badness) ? tr("First non-finite:  ") : tr("Largest:  "));
        });
}

void CellFinder::showNextWorst() {
    if (m_worst->empty())
        return emit m_session.said(m_view.subject().second ? tr("No element differs") : tr("Every element is zero"));
    const std::size_t rank = m_nextWorst++ % m_worst->size();
    goTo(coordinateOf((*m_worst)[rank].position, m_view.slice().shape), tr("Worst #%1:  ").arg(rank + 1));
}

void CellFinder::goTo(const Coordinate& coordinate, const QString& remark) {
    m_visited = coordinate;
    m_remark = remark;
    m_view.setSlice(m_view.slice().through(coordinate));
    const CellPosition cell = m_view.slice().cellOf(coordinate);
    // An odd count puts the cell in the middle with no neighbour cut in half.
    const auto odd = [](double most) { return std::max(2 * std::floor((most - 1) / 2) + 1, 1.0); };
    const QSizeF legible = m_maps.leadingMap().legibleCells();
    m_view.viewport().centreOn(cell, std::max(odd(legible.width()), 3.0), odd(legible.height() * 0.7));
    m_view.viewport().setCrosshair(cell, m_view.subject().hasDifference() ? Difference : Baseline);
    placeRings();
    readCrosshair();
}

void CellFinder::askForIndex() {
    if (!m_view.subject().hasCells())
        return;
    const QString question = tr("An index into the shape %1:").arg(shown(toText(m_view.slice().shape)));
    askForText(&m_maps, tr("Go to index"), question, {}, [this](const QString& text) -> QString {
        const Shape& shape = m_view.slice().shape;
        const std::vector<double> numbers = numbersIn(text).value_or(std::vector<double>());
        if (numbers.size() != shape.size())
            return tr("Give %1 whole numbers, separated by commas").arg(shape.size());
        Coordinate coordinate;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const auto extent = static_cast<double>(shape[axis]);
            if (numbers[axis] != std::floor(numbers[axis]) || numbers[axis] < -extent || numbers[axis] >= extent)
                return tr("Dim %1 runs from 0 to %2").arg(axis).arg(shape[axis] - 1);
            coordinate.push_back(static_cast<Index>(numbers[axis] < 0 ? numbers[axis] + extent : numbers[axis]));
        }
        goTo(coordinate);
        return {};
    });
}

void CellFinder::copyCells(Channel channel) {
    if (!m_view.subject().hasCells() || (channel != Baseline && !m_view.subject().second))
        return;
    ScanRequest request =
        m_view.request(m_view.slice().boxOf(m_view.viewport().region().value_or(m_view.viewport().visible())));
    request.pooling = m_view.slice().poolingOf({});
    const QString count = groupedNumber(request.box.count());
    if (request.box.count() > mostCopied)
        return emit m_session.said(tr("%1 cells are too many to copy: zoom in, or Shift+drag a region of up to %2")
                                       .arg(count, groupedNumber(mostCopied)));
    m_copyJob.start(
        tr("Copying"),
        [request, channel](const Control&) { return QString::fromStdString(cellsText(request, channel)); },
        [this, count](const QString& text) {
            QGuiApplication::clipboard()->setText(text);
            emit m_session.said(tr("Copied %1 cells").arg(count));
        });
}

} // namespace ts::gui
