#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/watch/Reader.h"
#include "core/watch/WatchOutput.h"

namespace ts::cli {

int runWatch(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const std::string& path = invocation.investigation.sources.front().path;
    OutputGuard guard = invocation.outputGuard();
    guard.addInputs(watch::rankFilesAt(path));
    const Exports exports(common, guard);
    const std::optional<Destination> picture = guard.claimIfGiven(common.png);
    const watch::RecordPtr record = watch::Reader(path).update(ProgressLine("Reading").control());
    printWarnings(record->warnings);
    if (record->isBlank())
        throw Error({.file = path,
                     .cause = record->hasEnded ? "nothing was watched" : "nothing has been watched yet",
                     .remedy = record->hasEnded ? "run the model inside the block of tensorscope.watch"
                                                : "try again once the run has taken a step"});
    exports.write({watch::watchedTable(record), watch::growingTable(record)});
    if (picture)
        invocation.graphics->drawWatch(record, *picture);
    print(common.json ? watch::watchJson(*record) : watch::watchText(record, wantsColour()));
    const std::optional<std::size_t> broken = record->firstBroken(); // its origin may not have been found
    return record->finding || (broken && !record->tensors[*broken].isGradient()) ? 1 : 0;
}

} // namespace ts::cli
