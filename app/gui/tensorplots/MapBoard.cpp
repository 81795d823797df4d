#include "app/gui/tensorplots/MapBoard.h"

namespace ts::gui {

SliceProfiles SliceProfiles::of(const Subject& subject, const Slice& slice, const Control& control) {
    constexpr Index mostRuns = 1 << 15;
    const std::vector<AxisCut> cuts{{slice.rowAxis, divideUp(slice.whole().rows, mostRuns)},
                                    {slice.columnAxis, divideUp(slice.whole().columns, mostRuns)}};
    return {cuts, sumsAlong({.baseline = subject.first,
                             .target = subject.second,
                             .box = slice.boxOf(slice.whole()),
                             .omission = subject.omission},
                            cuts, control)};
}

int digitsFor(const QStringList& labels, const QFont& font, int most) {
    const QFontMetrics small(smallerFont(font));
    int widest = 0;
    for (qsizetype at = 0; at < labels.size(); at += 1 + labels.size() / 500)
        widest = std::max(widest, small.horizontalAdvance(labels[at]));
    return std::min(static_cast<int>(divideUp(widest, small.horizontalAdvance('0'))), most);
}

MapBoard::MapBoard(PairView& view) : m_view(view) {
    setProperty("isFigure", true);
    setMinimumSize(QSize(22, 12) * fontMetrics().height());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    for (const Channel channel : allChannels) {
        m_maps[channel] = new Heatmap(view.viewport(), this);
        m_maps[channel]->setObjectName(channel == Baseline ? "baselineMap"
                                       : channel == Target ? "targetMap"
                                                           : "differenceMap");
        m_columnProfiles[channel] = new SeriesPlot(Qt::Horizontal, this);
    }
    m_columnProfiles[Difference]->setObjectName("columnErrors");
    m_rowProfile->setObjectName("rowProfile");
    m_rowProfile->setBare(Qt::Vertical);
    m_valueBar->setObjectName("valueBar");
    m_differenceBar->setObjectName("differenceBar");
    for (SeriesPlot* profile : findChildren<SeriesPlot*>()) {
        profile->setFocusPolicy(Qt::NoFocus);
        connect(profile, &RowPlot::panned, this, [this, profile](const Interval& cells) {
            Viewport& viewport = m_view.viewport();
            profile == m_rowProfile ? viewport.setView(viewport.across(), cells)
                                    : viewport.setView(cells, viewport.down());
        });
    }
    connect(&view.viewport(), &Viewport::viewChanged, this, &MapBoard::followView);
}

void MapBoard::followView() {
    for (SeriesPlot* profile : {m_columnProfiles[0], m_columnProfiles[1], m_columnProfiles[2], m_rowProfile}) {
        const QSignalBlocker quiet(profile);
        profile->panTo(profile == m_rowProfile ? m_view.viewport().down() : m_view.viewport().across());
    }
}

void MapBoard::toggleEnlarged(Channel channel) {
    m_enlarged = m_enlarged ? std::nullopt : std::optional(channel);
    arrange();
}

std::vector<Channel> MapBoard::shownChannels() const {
    const Subject& subject = m_view.subject();
    if (m_enlarged)
        return {*m_enlarged};
    if (subject.hasDifference())
        return {Baseline, Target, Difference};
    return subject.second || (subject.first && !subject.note.isEmpty()) ? std::vector{Baseline, Target}
                                                                        : std::vector{Baseline};
}

void MapBoard::prepare() {
    const Subject& subject = m_view.subject();
    const Slice& slice = m_view.slice();
    if (!subject.second && m_enlarged != Baseline)
        m_enlarged.reset();
    const QStringList rows = subject.hasCells() ? subject.labelsAlong(slice, slice.rowAxis) : QStringList();
    const QStringList columns = subject.hasCells() ? subject.labelsAlong(slice, slice.columnAxis) : QStringList();
    const int digits =
        std::max({tickDigitsOf(slice), digitsFor(rows, font(), 12), SliceProfiles::suit(subject, slice) ? 5 : 0});
    for (const Channel channel : allChannels) {
        Heatmap& own = *m_maps[channel];
        own.setLinksColumns(!subject.transform);
        own.setNames(Qt::Vertical, rows);
        own.setTickDigits(digits);
        own.setAxisLabels(" ", " "); // those to come take room from the area
        SeriesPlot& profile = *m_columnProfiles[channel];
        for (Plot* plot : std::array<Plot*, 2>{&own, &profile})
            plot->setNames(Qt::Horizontal, columns);
        profile.setTickDigits(5);
        profile.setAxisLabels(axisTitle(slice.columnAxis, columns), channel == Difference ? tr("error") : tr("RMS"));
    }
    m_rowProfile->setNames(Qt::Vertical, rows);
    m_rowProfile->setTitle(rows.isEmpty() ? tr("Rows") : tr("Tokens"));
    m_rowProfile->setAxisLabels(subject.second ? tr("error") : tr("RMS"), {});
    for (SeriesPlot* profile : findChildren<SeriesPlot*>()) {
        const QSignalBlocker quiet(profile);
        profile->setSeries({}, {}, 0);
    }
    arrange();
}

void MapBoard::arrange() {
    const Subject& subject = m_view.subject();
    const std::vector<Channel> channels = shownChannels();
    const int line = fontMetrics().height();
    const bool hasPlane = subject.hasCells() && subject.first->count() > 1;
    const bool isLine = m_view.slice().isVector();
    const bool hasProfiles = SliceProfiles::suit(subject, m_view.slice());
    m_maps[Baseline]->setBare({});
    const QMargins full = m_maps[Baseline]->ownMargins();
    const int profileRoom = m_columnProfiles[Difference]->ownMargins().left();
    // Only the first map has labels down its side, but the difference's profile needs room for a scale of its own.
    const auto leftOf = [&](Channel channel) {
        return !hasPlane                               ? 8
               : channel == channels.front() || isLine ? full.left()
               : channel == Difference && hasProfiles  ? profileRoom
                                                       : 8;
    };
    constexpr int right = 4;
    const int rowProfileWidth = hasProfiles ? line * 9 / 2 : 6;
    int room = width() - rowProfileWidth;
    for (const Channel channel : channels)
        room -= leftOf(channel) + right;
    const int areaWidth = std::max(room / static_cast<int>(channels.size()), 1);
    const int barHeight = hasPlane && !isLine ? m_valueBar->sizeHint().height() : 0;
    const int profileHeight = hasProfiles ? full.bottom() + std::clamp(height() / 11, line * 2, line * 5) : 0;
    const int mapHeight = height() - barHeight - profileHeight;
    const int bottom = hasProfiles || !hasPlane ? 5 : full.bottom();

    QRect values;
    int left = 0;
    for (const Channel channel : allChannels) {
        const bool isShown = std::ranges::count(channels, channel) > 0;
        Heatmap& own = *m_maps[channel];
        SeriesPlot& profile = *m_columnProfiles[channel];
        own.setVisible(isShown);
        profile.setVisible(isShown && hasProfiles && (channel == Baseline || subject.second));
        if (!isShown)
            continue;
        const int wide = leftOf(channel) + areaWidth + right;
        own.setBare((hasProfiles ? Qt::Horizontal : Qt::Orientations()) |
                    (leftOf(channel) < full.left() || (channel != channels.front() && !isLine) ? Qt::Vertical
                                                                                               : Qt::Orientations()));
        own.setMargins(QMargins(leftOf(channel), full.top(), right, bottom));
        own.setGeometry(left, 0, wide, mapHeight);
        profile.setBare(leftOf(channel) < profileRoom ? Qt::Vertical : Qt::Orientations());
        profile.setMargins(QMargins(leftOf(channel), 3, right, full.bottom()));
        profile.setGeometry(left, mapHeight, wide, profileHeight);
        const QRect bar(left, height() - barHeight, wide + 6, barHeight);
        if (channel == Difference)
            m_differenceBar->setGeometry(bar.adjusted(0, 0, rowProfileWidth - 10, 0));
        else if (channel == Baseline || subject.second)
            values |= bar;
        left += wide;
    }
    m_valueBar->setGeometry(values.adjusted(0, 0, subject.hasDifference() && !m_enlarged ? -6 : 0, 0));
    m_valueBar->setVisible(barHeight > 0 && !values.isEmpty());
    m_differenceBar->setVisible(barHeight > 0 && channels.back() == Difference);
    m_rowProfile->setVisible(hasProfiles);
    m_rowProfile->setMargins(QMargins(4, full.top(), 8, full.bottom()));
    m_rowProfile->setGeometry(left, 0, width() - left, mapHeight - bottom + full.bottom());
}

void MapBoard::showNotes(const QString& note) {
    const Subject& subject = m_view.subject();
    for (const Channel channel : allChannels) {
        m_maps[channel]->setContent({.channel = channel});
        m_maps[channel]->setTitle(subject.first && (channel == Baseline || subject.second) ? m_view.nameOf(channel)
                                                                                           : QString(),
                                  m_view.penOf(channel));
        m_maps[channel]->setNote(channel == Target && !subject.second ? subject.note : note);
        m_maps[channel]->setStale(false);
    }
    m_valueBar->setScale({}, {}, 0);
    m_differenceBar->setScale({}, {}, 0);
}

void MapBoard::showCells(const MapLook& look, const MapLayerPtr& detail, bool flickers) {
    for (const Channel place : allChannels)
        look.dress(*m_maps[place], place, place == Target && flickers && m_view.subject().second ? Baseline : place,
                   detail);
    look.dress(*m_valueBar, false, leadingMap().area().left());
    look.dress(*m_differenceBar, true, m_maps[Difference]->area().left());
}

void MapBoard::showProfiles(const SliceProfiles& profiles) {
    const Channel last = m_view.subject().second ? Difference : Baseline;
    const auto seriesOf = [&](std::size_t cut, Channel channel) {
        Series series{channel == Difference ? tr("relative error") : tr("RMS"),
                      channel == Difference ? &Ink::faint : m_view.penOf(channel)};
        for (Squares sums : profiles.sums[cut]) {
            sums.broken = channel == last ? sums.broken : 0; // the other side may be the broken one
            series.append(sums.figure(channel));
        }
        return series;
    };
    Interval sides;
    for (const Channel side : {Baseline, Target})
        for (const Series rms = seriesOf(1, side); const Interval& run : rms.runs)
            sides.include(std::isfinite(run.high) ? run : Interval());
    const CellRect whole = m_view.slice().whole();
    for (const Channel channel : allChannels) {
        const QSignalBlocker quiet(m_columnProfiles[channel]);
        m_columnProfiles[channel]->setSeries(
            {seriesOf(1, channel)}, {true, false, channel == Difference, channel == Difference ? Interval() : sides},
            whole.columns, profiles.cuts[1].length);
    }
    const QSignalBlocker quiet(m_rowProfile);
    m_rowProfile->setSeries({seriesOf(0, last)}, {true, false, last == Difference}, whole.rows,
                            profiles.cuts[0].length);
    followView();
}

} // namespace ts::gui
