// Which slices are a device's work, which the host's, and which only repeat others.
#include "core/traces/Assembly.h"
#include "core/traces/Categories.h"

#include <algorithm>
#include <map>
#include <set>

namespace ts::traces {
namespace {

enum class Role {
    /// Its slices' categories tell.
    Usual,
    DeviceWork,
    /// Ascend lists each collective here, with its small steps below it.
    Collectives,
    /// The same work again, in another view.
    DeviceEcho,
    /// It is a device's, of which we know no track.
    Uncounted,
};

/// The "/device:GPU:0" of a process of XLA or TensorFlow, and what follows it. Nothing for any other process.
std::optional<std::pair<std::string_view, std::string_view>> namedDevice(std::string_view process) {
    if (const std::size_t afterHost = process.find(" /device:"); afterHost != std::string_view::npos)
        process.remove_prefix(afterHost + 1);
    if (!process.starts_with("/device:") && !process.starts_with("/gpu:"))
        return std::nullopt;
    const std::size_t end = std::min(process.find('/', 1), process.size());
    return std::pair(process.substr(0, end), process.substr(end));
}

/// They draw a device's work in several views, of which the finest counts. The lower number is the finer.
constexpr int noView = 4;
int viewOf(const Track& track, std::string_view afterDevice) {
    if (track.name.starts_with("Stream"))
        return 0;
    if (track.name == "XLA Ops")
        return 1;
    if (afterDevice.starts_with("/stream:all") || afterDevice.starts_with("/memcpy"))
        return 3;
    return afterDevice.find("/stream") != std::string_view::npos ? 2 : noView;
}

/// It also gives one `device` to the processes that make up one.
std::vector<Role> findRoles(Trace& trace) {
    std::vector<Track>& tracks = trace.tracks;
    std::map<std::pair<std::string_view, std::string_view>, std::pair<int, std::string>> finest;
    // XLA's processes are whole devices, even where two hosts give theirs one name.
    const auto keyOf = [](const Track& track, const auto& named) {
        return std::pair(named.first, named.second.empty() ? std::string_view(track.pid) : "");
    };
    std::set<std::string> ascends;
    for (const Track& track : tracks) {
        if (const auto named = namedDevice(track.processName)) {
            const std::pair view(viewOf(track, named->second), track.pid);
            auto& best = finest.try_emplace(keyOf(track, *named), view).first->second;
            best = view.first < best.first ? view : best;
        } else if (track.processName.ends_with("Ascend Hardware")) {
            ascends.insert(track.pid);
        }
    }
    std::vector<Role> roles(tracks.size(), Role::Usual);
    for (std::size_t at = 0; at < tracks.size(); ++at) {
        Track& track = tracks[at];
        if (const auto named = namedDevice(track.processName)) {
            const auto& [view, pid] = finest[keyOf(track, *named)];
            roles[at] = view == noView                         ? Role::Uncounted
                        : viewOf(track, named->second) == view ? Role::DeviceWork
                                                               : Role::DeviceEcho;
            track.device = pid;
        } else if (ascends.contains(track.pid)) {
            roles[at] = Role::DeviceWork;
        } else if (!ascends.empty() && (track.processName == "HCCL" || track.processName == "Communication")) {
            roles[at] = Role::Collectives;
            track.device = ascends.size() == 1 ? *ascends.begin() : track.pid;
        } else if (!ascends.empty() && track.processName.ends_with("Overlap Analysis")) {
            roles[at] = Role::DeviceEcho;
        }
    }
    return roles;
}

class Classifier {
public:
    Classifier(Trace& trace, Events& events)
        : m_trace(trace), m_events(events), m_roles(findRoles(trace)), m_taskKinds(trace.names.size()),
          m_holdings(trace.tracks.size()), m_isDeviceWork(trace.names.size()) {}

    void run() {
        for (SliceId id = 0; id < m_events.slices.size(); ++id) {
            Slice& slice = m_events.slices[id];
            slice.kind = kindOf(slice, m_events.traits[id]);
            Holdings& holdings = m_holdings[slice.track];
            holdings.work |= isOnGpu(slice.kind);
            holdings.host |= !isOnGpu(slice.kind) && slice.kind != Kind::Marker &&
                             (m_events.traits[id] & Events::HasUnknownCategory) == 0;
        }
        if (std::ranges::count(m_roles, Role::Collectives) > 0)
            addCollectives();
        sortOutDevices();
    }

private:
    struct Holdings {
        bool work = false;
        /// Slices that are known to be the host's.
        bool host = false;
    };

    Kind taskKind(std::uint32_t name) {
        std::optional<Kind>& known = m_taskKinds[name];
        return known ? *known : known.emplace(kindOfDeviceTask(m_trace.names[name]));
    }

    Kind kindOf(const Slice& slice, Events::Traits traits) {
        const Role role = m_roles[slice.track];
        if ((traits & Events::IsInstant) != 0 || role == Role::DeviceEcho || role == Role::Collectives)
            return Kind::Marker;
        if (role == Role::Uncounted) {
            ++m_events.uncounted["on " + m_trace.tracks[slice.track].processName];
            return Kind::Marker;
        }
        if (role == Role::DeviceWork || (traits & Events::IsDeviceTask) != 0) {
            m_isDeviceWork[slice.name] = true;
            return (traits & Events::HasTransferDetails) != 0 ? Kind::Transfer : taskKind(slice.name);
        }
        const std::string_view name = m_trace.names[slice.name];
        const bool hasNoCategory = (traits & Events::HasNoCategory) != 0;
        if (slice.kind == Kind::Python || (hasNoCategory && name.starts_with('$')))
            return name.starts_with(modulePrefix) ? Kind::Module : Kind::Python;
        if (hasNoCategory && (traits & Events::HasCorrelationId) != 0)
            return Kind::Runtime;
        return slice.kind == Kind::Op && isStepName(name) ? Kind::Annotation : slice.kind;
    }

    /// Those that the device's own streams lack.
    void addCollectives() {
        for (Slice& slice : m_events.slices)
            if (m_roles[slice.track] == Role::Collectives && !m_isDeviceWork[slice.name] &&
                m_trace.names[slice.name].starts_with("hcom_"))
                slice.kind = Kind::Kernel;
    }

    /// A process that holds work and nothing of the host's is a device, and so holds no operators either.
    void sortOutDevices() {
        std::set<std::string> devices;
        std::set<std::string> hostNames{""};
        for (std::size_t at = 0; at < m_holdings.size(); ++at)
            if (m_holdings[at].work)
                devices.insert(m_trace.tracks[at].pid);
        bool hasHost = false;
        for (std::size_t at = 0; at < m_holdings.size(); ++at) {
            if (m_holdings[at].host) {
                hasHost = true;
                devices.erase(m_trace.tracks[at].pid);
                hostNames.insert(m_trace.tracks[at].processName);
            }
        }
        if (!hasHost) // the host may then be in the same process, under categories that we do not know
            return;
        std::vector<bool> isOfDevice;
        for (Track& track : m_trace.tracks) {
            isOfDevice.push_back(devices.contains(track.pid));
            // Kineto names each GPU after the host's program.
            if (isOfDevice.back() && hostNames.contains(track.processName))
                track.processName = "GPU " + track.pid;
        }
        if (!m_events.unknownCategories.empty())
            sortOutUnknownCategories(isOfDevice);
    }

    void sortOutUnknownCategories(const std::vector<bool>& isOfDevice) {
        auto next = m_events.unknownCategories.begin();
        for (SliceId id = 0; id < m_events.slices.size(); ++id) {
            if ((m_events.traits[id] & Events::HasUnknownCategory) == 0)
                continue;
            const std::string& category = m_trace.names[*next++];
            Slice& slice = m_events.slices[id];
            if (!isOfDevice[slice.track] || !isOpOrAnnotation(slice.kind))
                continue;
            slice.kind = category == "collective_comm" ? Kind::Kernel : Kind::Marker;
            if (slice.kind == Kind::Marker)
                ++m_events.uncounted["of the category " + category];
        }
    }

    Trace& m_trace;
    Events& m_events;
    std::vector<Role> m_roles;
    /// By name.
    std::vector<std::optional<Kind>> m_taskKinds;
    /// By track.
    std::vector<Holdings> m_holdings;
    /// By name.
    std::vector<bool> m_isDeviceWork;
};

} // namespace

void classify(Trace& trace, Events& events) {
    Classifier(trace, events).run();
}

} // namespace ts::traces
