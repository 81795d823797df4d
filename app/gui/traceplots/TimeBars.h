#pragma once

#include "app/gui/plots/Plot.h"
#include "core/sources/Source.h"
#include "core/traces/Study.h"

namespace ts::gui {

inline Pen rolePen(Role role) {
    return role == Role::Baseline ? &Ink::baseline : &Ink::target;
}

/// The time that operators, kernels or modules spend themselves, in one study or two.
struct Shares {
    struct Share {
        std::string name;
        std::array<traces::Nanos, 2> times{};
    };

    Shares() = default;
    Shares(const std::vector<traces::StudyPtr>& studies, traces::TableKind kind);

    traces::TableKind table = traces::TableKind::Ops;
    bool isOnGpu = false;
    std::size_t sides = 0;
    /// The largest time or change first.
    std::vector<Share> all;
};

/// A bar, or two side by side, for as many of the shares as fit.
class TimeBars : public Plot {
    Q_OBJECT
public:
    /// With the name and colour of each side.
    void setShares(Shares shares, const std::vector<std::pair<QString, Pen>>& sides);

    QRect area() const override;
    QString dataText() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void paintOverlay(Canvas& canvas, const Ink& ink) override;
    bool event(QEvent* event) override;

private:
    std::size_t barCount() const;
    QRectF rowOf(std::size_t bar) const;
    QString amountOf(const Shares::Share& share) const;
    void follow();

    Shares m_shares;
    std::vector<std::pair<QString, Pen>> m_sides;
    double m_unit = 1;
    int m_namesWidth = 0;
};

} // namespace ts::gui
