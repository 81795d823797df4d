#include "core/investigation/Workspace.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

/// The options of `compare` that have a place of their own, under "pairing".
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> pairingKeys{
    {{"map_text", "map"}, {"per_rank", "per_rank"}, {"concat_steps", "concat_steps"}}};

std::filesystem::path folderOf(const std::string& path) {
    return std::filesystem::path(absolutePath(path)).parent_path();
}

Json jsonOf(const Source& source, const std::filesystem::path& folder) {
    return Json::object({{"path", std::filesystem::path(absolutePath(source.path)).lexically_relative(folder).string()},
                         {"kind", keyOf(source.kind)},
                         {"role", source.role ? Json(keyOf(*source.role)) : Json()},
                         {"step", source.step},
                         {"dtype", source.raw.dtypeText()},
                         {"shape", source.raw.shapeText()}});
}

Source sourceIn(const Json& json, const std::filesystem::path& folder) {
    return {absolutePath(folder / json["path"].spelling()),
            parseRawOptions(json["dtype"].spelling(), json["shape"].spelling()),
            json["kind"].asChoice(allSourceKinds.back()).value_or(SourceKind::Dump),
            json["role"].asChoice(Role::Target), json["step"].asInteger()};
}

/// Takes a page's options out of its view, with those that have another place or spelling in the file.
Json takeOptions(std::string_view page, Json& view, const Json& workspace) {
    Json options = view.take("options");
    const auto supply = [&options](std::string_view key, const Json& value) {
        if (!options.has(key) && !value.isNull())
            options.set(key, value);
    };
    if (page == "compare") {
        for (const auto& [key, storedAs] : pairingKeys)
            supply(key, workspace["pairing"][storedAs]);
    } else if (page == "curves") {
        if (const std::optional<double> percent = options["smoothing"].asNumber(); percent > 0)
            supply("smooth", std::min(*percent / 100, 0.999));
    } else if (page == "trace") { // the view has the texts of the page's choosers, such as "Step 2"
        const auto number = [&](std::string_view key) {
            return parseNumber<Index>(split(view.take(key).spelling(), " ").back());
        };
        if (const std::optional<Index> rank = number("rank"); rank != 0) // the lowest is shown unasked
            supply("rank", rank);
        supply("step", number("step"));
        if (const Json phase = view.take("phase"); !phase.spelling().empty())
            supply("phase", phase);
    }
    return options;
}

Json readDocument(const std::string& path) {
    const BytesPtr file = openInputFile(path);
    if (file->size() > 64 << 20)
        throw Error({.file = path, .cause = "it is too large to be a workspace"});
    Json json = Json::parse(decodedText(file->readAll()), path);
    const Index version = json["tensorscope_workspace"].asInteger().value_or(0);
    if (version > workspaceVersion)
        throw Error({.file = path,
                     .cause = "it is a workspace of version " + std::to_string(version) +
                              ", and this Tensorscope knows version " + std::to_string(workspaceVersion),
                     .remedy = "open it with a newer Tensorscope"});
    if (version < 1 || json["sources"].type() != Json::Type::List || json["notes"].type() != Json::Type::List)
        throw Error({.file = path, .cause = "it is no workspace: it lacks its version, sources or notes"});
    return json;
}

} // namespace

std::string workspaceText(Investigation investigation, const std::string& path) {
    Json sources = Json::list();
    for (const Source& source : investigation.sources)
        sources.append(jsonOf(source, folderOf(path)));
    Json notes = Json::list();
    for (const Note& note : investigation.notes)
        notes.append(Json::object({{"page", note.place.page},
                                   {"subject", note.subject},
                                   {"text", note.text},
                                   {"reviewed", note.isReviewed},
                                   {"view", note.place.view}}));
    Requests& requests = investigation.requests;
    Json pairing = Json::object({{"dims", requests.compare.dimsText()}});
    for (const Analysis& analysis : analysesOf(requests)) {
        Json options;
        saveOptions(analysis.options, options);
        if (analysis.page == "compare") {
            options.take("dims");
            for (const auto& [key, storedAs] : pairingKeys)
                pairing.set(storedAs, options.take(key));
        } else if (analysis.page == "curves") {
            options.set("smoothing", std::lround(100 * requests.log.output.smoothing.value_or(0)));
        }
        Json view = investigation.views[analysis.page];
        view.set("options", std::move(options));
        investigation.views.set(analysis.page, std::move(view));
    }
    const ReportLayout& layout = investigation.report;
    Json added = Json::list();
    for (const ReportLayout::AddedView& view : layout.views)
        added.append(Json::object({{"page", view.place.page}, {"caption", view.caption}, {"view", view.place.view}}));
    JsonWriter json;
    json.indent();
    json.write(Json::object(
        {{"tensorscope_workspace", workspaceVersion},
         {"sources", sources},
         {"pairing", pairing},
         {"notes", notes},
         {"page", investigation.page},
         {"views", investigation.views},
         {"report", Json::object({{"views", added},
                                  {"order", Json::list({layout.order.begin(), layout.order.end()})},
                                  {"dropped", Json::list({layout.dropped.begin(), layout.dropped.end()})}})}}));
    return json.finish();
}

Investigation readWorkspace(const std::string& path, std::vector<Problem>& warnings) try {
    const Json json = readDocument(path);
    Investigation investigation{.requests = {}, .page = json["page"].spelling()};
    for (const Json& source : json["sources"].items())
        investigation.sources.push_back(sourceIn(source, folderOf(path)));
    for (const Json& note : json["notes"].items())
        investigation.notes.push_back({{note["page"].spelling(), note["view"]},
                                       note["subject"].spelling(),
                                       note["text"].spelling(),
                                       note["reviewed"].isTrue()});
    for (const Json& view : json["report"]["views"].items())
        investigation.report.views.push_back({{view["page"].spelling(), view["view"]}, view["caption"].spelling()});
    for (const Json& title : json["report"]["order"].items())
        investigation.report.order.push_back(title.spelling());
    for (const Json& title : json["report"]["dropped"].items())
        investigation.report.dropped.push_back(title.spelling());
    investigation.requests.compare.setDimsText(json["pairing"]["dims"].spelling());
    const auto check = [&investigation] { investigation.requests.check(); };
    for (const Analysis& analysis : analysesOf(investigation.requests)) {
        Json view = json["views"][analysis.page];
        for (const Problem& problem : loadOptions(analysis.options, takeOptions(analysis.page, view, json), check))
            warnings.push_back({path, "the option '" + problem.place + "' of " + std::string(analysis.command),
                                problem.cause + ", so it is left out"});
        investigation.views.set(analysis.page, std::move(view));
    }
    if (const Json& view = json["views"]["watch"]; !view.isNull()) // the one page that has no options
        investigation.views.set("watch", view);
    return investigation;
} catch (const Error& error) {
    throw Error(problemOf(error, path));
}

} // namespace ts
