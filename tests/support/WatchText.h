#pragma once

// The lines that tensorscope.watch writes.
#include "core/json/JsonWriter.h"

#include <QByteArray>

namespace ts::test::watch_text {

inline std::string lineOf(const Json& object) {
    JsonWriter json;
    json.write(object);
    return json.finish();
}

inline std::string header(int rank = 0, int every = 1) {
    return lineOf(Json::object({{"type", "watch"}, {"version", 1}, {"rank", rank}, {"every", every}}));
}

/// Its kind and module follow from its name.
inline std::string tensor(const std::string& name, const char* dtype = "f16") {
    const char* kind = name.ends_with(".weight.grad") ? "parameter_gradient"
                       : name.ends_with(".grad")      ? "gradient"
                                                      : "output";
    const std::string module = name.substr(0, std::min(name.rfind(".weight"), name.rfind(".grad")));
    return lineOf(
        Json::object({{"type", "tensor"}, {"name", name}, {"module", module}, {"kind", kind}, {"dtype", dtype}}));
}

/// Without values, it is a step that was not watched.
inline std::string step(int number, const std::vector<double>& values, std::optional<double> scale = {},
                        bool isSkipped = false) {
    Json line = Json::object({{"type", "step"}, {"step", number}, {"scale", scale}, {"skipped", isSkipped}});
    const std::vector<float> floats(values.begin(), values.end());
    if (!floats.empty())
        line.set(
            "max_abs",
            QByteArray(reinterpret_cast<const char*>(floats.data()), std::ssize(floats) * 4).toBase64().toStdString());
    return lineOf(line);
}

inline std::string steps(int first, int end, const std::function<std::vector<double>(int step)>& valuesOf,
                         std::optional<double> scale = {}) {
    std::string text;
    for (int number = first; number < end; ++number)
        text += step(number, valuesOf(number), scale);
    return text;
}

inline std::string finding(int number, const std::string& name, const char* pass = "forward",
                           const std::optional<std::string>& dump = {}) {
    return lineOf(Json::object({{"type", "first_nonfinite"},
                                {"step", number},
                                {"name", name},
                                {"pass", pass},
                                {"op", "aten.exp.default"},
                                {"dump", dump},
                                {"text", name + " overflows."}}));
}

inline std::string ending() {
    return lineOf(Json::object({{"type", "end"}}));
}

/// The first steps of a run in which `up` grows by a tenth a step, and overflows in step 70.
inline std::string climb(int first, int end) {
    const std::string start =
        header() + tensor("stem") + tensor("up") + tensor("head") + tensor("up.grad") + tensor("up.weight.grad", "f32");
    std::string text = first == 0 ? start : "";
    for (int number = first; number < end; ++number) {
        const double up = 85 * std::pow(1.1, number);
        const double broken = number < 70 ? 1 : std::nan("");
        const double gradient = number == 10 ? std::numeric_limits<double>::infinity() : 64 * broken;
        text += step(number,
                     {2, number < 70 ? up : std::numeric_limits<double>::infinity(), 3 * broken, gradient, gradient},
                     number <= 10 ? 512 : 256, number == 10 || number >= 70);
        text += number == 70 ? finding(70, "up", "forward", "kept") : "";
    }
    return text;
}

} // namespace ts::test::watch_text
