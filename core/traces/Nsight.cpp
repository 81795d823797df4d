// The SQLite export of Nsight Systems.
#include "core/traces/Database.h"
#include "core/traces/EventBuilder.h"
#include "core/traces/Readers.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <unordered_map>

namespace ts::traces {
namespace {

using Rows = Database::Rows;

/// A globalTid has the thread in its low 24 bits, and the process in the next 24. A globalPid has no thread.
constexpr std::int64_t globalIdPart = 0xFFFFFF;
std::int64_t processOfGlobal(std::optional<std::int64_t> id) {
    return id.value_or(0) >> 24 & globalIdPart;
}

/// "cudaLaunchKernel_v7000" without the version of CUDA. The "_v2" of "cuMemAlloc_v2" belongs to the name.
std::string_view withoutApiVersion(std::string_view call) {
    const std::size_t last = call.find_last_not_of("0123456789");
    return last != std::string_view::npos && call.size() - last > 4 && call.substr(0, last + 1).ends_with("_v")
               ? call.substr(0, last - 1)
               : call;
}

/// PyTorch's emit_nvtx numbers each call in its name, which would give every call a row of its own.
std::string_view withoutCallNumbers(std::string_view range) {
    return range.substr(0, std::min(range.find(", seq = "), range.find(", op_id = ")));
}

std::string copyName(std::optional<std::int64_t> copyKind) {
    constexpr std::array directions{"HtoD", "DtoH", "HtoA", "AtoH",           "AtoA",           "AtoD",          "DtoA",
                                    "DtoD", "HtoH", "PtoP", "HtoD (unified)", "DtoH (unified)", "DtoD (unified)"};
    return copyKind >= 1 && copyKind <= std::ssize(directions) ? std::string("Memcpy ") + directions[*copyKind - 1]
                                                               : "Memcpy";
}

class NsightReader {
public:
    NsightReader(Database& database, EventBuilder& builder) : m_database(database), m_builder(builder) {}

    void read() {
        for (Rows rows = m_database.rows("StringIds", {"id", "value"}, 2); rows.next();)
            m_strings[rows.integer(0).value_or(-1)] = {std::string(rows.text(1).value_or(""))};
        readNames();
        readGpuNumbers();
        readKernels();
        readOtherWork();
        for (const char* table : {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUBLAS_EVENTS", "CUDNN_EVENTS"})
            readCalls(table, Kind::Runtime);
        readCalls("OSRT_API", Kind::Marker);
        readNvtx();
    }

private:
    /// The columns that all rows of events start with, and those that follow in a GPU's.
    enum Column { Start, End, GlobalId, Correlation, Device, Stream, OwnOfWork };
    enum class Use { Whole, Call, Range };
    struct Text {
        std::string value;
        /// By Use, its number among the names.
        std::array<std::uint32_t, 3> names{none, none, none};
    };

    std::uint32_t nameAt(const Rows& rows, int column, Use use) {
        const std::optional<std::int64_t> id = rows.integer(column);
        if (!id)
            return 0;
        const auto found = m_strings.find(*id);
        if (found == m_strings.end())
            rows.fail("StringIds has no name with the id " + std::to_string(*id));
        const std::string_view text = found->second.value;
        std::uint32_t& name = found->second.names[static_cast<std::size_t>(use)];
        if (name == none)
            name = m_builder.name(use == Use::Call    ? withoutApiVersion(text)
                                  : use == Use::Range ? withoutCallNumbers(text)
                                                      : text);
        return name;
    }

    std::uint32_t threadOf(std::optional<std::int64_t> globalTid, bool isAsync = false) {
        const auto [known, isNew] = m_threads.try_emplace({globalTid.value_or(0), isAsync});
        if (isNew)
            known->second = m_builder.thread(processOfGlobal(globalTid), globalTid.value_or(0) & globalIdPart, isAsync);
        return known->second;
    }

    std::uint32_t streamOf(const Rows& rows, std::int64_t process) {
        constexpr std::int64_t noStream = 0xFFFFFFFF;
        const std::int64_t device = rows.integer(Device).value_or(0);
        const std::int64_t stream = rows.integer(Stream).value_or(noStream);
        const auto [known, isNew] = m_streams.try_emplace({process, device, stream});
        if (isNew) {
            const auto physical = m_gpus.find({process, device});
            const std::int64_t gpu = physical == m_gpus.end() ? device : physical->second;
            const bool isShared = m_firstUsers.try_emplace(gpu, process).first->second != process;
            known->second = m_builder.queue(gpu, (stream == noStream ? "Context" : "Stream " + std::to_string(stream)) +
                                                     (isShared ? " of pid " + std::to_string(process) : ""));
        }
        return known->second;
    }

    /// Most threads of a process have its name, so their numbers are added.
    void nameThread(std::optional<std::int64_t> globalTid, std::uint32_t name) {
        constexpr std::size_t longest = 200;
        m_builder.nameTrack(threadOf(globalTid), "thread " + std::to_string(globalTid.value_or(0) & globalIdPart) +
                                                     " (" + m_builder.events().names[name].substr(0, longest) + ")");
    }

    void readNames() {
        for (Rows rows = m_database.rows("PROCESSES", {"globalPid", "name"}, 0); rows.next();)
            if (const std::string_view name = rows.text(1).value_or(""); !name.empty())
                m_builder.nameProcess(threadOf(rows.integer(0)),
                                      std::string(name) + " " + std::to_string(processOfGlobal(rows.integer(0))));
        for (Rows rows = m_database.rows("ThreadNames", {"globalTid", "nameId"}, 0); rows.next();)
            nameThread(rows.integer(0), nameAt(rows, 1, Use::Whole));
    }

    /// Under CUDA_VISIBLE_DEVICES, each process may call another GPU device 0. Only then are Nsight's own numbers used.
    void readGpuNumbers() {
        std::map<std::int64_t, std::int64_t> byDevice;
        bool disagree = false;
        for (Rows rows = m_database.rows("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, 0); rows.next();) {
            const std::array ids{rows.integer(0), rows.integer(1), rows.integer(2)};
            if (!ids[0] || !ids[1] || !ids[2])
                continue;
            m_gpus[{*ids[0], *ids[1]}] = *ids[2];
            disagree = byDevice.try_emplace(*ids[1], *ids[2]).first->second != *ids[2] || disagree;
        }
        if (!disagree)
            m_gpus.clear();
    }

    /// `describe` gives the name and the details of a row from its `own` columns.
    template <class Describe>
    void readWork(const std::string& table, Kind kind, std::vector<std::string_view> own, Describe describe) {
        own.insert(own.begin(), {"start", "end", "globalPid", "correlationId", "deviceId", "streamId"});
        for (Rows rows = m_database.rows("CUPTI_ACTIVITY_KIND_" + table, own, 2); rows.next();) {
            const std::int64_t process = processOfGlobal(rows.integer(GlobalId));
            const auto [name, details] = describe(rows);
            m_builder.add(rows.integer(Start), rows.integer(End),
                          {.name = name, .track = streamOf(rows, process), .details = details, .kind = kind},
                          {correlationKey(process, rows.integer(Correlation))}, 0, [&] { return rows.place(); });
        }
    }

    void readKernels() {
        using Launch = std::array<std::optional<std::int64_t>, 9>;
        std::map<Launch, std::uint32_t> launches;
        readWork("KERNEL", Kind::Kernel,
                 {"demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ",
                  "registersPerThread", "staticSharedMemory", "dynamicSharedMemory"},
                 [&](const Rows& rows) {
                     Launch launch;
                     for (int at = 0; at < std::ssize(launch); ++at)
                         launch[at] = rows.integer(OwnOfWork + 2 + at);
                     const auto [known, isNew] = launches.try_emplace(launch);
                     if (const std::span all(launch); isNew)
                         known->second = m_builder.events().details(
                             detailNumbers("grid", all.subspan(0, 3)) + detailNumbers("block", all.subspan(3, 3)) +
                             detailNumbers("registers per thread", all.subspan(6, 1)) +
                             detailNumbers("static shared memory", all.subspan(7, 1)) +
                             detailNumbers("dynamic shared memory", all.subspan(8, 1)));
                     const std::uint32_t name = nameAt(rows, OwnOfWork, Use::Whole);
                     return std::pair(name != 0 ? name : nameAt(rows, OwnOfWork + 1, Use::Whole), known->second);
                 });
    }

    void readOtherWork() {
        Events& events = m_builder.events();
        const auto sizeOf = [&](const Rows& rows) {
            return events.details(detailNumbers("bytes", std::array{rows.integer(OwnOfWork)}));
        };
        readWork("MEMCPY", Kind::Transfer, {"bytes", "copyKind"}, [&](const Rows& rows) {
            return std::pair(events.names(copyName(rows.integer(OwnOfWork + 1))), sizeOf(rows));
        });
        readWork("MEMSET", Kind::Transfer, {"bytes"},
                 [&](const Rows& rows) { return std::pair(events.names("Memset"), sizeOf(rows)); });
        // Unless its nodes are traced, this is all that is known of a graph.
        readWork("GRAPH_TRACE", Kind::Kernel, {"graphId"}, [&](const Rows& rows) {
            return std::pair(events.names("CUDA graph " + std::to_string(rows.integer(OwnOfWork).value_or(0))), 0U);
        });
        readWork("SYNCHRONIZATION", Kind::Marker, {},
                 [&](const Rows&) { return std::pair(events.names("Synchronization"), 0U); });
    }

    void readCalls(const std::string& table, Kind kind) {
        for (Rows rows = m_database.rows(table, {"start", "end", "globalTid", "correlationId", "nameId"}, 3);
             rows.next();) {
            const std::optional<std::int64_t> thread = rows.integer(GlobalId);
            m_builder.add(rows.integer(Start), rows.integer(End),
                          {.name = nameAt(rows, Correlation + 1, Use::Call), .track = threadOf(thread), .kind = kind},
                          {correlationKey(processOfGlobal(thread), rows.integer(Correlation))}, 0,
                          [&] { return rows.place(); });
        }
    }

    void readNvtx() {
        enum { EndThread = GlobalId + 1, Type, OwnText, TextId, Domain };
        enum { Mark = 34, ThreadName = 39, PushPop = 59, StartEnd = 60, DomainCreate = 75 };
        Events& events = m_builder.events();
        std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, std::uint32_t> domains;
        for (Rows rows = m_database.rows(
                 "NVTX_EVENTS",
                 {"start", "end", "globalTid", "endGlobalTid", "eventType", "text", "textId", "domainId"}, 2);
             rows.next();) {
            const std::optional<std::int64_t> thread = rows.integer(GlobalId);
            const std::optional<std::int64_t> type = rows.integer(Type);
            const std::optional<Nanos> end = rows.integer(End);
            const std::string_view text = rows.text(OwnText).value_or("");
            const std::uint32_t name =
                text.empty() ? nameAt(rows, TextId, Use::Range) : m_builder.name(withoutCallNumbers(text));
            std::uint32_t& domain = domains[{processOfGlobal(thread), rows.integer(Domain)}];
            if (type == DomainCreate) {
                domain = events.details(detailText("domain", events.names[name]));
            } else if (type == ThreadName) {
                nameThread(thread, name);
            } else if (end && type != Mark) {
                // One that ends on another thread runs beside the calls of both, and lies inside no other.
                const bool isAsync = rows.integer(EndThread) && rows.integer(EndThread) != thread;
                m_builder.add(rows.integer(Start), end,
                              {0, 0, name, threadOf(thread, isAsync), domain, Kind::Annotation},
                              {.external = isAsync ? events.slices.size() + 1 : 0}, isAsync ? Events::IsAsync : 0,
                              [&] { return rows.place(); });
            } else if (type == Mark || type == PushPop || type == StartEnd) {
                if (type != Mark)
                    ++events.uncounted["of NVTX with no end"];
                m_builder.add(rows.integer(Start), rows.integer(Start),
                              {0, 0, name, threadOf(thread), domain, Kind::Marker}, {}, Events::IsInstant,
                              [&] { return rows.place(); });
            }
        }
    }

    Database& m_database;
    EventBuilder& m_builder;
    std::unordered_map<std::int64_t, Text> m_strings;
    std::map<std::pair<std::int64_t, bool>, std::uint32_t> m_threads;
    /// By process, device and stream.
    std::map<std::array<std::int64_t, 3>, std::uint32_t> m_streams;
    /// By process and device.
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> m_gpus;
    /// The first process on each GPU.
    std::map<std::int64_t, std::int64_t> m_firstUsers;
};

[[noreturn]] void refuseDatabase(const Database& database, const std::string& path) {
    if (database.has("rocpd_*"))
        throw UnreadTrace({.file = path,
                           .cause = "this is a rocpd database of ROCm's profilers, which is not read",
                           .remedy = "record with 'rocprofv3 --output-format json'"});
    if (database.has("CUPTI_ACTIVITY_KIND_*"))
        throw UnreadTrace(
            {.file = path,
             .cause = "this SQLite file has no table StringIds: it is nvprof's, or only a part of an export",
             .remedy = "give a whole export of Nsight Systems, from 'nsys export --type sqlite'"});
    throw UnreadTrace({.file = path,
                       .cause = "this SQLite file is no export of Nsight Systems",
                       .remedy = "make one with 'nsys export --type sqlite', or save a table of metrics as CSV"},
                      false);
}

} // namespace

TraceFile readNsightExport(const Bytes& file, const Control& control) {
    EventBuilder builder(file.path(), "nsight");
    {
        const Control reading = control.part(0, 0.85);
        Database database(file, reading);
        if (!database.has("StringIds"))
            refuseDatabase(database, file.path());
        NsightReader(database, builder).read();
    }
    file.checkUnchanged();
    for (const char* ending : {"-wal", "-journal"})
        if (std::error_code absent; std::filesystem::file_size(file.path() + ending, absent) > 0 && !absent)
            builder.warn({.file = file.path(),
                          .cause = std::string("the ") + ending + " file beside it is not read, so rows may be missing",
                          .remedy = "open it again when its writer has finished"});
    return std::move(builder).finish(control.part(0.85, 1));
}

} // namespace ts::traces
