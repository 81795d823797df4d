#include "app/gui/compare/KnownGood.h"

#include "app/gui/plots/Ink.h"

#include <filesystem>

namespace ts::gui {

KnownGood::KnownGood(Session& session) : m_session(session) {
    setObjectName("knownGood");
    setAccessibleName(tr("Known-good run"));
    setToolTip(tr("A sound run of the target's precision. Its error is drawn across the bars, and an error that is "
                  "like it counts as rounding."));
    setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(this, &QComboBox::activated, this, [this](int index) {
        m_session.edit([path = m_paths[index]](Requests& requests) { requests.compare.knownGood = path; });
    });
    connect(&session.sources(), &Sources::listChanged, this, &KnownGood::offer);
    connect(&session, &Session::requestsChanged, this, &KnownGood::offer);
    offer();
}

void KnownGood::offer() {
    const Sources& sources = m_session.sources();
    std::optional<std::string> chosen = m_session.requests().compare.knownGood;
    chosen = chosen ? std::optional(absolutePath(*chosen)) : std::nullopt;
    clear();
    m_paths = {std::nullopt};
    addItem(tr("No known-good run"));
    const auto add = [this](const std::string& path, const std::string& name) {
        m_paths.emplace_back(path);
        addItem(tr("Known good: %1").arg(shown(name)));
    };
    for (const OpenSource& source : sources.all()) {
        if (source.dump && !source.role)
            add(absolutePath(source.path), sources.shortName(source));
        else if (source.role && absolutePath(source.path) == chosen) // it is now compared itself
            return m_session.edit([](Requests& requests) { requests.compare.knownGood.reset(); });
    }
    if (chosen && std::ranges::count(m_paths, chosen) == 0)
        add(*chosen, std::filesystem::path(*chosen).filename());
    setCurrentIndex(static_cast<int>(std::ranges::find(m_paths, chosen) - m_paths.begin()));
    setHidden(count() == 1);
}

} // namespace ts::gui
