// The child process that runs libhdf5.
#include "core/base/Text.h"
#include "core/dumps/Hdf5Messages.h"

#include <cmath>
#include <deque>
#include <malloc.h>
#include <poll.h>

namespace ts::hdf5 {
namespace {

std::string packed(const std::vector<Listed>& list) {
    std::string bytes(sizeof(std::uint64_t), '\0');
    for (const Listed& listed : list) {
        appendNumber(bytes, ListedHead{listed.facts, listed.name.size(), listed.why.size()});
        bytes.append(listed.name).append(listed.why);
    }
    const std::uint64_t length = bytes.size() - sizeof length;
    std::memcpy(bytes.data(), &length, sizeof length);
    return bytes;
}

/// Room for the chunks that some neighbouring rows lie in, so that none is inflated twice. The library needs that of
/// one chunk in any case.
std::size_t cacheFor(hid_t dataset) {
    constexpr double least = 32 << 20;
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    std::array<hsize_t, H5S_MAX_RANK> extent{};
    const int rank = H5Pget_chunk(*Handle(H5Dget_create_plist(dataset)), chunk.size(), chunk.data());
    H5Sget_simple_extent_dims(*Handle(H5Dget_space(dataset)), extent.data(), nullptr);
    auto one = static_cast<double>(H5Tget_size(*Handle(H5Dget_type(dataset))));
    double across = 1;
    for (int axis = 0; axis < rank; ++axis) {
        one *= static_cast<double>(chunk[axis]);
        across *= axis == 0 ? 1 : std::ceil(static_cast<double>(extent[axis]) / static_cast<double>(chunk[axis]));
    }
    return static_cast<std::size_t>(std::max({least, std::min(one, 0x1p32), std::min(8 * least, one * across)}));
}

class Server {
public:
    explicit Server(int socket) : m_socket(socket) {}

    /// It ends when it is idle, as it keeps the memory that its parent had at the fork from being freed.
    void run() {
        // The library takes and frees half a megabyte for each file, which would be faulted in anew each time.
        ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
        ::mallopt(M_TRIM_THRESHOLD, 16 << 20);
        constexpr int idleMilliseconds = 5000;
        for (pollfd waiting{.fd = m_socket, .events = POLLIN}; ::poll(&waiting, 1, idleMilliseconds) > 0 && answer();) {
        }
    }

private:
    struct OpenDataset {
        std::uint64_t number;
        Handle file;
        Handle dataset;
        Element element;
    };

    bool answer() {
        Request request{};
        if (!receiveAll(m_socket, &request, sizeof request))
            return false;
        std::string names(request.pathLength + request.nameLength, '\0');
        if (!receiveAll(m_socket, names.data(), names.size()))
            return false;
        if (request.dataset == 0) {
            m_open.clear(); // or the library would serve a rewritten file from its old state
            std::string bytes;
            for (const std::string_view path : split(names, std::string_view("\0", 1)))
                bytes += packed(list(std::string(path), request.window));
            return sendAll(m_socket, bytes.data(), bytes.size());
        }
        restartWatchdog(request.seconds);
        const OpenDataset* open = opened(request, names);
        m_values.assign(request.bytes, '\0'); // unwritten chunks with no fill value leave the buffer as it is
        const char isRead = open && read(*open, request) ? 1 : 0;
        return sendAll(m_socket, &isRead, 1) && (isRead == 0 || sendAll(m_socket, m_values.data(), m_values.size()));
    }

    /// A few datasets stay open, with their caches of inflated chunks; a folder may have more files than we may open.
    const OpenDataset* opened(const Request& request, const std::string& names) {
        if (const auto found = std::ranges::find(m_open, request.dataset, &OpenDataset::number); found != m_open.end())
            return &*found;
        Handle file = tryToOpen(names.substr(0, request.pathLength), request.window);
        const Handle access = accessWithinFile(H5P_DATASET_ACCESS);
        const char* const name = names.c_str() + request.pathLength;
        const std::size_t cache = cacheFor(*Handle(H5Dopen2(*file, name, *access)));
        H5Pset_chunk_cache(*access, 10007, cache, 1);
        Handle dataset(H5Dopen2(*file, name, *access));
        std::optional<Element> element = dataset ? elementOf(*dataset) : std::nullopt;
        if (!element || element->type != request.type)
            return nullptr;
        while (m_open.size() >= (cache > 64 << 20 ? 2 : 4))
            m_open.pop_front();
        m_open.push_back({request.dataset, std::move(file), std::move(dataset), std::move(*element)});
        return &m_open.back();
    }

    bool read(const OpenDataset& open, const Request& request) {
        const Handle inFile(H5Dget_space(*open.dataset));
        const Handle inMemory(H5Screate_simple(request.rank, request.extent.data(), nullptr));
        if (request.rank > 0)
            H5Sselect_hyperslab(*inFile, H5S_SELECT_SET, request.start.data(), nullptr, request.extent.data(), nullptr);
        if (H5Dread(*open.dataset, *open.element.memoryType, *inMemory, *inFile, H5P_DEFAULT, m_values.data()) < 0)
            return false;
        for (std::size_t i = 0; open.element.swapsBytes && i < m_values.size(); i += 2)
            std::swap(m_values[i], m_values[i + 1]);
        return true;
    }

    int m_socket;
    std::deque<OpenDataset> m_open;
    std::vector<char> m_values;
};

} // namespace

void serve(int socket) {
    Server(socket).run();
}

} // namespace ts::hdf5
