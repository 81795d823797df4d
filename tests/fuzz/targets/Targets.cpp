#include "tests/fuzz/targets/Targets.h"

#include "core/base/Error.h"

namespace ts::fuzz {

const std::map<std::string_view, Target>& targets() {
    static const std::map<std::string_view, Target> all{{"pickle", readPickle},
                                                        {"zip", readZip},
                                                        {"npy", readNpy},
                                                        {"safetensors", readSafetensors},
                                                        {"gguf", readGguf},
                                                        {"logs", readTrainingLog},
                                                        {"events", readEvents},
                                                        {"precision", readPrecisionLog},
                                                        {"traces", readTrace},
                                                        {"watch", readWatch},
                                                        {"watch-page", showWatch},
                                                        {"dims", readDims},
                                                        {"rules", readRules},
                                                        {"workspace", showWorkspace},
                                                        {"result", readResult},
                                                        {"result-page", showResult},
                                                        {"nsight", readNsight},
                                                        {"xplane", readXPlane},
                                                        {"rocprof", readRocprof},
                                                        {"visualdl", readVisualDl},
                                                        {"quantised", readQuantised},
                                                        {"dcp", readDcp},
                                                        {"onnx", readOnnx},
                                                        {"polygraphy", readPolygraphy},
                                                        {"flax", readFlax},
                                                        {"keras", readKeras},
                                                        {"index", readIndex},
                                                        {"config", readConfig},
                                                        {"passes", readPasses},
                                                        {"vocabulary", readVocabulary},
                                                        {"investigation", readInvestigation}};
    return all;
}

bool accepts(Target target, const std::string& input) try {
    target(input);
    return true;
} catch (const Error& error) {
    if (error.problem().cause.empty())
        throw std::logic_error("an error has no cause");
    return false;
}

} // namespace ts::fuzz
