// The JSON of Polygraphy's --save-outputs and --save-inputs, in which each array is the base64 of a file.
#include "core/base/Text.h"
#include "core/dumps/Base64Bytes.h"
#include "core/dumps/Formats.h"
#include "core/dumps/pickle/Budget.h"
#include "core/text/Pattern.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t longestOutline = 64 << 20;

/// Where `wanted` next stands from `from` on, or the end of the file.
std::uint64_t findInFile(ByteReader& file, std::uint64_t from, char wanted, const Control& control) {
    for (std::uint64_t reach = 64; from < file.size(); reach = std::min<std::uint64_t>(4 * reach, 1 << 18)) {
        control.check();
        const std::string_view text = file.at(from, std::min(reach, file.size() - from));
        if (const std::size_t at = text.find(wanted); at != std::string_view::npos)
            return from + at;
        from += text.size();
    }
    return file.size();
}

/// The document with [offset, length] in the place of each array's text, which stays in the file.
Json outlineOf(ByteReader& file, const Control& control) {
    std::string outline;
    const auto endsWithKey = [&outline] {
        std::string_view rest = trimmed(outline);
        rest = rest.ends_with(':') ? trimmed(rest.substr(0, rest.size() - 1)) : "";
        return rest.ends_with("\"array\"") || rest.ends_with("\"tensor\"");
    };
    const std::size_t signature = signatureLength(file.at(0, TextDecoder::longestSignature));
    if (signature != 0 && signature != 3)
        throw Error(
            {.file = file.path(), .cause = "this JSON of Polygraphy is not UTF-8", .remedy = "save it as UTF-8"});
    for (std::uint64_t at = signature; at < file.size();) {
        const std::uint64_t quote = findInFile(file, at, '"', control);
        if (outline.size() + quote - at > longestOutline)
            throw Error({.file = file.path(), .cause = "it has over 64 MiB of JSON around its arrays"});
        outline += file.at(at, quote - at);
        at = quote + 1;
        if (quote < file.size() && !endsWithKey()) {
            outline += '"';
        } else if (quote < file.size()) {
            const std::uint64_t end = findInFile(file, at, '"', control);
            if (end == file.size())
                throwDamaged(file.path(), "byte " + std::to_string(quote), "an array's text does not end");
            outline += "[" + std::to_string(at) + "," + std::to_string(end - at) + "]";
            at = end + 1;
        }
    }
    try {
        return Json::parseForeign(std::move(outline), file.path());
    } catch (const Error&) {
        throwDamaged(file.path(), {}, "the JSON around its arrays is not whole");
    }
}

class PolygraphyReader {
public:
    PolygraphyReader(ByteReader& file, const ReadOptions& options) : m_file(file), m_options(options) {}

    FileIndex read() {
        const Json root = outlineOf(m_file, m_options.control);
        const std::vector<Json>& runners = root["lst"].items();
        if (root.type() == Json::Type::List)
            addIterations("", root);
        else if (runners.empty())
            addValues("", root);
        for (const Json& runner : runners)
            addIterations(runners.size() > 1 ? runner[0].spelling() + "/" : "", runner[1]);
        return std::move(m_index);
    }

private:
    void addIterations(const std::string& prefix, const Json& iterations) {
        for (std::size_t number = 0; const Json& iteration : iterations.items())
            addValues(iterations.items().size() > 1 ? prefix + std::to_string(number++) + "/" : prefix, iteration);
    }

    void addValues(const std::string& prefix, const Json& iteration) {
        const bool isResult = iteration.has("runner_name") || iteration.has("polygraphy_class");
        for (const Json& value : (isResult ? iteration["outputs"] : iteration).items())
            add(prefix + value.key(), value.has("values") ? value["values"] : value);
    }

    void add(const std::string& name, const Json& array) try {
        m_options.budget->keep(3 * sizeof(NamedTensor) + 2 * name.size());
        const Json& range = array[array.has("array") ? "array" : "tensor"];
        if (!range[0].asInteger() || !range[1].asInteger())
            return m_index.skip(m_file.path(), {.name = name}, Unsupported("it is no array or tensor"));
        FileIndex inner =
            readEmbedded(base64Bytes(slice(m_file.bytes(), range[0].integer(), range[1].integer(), {})), m_options);
        if (inner.format == "npz" && inner.tensors.size() == 1) // as old versions write it
            inner.tensors.front().named = false;
        m_index.addUnder(name, FileIndex::placeOf(name), std::move(inner));
    } catch (const Error& error) {
        throw Error(problemOf(error, m_file.path(), FileIndex::placeOf(name)));
    }

    ByteReader& m_file;
    const ReadOptions& m_options;
    FileIndex m_index;
};

} // namespace

bool isPolygraphy(ByteReader& file, const ReadOptions&) {
    // Its class comes last, so the first array tells: these are how an npy, a zip and a pickle start in base64.
    static const Pattern start(R"re(^\s*[\[{](?s:.*)"(array|tensor)"\s*:\s*"(k05VTVBZ|UEsDB|gAKKC))re", {});
    return start.matches(decodedText(file.at(0, std::min<std::uint64_t>(file.size(), 2048))));
}

FileIndex readPolygraphy(ByteReader& file, const ReadOptions& options) {
    return PolygraphyReader(file, options).read();
}

} // namespace ts
