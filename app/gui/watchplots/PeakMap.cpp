#include "app/gui/watchplots/PeakMap.h"

#include "core/base/Text.h"

#include <QKeyEvent>

#include <map>

namespace ts::gui {
namespace {

constexpr std::size_t mostNamedRows = 20;

/// "layers.7" for "model.layers.7.mlp.up_proj": the first number in a name, and the word before it, or with `isWhole`
/// all before it. Outside the layers, the last word.
std::string_view layerOf(const watch::Watched& tensor, bool isWhole) {
    const std::vector<std::string_view> parts = split(tensor.module.empty() ? tensor.name : tensor.module, ".");
    for (std::size_t at = 0; at < parts.size(); ++at)
        if (parseNumber<unsigned>(parts[at]))
            return {parts[at == 0 || isWhole ? 0 : at - 1].begin(), parts[at].end()};
    return tensor.module.empty() ? std::string_view(tensor.name) : parts.back();
}

/// Whether a short label stands for two layers, as in an encoder and a decoder.
bool needsWholeLabels(const watch::Record& record) {
    std::map<std::string_view, std::string_view> wholes;
    return std::ranges::any_of(record.tensors, [&](const watch::Watched& tensor) {
        const std::string_view whole = layerOf(tensor, true);
        return wholes.emplace(layerOf(tensor, false), whole).first->second != whole;
    });
}

/// The median of its first few values; 0 if it has none.
double startOf(const watch::Record& record, std::size_t tensor) {
    std::vector<double> values;
    for (auto span = record.spans.begin(); span != record.spans.end() && values.size() < 5; ++span)
        if (const double value = span->peakOf(tensor).finite; value > 0)
            values.push_back(value);
    std::ranges::sort(values);
    return values.empty() ? 0 : values[(values.size() - 1) / 2];
}

} // namespace

void PeakMap::setContent(watch::RecordPtr shownRecord, const WatchView& wanted) {
    const bool isSame = shownRecord.get() == &record() && wanted.group == m_view.group &&
                        wanted.showsChange == m_view.showsChange && wanted.filter == m_view.filter;
    m_view = wanted;
    setRecord(std::move(shownRecord));
    if (isSame)
        return;
    m_rows = m_view.rowsIn(record());
    m_origin = record().offender();
    m_raster = {};
    y() = {.range = {0, std::max<double>(static_cast<double>(m_rows.size()), 1)},
           .label = tr("in execution order"),
           .scale = Axis::Scale::Cells,
           .inverted = true};
    setNote(!m_rows.empty()          ? QString()
            : record().isBlank()     ? tr("The steps appear here as the run takes them")
            : !m_view.filter.empty() ? tr("None of these passes the filter")
                                     : tr("None of these was recorded"));
    findBands();
    chooseColours();
    describe();
}

void PeakMap::findBands() {
    m_bands.clear();
    const bool isWhole = needsWholeLabels(record());
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        const watch::Watched& tensor = record().tensors[m_rows[row]];
        const QString label = shown(m_rows.size() <= mostNamedRows ? tensor.name : layerOf(tensor, isWhole));
        if (m_bands.empty() || m_bands.back().label != label)
            m_bands.push_back({label, row, 0});
        ++m_bands.back().count;
    }
    std::ranges::stable_sort(m_bands, std::greater(), [](const Band& band) { return band.count > 1; });
}

int PeakMap::labelWidth() const {
    const QFontMetrics small(smallFont());
    int widest = small.horizontalAdvance('0') * 10;
    for (const Band& band : m_bands)
        if (band.count > 1 || m_bands.front().count == 1)
            widest = std::max(widest, small.horizontalAdvance(band.label));
    return widest;
}

void PeakMap::chooseColours() {
    m_units.clear();
    std::vector<double> starts;
    double largest = 0;
    double change = 10;
    const watch::Watched* narrowest = nullptr;
    for (const std::size_t tensor : m_rows) {
        const watch::Watched& own = record().tensors[tensor];
        const double start = startOf(record(), tensor);
        m_units.push_back(m_view.showsChange && start > 0 ? start : 1);
        if (!own.limit || own.isMask() || start == 0)
            continue;
        starts.push_back(start);
        change = std::clamp(own.largest / start, change, 1e8);
        largest = std::max(largest, own.largest);
        narrowest = !narrowest || own.limit < narrowest->limit ? &own : narrowest;
    }
    const bool isScaled = m_view.group != WatchedGroup::Outputs && record().hasLossScale();
    const QString measure = isScaled ? tr("max |x| without the loss scale") : tr("max |x|");
    if (m_view.showsChange) {
        m_colours = {.ramp = Ramp::Diverging,
                     .range = {1 / change, change},
                     .log = true,
                     .marksZero = false,
                     .clipsLow = true,
                     .clipsHigh = change == 1e8};
        m_caption = tr("%1, over that of the tensor's first steps (log)").arg(measure);
        return;
    }
    std::ranges::sort(starts);
    // A run that explodes must leave some colours for the steps before, and a tiny tensor must not take them all.
    const double usual = starts.empty() ? 1 : starts[starts.size() / 2];
    const bool endsAtLimit = narrowest && !isScaled && *narrowest->limit < usual * 1e7;
    const double high = endsAtLimit ? *narrowest->limit : std::clamp(largest, usual * 3, usual * 1e6);
    const double low = std::clamp(starts.empty() ? 0.1 : starts[starts.size() / 20] / 2, high / 1e8, high / 10);
    m_colours = {.range = {low, high}, .log = true, .marksZero = false, .clipsLow = true, .clipsHigh = largest > high};
    m_caption = tr("%1 (log)").arg(measure);
    if (narrowest)
        m_caption += (endsAtLimit ? tr("; the bar ends at the limit of %1, %2") : tr("; the limit of %1 is %2"))
                         .arg(shown(narrowest->dtype), shortNumber(*narrowest->limit, narrowest->limit < 1e5 ? 5 : 2));
}

ColourScale PeakMap::colours() const {
    ColourScale scale = m_colours;
    if (scale.ramp == Ramp::Diverging && Ink(palette()).dark)
        scale.ramp = Ramp::DivergingOnDark;
    return scale;
}

void PeakMap::describe() {
    const std::array titles{tr("Outputs"), tr("Gradients of the outputs"), tr("Gradients of the parameters")};
    setTitle(tr("%1, by layer and step").arg(titles[static_cast<std::size_t>(m_view.group)]));
    watch::Peak all;
    bool hasRoutine = false;
    for (const std::size_t tensor : m_rows) {
        bool isRoutine = false;
        all.include(peakIn({0, record().spans.size(), 0, 0}, tensor, isRoutine));
        hasRoutine = hasRoutine || isRoutine;
    }
    std::vector<LegendEntry> legend;
    if (m_origin && std::ranges::count(m_rows, *m_origin) > 0)
        legend.push_back({Mark::Ring, tr("origin")});
    if (std::ranges::any_of(m_rows, [this](std::size_t tensor) { return record().growthOf(tensor) != nullptr; }))
        legend.push_back({Mark::Square, tr("growing"), &Ink::target});
    if (all.hasInf)
        legend.push_back({.mark = Mark::Square, .text = "Inf", .colour = ColourScale::positiveInfColour});
    if (all.hasNan)
        legend.push_back({.mark = Mark::Square, .text = "NaN", .colour = ColourScale::nanColour});
    if (hasRoutine)
        legend.push_back({Mark::LeftOut, tr("not finite in a skipped step")});
    setLegend(std::move(legend));
}

std::vector<Tick> PeakMap::ticksAlong(Qt::Orientation axis) const {
    if (axis == Qt::Horizontal)
        return StepPlot::ticksAlong(axis);
    // Layers come first, and the tensors outside them take the room that is left.
    const double room = (QFontMetrics(smallFont()).height() - 2) * yAxis().range.length() / area().height();
    const int width = labelWidth();
    std::map<double, QString> kept;
    for (const Band& band : m_bands) {
        if (QFontMetrics(smallFont()).horizontalAdvance(band.label) > width)
            continue;
        const double middle = static_cast<double>(band.first) + static_cast<double>(band.count) / 2;
        if (const auto near = kept.upper_bound(middle - room); near == kept.end() || near->first >= middle + room)
            kept.emplace(middle, band.label);
    }
    std::vector<Tick> ticks;
    ticks.reserve(kept.size());
    for (const auto& [middle, label] : kept)
        ticks.push_back({middle, label});
    return ticks;
}

std::optional<QPointF> PeakMap::centreOf(std::size_t tensor, Index step) const {
    const auto row = std::ranges::find(m_rows, tensor);
    const double middle = static_cast<double>(step) + 0.5;
    if (row == m_rows.end() || !view().contains(middle))
        return std::nullopt;
    return toPixel(middle, static_cast<double>(row - m_rows.begin()) + 0.5);
}

std::optional<QPointF> PeakMap::ring() const {
    return m_origin ? centreOf(*m_origin, record().finding->step) : std::nullopt;
}

bool PeakMap::leadsToKept(QPointF pixel) const {
    return ring() && record().finding->dump && QLineF(*ring(), pixel).length() <= 9;
}

std::optional<PeakMap::Shade> PeakMap::shadeAt(QPointF pixel) const {
    const std::optional<Stripe> stripe = stripeAt(pixel);
    if (!stripe)
        return std::nullopt;
    return shadeOf(*stripe, std::min(static_cast<int>(pixel.y()) - area().top(), area().height() - 1), area().height());
}

QString PeakMap::toolTipAt(QPoint pixel) const {
    if (leadsToKept(pixel))
        return tr("The origin: %1\nClick to show the kept tensors").arg(shown(record().finding->place()));
    const std::optional<Shade> shade = shadeAt(pixel);
    if (!shade)
        return {};
    const watch::Watched& tensor = record().tensors[m_rows[shade->row]];
    QString text =
        tr("%1 (%2)\n%3\nmax |x|: %4")
            .arg(shown(tensor.name), shown(tensor.dtype), stepsText(*stripeAt(pixel)), peakText(shade->peak));
    if (m_view.showsChange && shade->value >= 0)
        text += tr("\n%1 times its first steps").arg(shortNumber(shade->value, 3));
    return shade->isRoutineOverflow ? text + tr("\nIt was not finite, and the scaler skipped the step") : text;
}

void PeakMap::clickAt(QPointF pixel) {
    if (leadsToKept(pixel)) {
        emit tensorChosen(*m_origin);
        emit keptWanted();
    } else if (const std::optional<Shade> shade = shadeAt(pixel)) {
        emit tensorChosen(m_rows[shade->row]);
    }
}

void PeakMap::mouseMoveEvent(QMouseEvent* event) {
    StepPlot::mouseMoveEvent(event);
    leadsToKept(event->position()) ? setCursor(Qt::PointingHandCursor) : unsetCursor();
}

void PeakMap::keyPressEvent(QKeyEvent* event) {
    const int key = event->modifiers() & Qt::AltModifier ? 0 : event->key();
    if (key == Qt::Key_Return || key == Qt::Key_Enter)
        return emit keptWanted();
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        const double shift = view().length() / (key == Qt::Key_Left ? -8 : 8);
        return panTo({view().low + shift, view().high + shift});
    }
    if ((key != Qt::Key_Up && key != Qt::Key_Down) || m_rows.empty())
        return StepPlot::keyPressEvent(event);
    const auto current = std::ranges::find(m_rows, m_view.tensor);
    const Index next = current == m_rows.end() ? 0 : current - m_rows.begin() + (key == Qt::Key_Up ? -1 : 1);
    emit tensorChosen(m_rows[std::clamp<Index>(next, 0, std::ssize(m_rows) - 1)]);
}

QString PeakMap::dataText() const {
    QString text = "tensor";
    const std::vector<Stripe> columns = stripes();
    for (const Stripe& stripe : columns)
        text += '\t' + stepsText(stripe);
    for (const std::size_t tensor : m_rows) {
        text += '\n' + shown(record().tensors[tensor].name);
        for (const Stripe& stripe : columns) {
            bool isRoutine = false;
            text += '\t' + peakText(peakIn(stripe, tensor, isRoutine));
        }
    }
    return text + '\n';
}

} // namespace ts::gui
