#include "app/gui/tensorview/ColourControls.h"

#include "app/gui/shell/Controls.h"

#include <QSettings>

namespace ts::gui {

ColourControls::ColourControls(PairView& view)
    : m_view(view), m_scale(comboBox("colourScale", {tr("Linear"), tr("Log10"), tr("Signed log")},
                                     tr("Log10 colours the magnitude (L); signed log keeps the sign"))),
      m_ramp(comboBox("colourMap", {tr("Viridis"), tr("Cividis"), tr("Grey")},
                      tr("The colours of magnitudes; signed values are blue and orange"))),
      m_range(
          comboBox("colourRange", {tr("Robust range"), tr("Full range"), tr("0.1 to 99.9%"), tr("Typed…")},
                   tr("The values that the colours span. The robust range leaves out those far beyond all others."))) {
    setLayout(row({plainLabel(tr("Colour")), m_scale, m_ramp, m_range, m_lock}, {}));
    m_lock->setObjectName("lockRange");
    m_lock->setToolTip(tr("Hold the range across slices, tensors and steps"));
    m_ramp->setCurrentIndex(std::clamp(QSettings().value("colourMap").toInt(), 0, m_ramp->count() - 1));
    m_choice.magnitudeRamp = static_cast<Ramp>(m_ramp->currentIndex());

    connect(m_scale, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_choice.scale = static_cast<ColourChoice::Scale>(index);
        emit changed();
    });
    connect(m_ramp, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_choice.magnitudeRamp = static_cast<Ramp>(index);
        QSettings().setValue("colourMap", index);
        emit changed();
    });
    connect(m_range, &QComboBox::activated, this,
            [this](int index) { chooseRange(static_cast<ColourChoice::Range>(index)); });
    connect(m_lock, &QCheckBox::toggled, this, [this](bool locked) {
        m_choice.locked = locked ? m_view.summary() : nullptr;
        emit changed();
    });
    connect(&view, &PairView::summaryChanged, this, [this] {
        if (m_lock->isChecked() && !m_choice.locked) // it was ticked while the slice was being read
            m_choice.locked = m_view.summary();
    });
}

void ColourControls::toggleLog() {
    m_scale->setCurrentIndex(m_scale->currentIndex() == 0 ? 1 : 0);
}

void ColourControls::setChoice(const ColourChoice& choice) {
    m_choice = choice;
    m_scale->setCurrentIndex(static_cast<int>(choice.scale));
    m_range->setCurrentIndex(static_cast<int>(choice.range));
    emit changed();
}

void ColourControls::chooseRange(ColourChoice::Range range) {
    if (range != ColourChoice::Range::Typed) {
        m_choice.range = range;
        return emit changed();
    }
    m_range->setCurrentIndex(static_cast<int>(m_choice.range)); // until a range is accepted
    QStringList present;
    for (const bool difference : {false, true}) {
        if (m_view.summary() && (!difference || m_view.subject().hasDifference())) {
            const Interval shownRange = m_choice.scaleFor(*m_view.summary(), {.difference = difference}).range;
            present << shortNumber(shownRange.low) + ", " + shortNumber(shownRange.high);
        }
    }
    askForText(this, tr("Colour range"), tr("Low and high for the values; then, if you like, for the difference:"),
               present.join(";  "), [this](const QString& text) { return acceptTypedRange(text); });
}

QString ColourControls::acceptTypedRange(const QString& text) {
    const std::vector<double> numbers = numbersIn(text).value_or(std::vector<double>());
    if (numbers.size() != 2 && numbers.size() != 4)
        return tr("Give two or four numbers, such as -1, 1; -0.01, 0.01");
    const Interval values{numbers[0], numbers[1]};
    Interval differences{numbers[numbers.size() - 2], numbers.back()};
    if (values.low >= values.high || differences.low >= differences.high)
        return tr("Each low must be below its high");
    if (numbers.size() == 2 && m_view.summary())
        differences = m_choice.scaleFor(*m_view.summary(), {.difference = true}).range;
    m_choice.typedValues = values;
    m_choice.typedDifferences = differences;
    m_choice.range = ColourChoice::Range::Typed;
    m_range->setCurrentIndex(static_cast<int>(m_choice.range));
    emit changed();
    return {};
}

} // namespace ts::gui
