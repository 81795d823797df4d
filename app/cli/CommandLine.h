#pragma once

#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts::cli {

struct WindowOptions {
    std::vector<std::string> paths;
    RawOptions raw;
    bool example = false;
    /// If set, the window opens off screen, finishes its work, is saved there and closes.
    std::string screenshot;
    /// Lays the flags of the analyses over the usual requests, or over those of a workspace.
    std::function<void(Requests&)> applyFlags;
    std::string page;
    /// The key of a view of the Compare page; empty for the usual one.
    std::string view;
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
    /// Adds the pictures to a report, and writes it.
    virtual void writeReport(Report report, const Investigation& investigation, const SourceList& sources,
                             const Results& results, const BackendPtr& backend, const Destination& file) = 0;
    /// Takes a file for each row, and then one for the errors of the tokens; or one SVG or PDF for all.
    virtual void drawFigures(const Comparison& comparison, const std::vector<Destination>& files,
                             const Backend& backend, const Control& control) = 0;
    virtual void drawRotation(const std::shared_ptr<const RotationStudy>& study, const BackendPtr& backend,
                              const Destination& file) = 0;
    /// Several figures need an SVG or a PDF.
    virtual void drawCurves(std::span<const logs::Figure> figures, const std::vector<logs::Occurrence>& occurrences,
                            double smoothing, const Destination& file) = 0;
    virtual void drawTrace(const traces::Breakdown& breakdown, const Destination& file) = 0;
    virtual void drawWatch(const watch::RecordPtr& record, const Destination& file) = 0;
    virtual void drawMagnitudes(const AccuracyPtr& accuracy, const Destination& file) = 0;
};

/// Runs a command line and returns its exit status. Without `graphics`, one that needs them replaces this process by
/// `tensorscope-gui`.
int run(int argc, char** argv, Graphics* graphics);

struct Invocation;

/// What a command would be run with, given the words after its name. Throws the Error that the command would print.
Invocation parse(const std::string& command, const Words& words);

struct Flag {
    /// Each way to spell it, without the dashes.
    Words names;
    std::string help;
    /// As in Field.
    int wordCount;
    bool isList;
};

std::vector<Flag> flagsOf(const std::string& command);

} // namespace ts::cli
