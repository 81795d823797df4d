#include "app/gui/report/PlacePictures.h"

#include "app/gui/report/CurvePictures.h"
#include "app/gui/report/Paper.h"
#include "app/gui/report/TensorPictures.h"
#include "app/gui/report/TracePictures.h"
#include "app/gui/report/WatchPictures.h"
#include "core/base/Text.h"
#include "core/investigation/TensorWork.h"
#include "core/investigation/ViewJson.h"
#include "core/text/Unicode.h"

namespace ts::gui {
namespace {

[[noreturn]] void failForLackOf(const std::string& what) {
    throw Error({.cause = "the inputs of this report, under its options, have no " + what});
}

} // namespace

std::vector<Picture> PlacePictures::of(const Place& place, const Control& control) {
    if (place.page == "curves") {
        const CurveFigures figures(m_results, m_requests.log);
        const DrawingPtr drawing = figures.inView(place.view, control);
        if (drawing->panes.empty())
            failForLackOf("such curves");
        return figures.pictures(drawing, place.view);
    }
    if (place.page == "watch") {
        const OpenSource* run = m_sources.watchNamed(place.view["run"].spelling());
        if (!run)
            failForLackOf("watched run");
        return {watchPicture(run->watched, WatchView::in(place.view, *run->watched), {columnWidth, 620})};
    }
    if (place.page == "trace")
        return ofTrace(place.view, control);
    return {place.page == "rotate"     ? ofRotation(place.view, control)
            : place.page == "accuracy" ? ofAccuracy(place.view)
                                       : ofPair(place.view, control)};
}

Picture PlacePictures::ofPair(const Json& view, const Control& control) {
    std::list<OpenSource> sources = m_sources.all();
    Steps steps;
    bool isAsReported = true;
    for (const Role role : bothRoles) {
        const OpenSource* holder = m_sources.openHolderOf(role);
        if (!holder)
            continue;
        const std::optional<Index> step = view.has("steps") ? view["steps"][steps.size()].asInteger() : holder->step;
        if (step && !std::ranges::binary_search(holder->dump->steps(), *step))
            failForLackOf("step " + std::to_string(*step));
        steps.push_back(step);
        isAsReported = isAsReported && step == holder->step;
        for (OpenSource& source : sources)
            source.step = source.kind == holder->kind && source.role == role ? step : source.step;
    }
    if (!m_compared.contains(steps)) {
        const SourceList atSteps(std::move(sources));
        const Results results =
            isAsReported ? m_results : comparisonOf(m_requests.compare, atSteps, *m_backend, control);
        if (std::optional<CompareViews>& views = m_compared[steps]; !results.roster.rows().empty())
            views.emplace(results, atSteps, m_requests.compare, m_backend);
    }
    const std::optional<CompareViews>& views = m_compared[steps];
    const std::optional<std::size_t> row = views ? rowNamedIn(view, views->roster().rows()) : std::nullopt;
    if (!row)
        failForLackOf("tensor '" + view["pair"].spelling() + "'");
    return views->picture(view["view"].asChoice(View::Logits).value_or(View::Maps), *row, view, control);
}

Picture PlacePictures::ofRotation(const Json& view, const Control& control) const {
    const Channel channel = numberedIn(view["source"], Difference).value_or(Baseline);
    Requests requests = m_requests;
    requests.rotate.tensor.reset();
    const std::vector<RankedTensor> tensors = std::ranges::count(rotatableChannels(m_sources), channel) > 0
                                                  ? tensorsToRotate(m_sources, requests, channel)
                                                  : std::vector<RankedTensor>();
    const std::string& name = view["tensor"].spelling();
    const auto found = std::ranges::find(tensors, name, [](const RankedTensor& each) { return printable(each.name); });
    if (found == tensors.end())
        failForLackOf("tensor '" + name + "' to rotate");
    const auto study = std::make_shared<const RotationStudy>(
        studyRotation(found->name, found->tensor, requests.rotate.forRanking(), *m_backend, control));
    return rotationPicture(study, whoseRotation(channel), channel, columnWidth, m_backend, control);
}

Picture PlacePictures::ofAccuracy(const Json& view) const {
    if (!m_results.accuracy)
        failForLackOf("precision logs or dumps");
    const std::vector<AccuracyRow>& rows = m_results.accuracy->rows();
    const auto found =
        std::ranges::find(rows, view["row"].spelling(), [](const AccuracyRow& row) { return printable(row.label()); });
    return magnitudePicture(m_results.accuracy, {columnWidth, 460},
                            found == rows.end() ? std::nullopt : std::optional<std::size_t>(found - rows.begin()));
}

std::vector<Picture> PlacePictures::ofTrace(const Json& view, const Control& control) const {
    // The view has the texts of the page's choosers, such as "Step 2".
    const auto numberIn = [&](const char* key) { return parseNumber<Index>(split(view[key].spelling(), " ").back()); };
    Investigation there;
    there.views.set("trace", view);
    traces::TraceRequest& request = there.requests.trace;
    if (const std::optional<Index> rank = numberIn("rank"); rank != 0) // the lowest is shown unasked
        request.rank = rank;
    request.step = numberIn("step");
    if (!view["phase"].spelling().empty())
        request.phase = view["phase"].spelling();
    const Results counted = breakdownOf(there, m_sources, control);
    if (counted.traced.empty())
        failForLackOf("trace");

    // The zoom is of the chosen side, and the event may be of the other.
    const Index chosen = view["side"].spelling() == "Target" ? 1 : 0;
    const Index shownSide = view["event"].isNull() ? chosen : view["eventSide"].asInteger().value_or(chosen);
    const TraceSide& side = shownSide == 1 ? counted.traced.back() : counted.traced.front();
    std::vector<Picture> pictures;
    if (side.profile->trace)
        pictures.push_back(
            timelinePicture(side, shownSide == chosen ? view : Json::object({{"event", view["event"]}}), control));
    if (view["event"].isNull())
        pictures.push_back(view["bars"].isTrue()
                               ? timeBarsPicture(counted.breakdown, counted.tracedTable, counted.traced)
                               : flamePicture(counted.breakdown, counted.traced, view, control));
    return pictures;
}

} // namespace ts::gui
