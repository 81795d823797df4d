#include "core/base/Text.h"
#include "core/json/JsonCursor.h"
#include "core/traces/Layers.h"

#include <map>

namespace ts::traces {
namespace {

std::optional<std::string> dtypeOf(const std::string& type) {
    static const std::map<std::string_view, std::string_view> known{{"float", "float32"},
                                                                    {"double", "float64"},
                                                                    {"c10::Half", "float16"},
                                                                    {"bool", "bool"},
                                                                    {"signed char", "int8"},
                                                                    {"unsigned char", "uint8"},
                                                                    {"int", "int32"},
                                                                    {"short int", "int16"},
                                                                    {"short", "int16"},
                                                                    {"long int", "int64"},
                                                                    {"long", "int64"},
                                                                    {"__int64", "int64"},
                                                                    {"c10::complex<float>", "complex64"},
                                                                    {"c10::complex<double>", "complex128"}};
    if (const auto found = known.find(type); found != known.end())
        return std::string(found->second);
    return type.starts_with("c10::") ? std::optional(lowerCase(type.substr(5))) : std::nullopt;
}

/// The text of each item of an array that stands in padded text. An inner array is spelt as Python does.
std::vector<std::string> itemsOf(const Token& array) {
    std::vector<std::string> items;
    if (array.type != Token::Type::Compound || !array.raw.starts_with('['))
        return items;
    JsonCursor cursor(array.raw);
    cursor.items([&] {
        const Token item = cursor.value();
        items.push_back(item.type == Token::Type::Compound ? "[" + join(itemsOf(item), ", ") + "]" : item.text());
    });
    return items;
}

} // namespace

std::string callText(const Trace& trace, SliceId op) {
    std::vector<std::string> arguments;
    std::vector<std::string> dims;
    std::vector<std::string> values;
    forEachMember(trace.details[trace.slices[op].details], [&](std::string_view key, const Token& value) {
        if (key == "Input type")
            arguments = itemsOf(value);
        else if (key == "Input Dims" || key == "Input dims")
            dims = itemsOf(value);
        else if (key == "Concrete Inputs")
            values = itemsOf(value);
    });
    dims.resize(arguments.size(), "[]");
    values.resize(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::optional<std::string> dtype = dtypeOf(arguments[i]);
        arguments[i] = dtype                   ? *dtype + dims[i]
                       : !values[i].empty()    ? values[i]
                       : !arguments[i].empty() ? arguments[i]
                                               : "None";
    }
    std::string name;
    for (const std::string_view part : split(trace.nameOf(op), "aten::"))
        name += part;
    return name + "(" + join(arguments, ", ") + ")";
}

} // namespace ts::traces
