#pragma once

#include "core/accuracy/Accuracy.h"
#include "core/compare/Comparison.h"
#include "core/logs/Figures.h"
#include "core/logs/Output.h"
#include "core/rotate/RotationStudy.h"
#include "core/traces/Breakdown.h"

namespace ts::cli {

struct WindowOptions {
    std::vector<std::string> paths;
    RawOptions raw;
    bool example = false;
    /// If set, the window opens off screen, finishes its work, is saved there and closes.
    std::string screenshot;
    /// Likewise, but a report is written there.
    std::string report;
    bool json = false;
    std::string page;
    /// 0 for the remembered size.
    int width = 0;
    int height = 0;
    /// "light", "dark", or empty for the remembered theme.
    std::string theme;
};

/// What needs Qt. Each call throws an Error on trouble.
class Graphics {
public:
    virtual ~Graphics() = default;
    /// Returns the exit status.
    virtual int openWindow(const WindowOptions& options, BackendPtr backend) = 0;
    virtual void drawFigures(const Comparison& comparison, const std::string& folder, const Backend& backend,
                             const Control& control) = 0;
    virtual void drawRotation(const std::shared_ptr<const RotationStudy>& study, BackendPtr backend,
                              const std::string& path) = 0;
    virtual void drawCurves(const logs::Figure& figure, const logs::Runs& runs, const logs::OutputOptions& options,
                            const std::string& path) = 0;
    virtual void drawTrace(const traces::Breakdown& report, const std::string& path,
                           const std::vector<std::string>& inputs) = 0;
    virtual void drawMagnitudes(const AccuracyPtr& accuracy, const std::string& path) = 0;
};

/// Runs a command line and returns its exit status. Without `graphics`, one that needs them replaces this process by
/// `tensorscope-gui`.
int run(int argc, char** argv, Graphics* graphics);

} // namespace ts::cli
