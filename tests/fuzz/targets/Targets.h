#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ts::fuzz {

/// Puts any bytes through a parser, and what it yields through the code that shows it. It may throw an Error; any other
/// exception is a fault.
using Target = void (*)(const std::string& input);

const std::map<std::string_view, Target>& targets();

/// Runs a target. False if the input was refused.
bool accepts(Target target, const std::string& input);

void readPickle(const std::string& input);
void readZip(const std::string& input);
void readNpy(const std::string& input);
void readSafetensors(const std::string& input);
void readGguf(const std::string& input);
void readQuantised(const std::string& input);
void readDcp(const std::string& input);
void readOnnx(const std::string& input);
void readPolygraphy(const std::string& input);
void readFlax(const std::string& input);
void readKeras(const std::string& input);
void readIndex(const std::string& input);
void readPasses(const std::string& input);
void readTrainingLog(const std::string& input);
void readPrecisionLog(const std::string& input);
void readEvents(const std::string& input);
void readTrace(const std::string& input);
void readNsight(const std::string& input);
void readXPlane(const std::string& input);
void readRocprof(const std::string& input);
void readVisualDl(const std::string& input);
void readWatch(const std::string& input);
void readDims(const std::string& input);
void readRules(const std::string& input);
void readConfig(const std::string& input);
void readVocabulary(const std::string& input);
void readInvestigation(const std::string& input);
void readResult(const std::string& input);
void showWorkspace(const std::string& input);
void showWatch(const std::string& input);
void showResult(const std::string& input);

} // namespace ts::fuzz
