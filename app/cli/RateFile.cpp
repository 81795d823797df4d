#include "app/cli/RateFile.h"

#include "core/base/InputFile.h"
#include "core/base/OutputFile.h"
#include "core/json/JsonWriter.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <filesystem>

namespace ts::cli {
namespace {

/// In the order of PassKind.
constexpr std::array workKeys{"diff", "scan", "rotation"};

gpu::Rates ratesOf(const Json& json) {
    gpu::Rates rates{json.member("cpu").text(), json.member("gpu").text(), json.member("wake_seconds").number(),
                     json.member("call_seconds").number(), json.member("upload_bytes_per_second").number()};
    for (std::size_t work = 0; work < workKeys.size(); ++work) {
        const Json& both = json.member("elements_per_second").member(workKeys[work]);
        rates.onCpu[work] = both.member("cpu").number();
        rates.onGpu[work] = both.member("gpu").number();
    }
    return rates;
}

std::optional<gpu::Rates> loadRates(const std::string& path) try {

    return ratesOf(Json::parse(openInputFile(path)->readAll(), path));
} catch (const Error&) {
    return std::nullopt;
} catch (const Json::Misfit&) {
    return std::nullopt;
}

void saveRates(const gpu::Rates& rates, const std::string& path) try {
    JsonWriter json;
    json.write(ratesJson(rates));
    createFolder(std::filesystem::path(path).parent_path());
    writeWholeFile(OutputGuard().claim(path), json.finish());
} catch (const Error&) { // NOLINT(bugprone-empty-catch): see rateFile()
}

} // namespace

std::string rateFilePath(int threads) {
    const char* const cache = std::getenv("XDG_CACHE_HOME");
    const char* const home = std::getenv("HOME");
    const std::string folder = cache && *cache != '\0' ? cache : home ? std::string(home) + "/.cache" : "";
    utsname machine{};
    if (folder.empty() || ::uname(&machine) != 0)
        return {};
    return fmt::format("{}/tensorscope/rates-{}-{}.json", folder, static_cast<const char*>(machine.nodename), threads);
}

gpu::RateStore rateFile(int threads) {
    return {[threads] { return loadRates(rateFilePath(threads)); },
            [threads](const gpu::Rates& rates) { saveRates(rates, rateFilePath(threads)); }};
}

Json ratesJson(const gpu::Rates& rates) {
    Json passes;
    for (std::size_t work = 0; work < workKeys.size(); ++work)
        passes.set(workKeys[work], Json::object({{"cpu", rates.onCpu[work]}, {"gpu", rates.onGpu[work]}}));
    return Json::object({{"cpu", rates.cpu},
                         {"gpu", rates.gpu},
                         {"wake_seconds", rates.wakeSeconds},
                         {"call_seconds", rates.callSeconds},
                         {"upload_bytes_per_second", rates.uploadBytesPerSecond},
                         {"elements_per_second", passes}});
}

std::string ratesText(const gpu::Rates& rates) {
    std::string text = fmt::format("  {:<28}{:>10}{:>10}\n", "million elements a second", "CPU", "GPU");
    for (std::size_t work = 0; work < workKeys.size(); ++work)
        text += fmt::format("  {:<28}{:>10.0f}{:>10.0f}\n", workKeys[work], rates.onCpu[work] / 1e6,
                            rates.onGpu[work] / 1e6);
    return text +
           fmt::format(
               "  The GPU takes {:.2f} s to start and {:.2f} ms for each call, and uploads run at {:.1f} GB/s.\n",
               rates.wakeSeconds, rates.callSeconds * 1e3, rates.uploadBytesPerSecond / 1e9);
}

} // namespace ts::cli
