#include "core/logs/Figures.h"

#include "core/base/Text.h"
#include "core/logs/Labels.h"
#include "core/text/Unicode.h"

#include <set>

namespace ts::logs {

Panel overlayOf(const std::vector<Run>& runs, const std::vector<std::string>& names,
                const std::function<bool(const Run&, const std::string&)>& wants) {
    Panel panel{.title = join(names, ", "), .yLabel = names.size() == 1 ? names.front() : "value"};
    const std::vector<std::string> labels = shortLabelsOf(runs).labels;
    for (std::size_t variant = 0; variant < names.size(); ++variant)
        for (std::size_t run = 0; run < runs.size(); ++run)
            if (const SeriesPtr series = runs[run].find(names[variant]);
                series && (!wants || wants(runs[run], series->name)))
                panel.curves.push_back({.series = series,
                                        .run = run,
                                        .label = names.size() == 1 ? labels[run] : labels[run] + ": " + series->name,
                                        .variant = variant});
    return panel;
}

std::vector<Figure> figuresOf(const std::vector<Run>& runs, const FigureOptions& options) {
    std::vector<Figure> figures = openPifPafFigures(runs, options);
    std::set<std::string> drawn;
    for (const Run& run : runs)
        for (const SeriesPtr& series : run.series)
            if (!run.isOpenPifPaf() && drawn.insert(series->name).second)
                figures.push_back({series->name, {overlayOf(runs, {series->name})}});

    std::set<std::string> taken;
    for (Figure& figure : figures) {
        const std::string valid = validUtf8(figure.name);
        std::string safe;
        for (const char c : firstCharacters(valid, 200))
            if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80) // one _ for a whole character
                safe += isLetter(c) || isDigit(c) || c == '.' || c == '-' ? c : '_';
        figure.name = safe;
        for (int number = 2; !taken.insert(figure.name).second; ++number)
            figure.name = safe + "-" + std::to_string(number);
    }
    return figures;
}

} // namespace ts::logs
