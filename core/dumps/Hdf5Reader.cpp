// libhdf5 crashes or loops on some damaged files, so one child process lists every file and reads what is not stored as
// plain bytes, and answers through a socket. All of it runs under the library's lock.

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/dumps/FileIndex.h"
#include "core/dumps/Hdf5Library.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <deque>
#include <malloc.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ts::hdf5 {
namespace {

/// The path of the file and the name of the dataset follow it. The answer is one byte, and if that is 1 the values.
/// Dataset 0 asks for the lists of some files, whose paths are parted by NUL. Each is its length, and then the Facts,
/// name and reason of each Listed.
struct Request {
    std::uint64_t dataset;
    DType type;
    std::size_t pathLength;
    std::size_t nameLength;
    std::size_t bytes;
    Window window;
    long seconds;
    int rank;
    std::array<hsize_t, H5S_MAX_RANK> start;
    std::array<hsize_t, H5S_MAX_RANK> extent;
};

/// Moves all the bytes, or returns false because the other side is gone.
template <class Byte, class Move> bool moveAll(Byte* data, std::size_t count, Move move) {
    for (std::size_t done = 0; done < count;) {
        const ssize_t moved = move(data + done, count - done);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += std::max<ssize_t>(moved, 0);
    }
    return true;
}

bool sendAll(int socket, const void* data, std::size_t count) {
    return moveAll(static_cast<const char*>(data), count,
                   [socket](const char* at, std::size_t left) { return ::send(socket, at, left, MSG_NOSIGNAL); });
}

bool receiveAll(int socket, void* data, std::size_t count) {
    return moveAll(static_cast<char*>(data), count,
                   [socket](char* at, std::size_t left) { return ::recv(socket, at, left, 0); });
}

struct ListedHead {
    Listed::Facts facts;
    std::size_t nameLength;
    std::size_t whyLength;
};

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

/// Nothing if it makes no sense, as the library may have written over the child's memory.
std::optional<std::vector<Listed>> unpacked(std::string_view bytes) {
    std::vector<Listed> list;
    while (bytes.size() >= sizeof(ListedHead)) {
        const auto [facts, nameLength, whyLength] = load<ListedHead>(bytes.data());
        bytes.remove_prefix(sizeof(ListedHead));
        if (nameLength > bytes.size() || whyLength > bytes.size() - nameLength || facts.kind > Listed::RefusedFile ||
            facts.rank > H5S_MAX_RANK || static_cast<std::size_t>(facts.type) >= allDTypes().size())
            return std::nullopt;
        list.push_back(
            {facts, std::string(bytes.substr(0, nameLength)), std::string(bytes.substr(nameLength, whyLength))});
        bytes.remove_prefix(nameLength + whyLength);
    }
    return bytes.empty() ? std::optional(std::move(list)) : std::nullopt;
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

/// The child's side.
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

/// The parent's side.
class Client {
public:
    Client() = default;
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() { stop(); }

    /// Sends a request, and has `receive(socket)` take the answer. Returns why the child died, if it did so twice: the
    /// first may have been idle, or hurt by another file.
    template <class Receive>
    std::optional<std::string> ask(const Request& request, const std::string& names, Receive receive) {
        std::string message;
        appendNumber(message, request);
        message += names;
        for (bool isFresh = m_child < 0;; isFresh = true) {
            if (m_child < 0)
                start();
            pollfd answer{.fd = m_socket, .events = POLLIN};
            if (sendAll(m_socket, message.data(), message.size())) {
                ::poll(&answer, 1, -1); // recv() would also be woken when the child takes the request
                if (receive(m_socket))
                    return std::nullopt;
            }
            if (const std::optional<std::string> death = stop(); isFresh)
                return death.value_or("it crashes the HDF5 library");
        }
    }

    /// Returns why the child ended, if not by itself.
    std::optional<std::string> stop() {
        if (m_child < 0)
            return std::nullopt;
        ::shutdown(m_socket, SHUT_RDWR); // other children may hold copies of the descriptor
        ::close(m_socket);
        return causeOfDeath(std::exchange(m_child, -1));
    }

private:
    void start() {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw Error({.cause = "cannot start the process that reads HDF5: " + systemCause(errno)});
        m_child = startChild([&ends] {
            ::dup2(ends[1], STDIN_FILENO);
            ::close_range(STDERR_FILENO + 1, ~0U, 0);
            Server(STDIN_FILENO).run();
        });
        const int cause = errno;
        ::close(ends[1]);
        m_socket = ends[0];
        if (m_child < 0) {
            ::close(m_socket);
            throw Error({.cause = "cannot start the process that reads HDF5: " + systemCause(cause)});
        }
    }

    pid_t m_child = -1;
    int m_socket = -1;
};

Client& client() {
    static Client only;
    return only;
}

using Lists = std::vector<std::vector<Listed>>;

bool tellsOfFailure(const std::vector<Listed>& list) {
    return std::ranges::any_of(list, [](const Listed& listed) { return listed.facts.kind >= Listed::UnreadNumbers; });
}

/// Returns why the child died, if it did.
std::optional<std::string> askForLists(const std::vector<std::string>& paths, const Window& window, Lists& lists) {
    const auto receive = [&](int socket) {
        for (lists.clear(); lists.size() < paths.size();) {
            std::uint64_t length = 0;
            if (!receiveAll(socket, &length, sizeof length) || length > std::uint64_t{1} << 31U)
                return false;
            std::string bytes(length, '\0');
            auto list = receiveAll(socket, bytes.data(), bytes.size()) ? unpacked(bytes) : std::nullopt;
            if (!list)
                return false;
            lists.push_back(std::move(*list));
        }
        return true;
    };
    const std::string names = join(paths, std::string_view("\0", 1));
    std::optional<std::string> death = client().ask({.pathLength = names.size(), .window = window}, names, receive);
    // What the library has failed on may have left its mark, which the next file must not meet.
    if (std::ranges::any_of(lists, tellsOfFailure))
        client().stop();
    return death;
}

class DatasetTensor final : public Tensor {
public:
    DatasetTensor(DType type, Shape shape, File file, std::string name, bool chunked)
        : Tensor(type, std::move(shape)), m_file(std::move(file)), m_name(std::move(name)), m_chunked(chunked) {}

    bool isScattered() const override { return m_chunked; }

    void readBox(const Box& box, std::byte* out) const override {
        if (box.count() == 0)
            return;
        Request request{m_number,     type(), m_file.path.size(), m_name.size(), box.count() * sizeOf(type()),
                        m_file.window};
        // One read may have to inflate all of the file, at no less than 4 MiB a second.
        request.seconds = 5 + static_cast<long>((m_file.bytes->size() + request.bytes) >> 22U);
        request.rank = static_cast<int>(box.extent.size());
        std::ranges::copy(box.start, request.start.begin());
        std::ranges::copy(box.extent, request.extent.begin());

        const auto lock = lockLibrary();
        m_file.bytes->checkUnchanged();
        char isRead = 0;
        const std::optional<std::string> death = client().ask(request, m_file.path + m_name, [&](int socket) {
            return receiveAll(socket, &isRead, 1) && (isRead == 0 || receiveAll(socket, out, request.bytes));
        });
        m_file.bytes->checkUnchanged();
        if (death || isRead == 0)
            throwDamaged(m_file.bytes->path(), FileIndex::placeOf(m_name),
                         death.value_or("the HDF5 library cannot read its values"));
    }

private:
    /// Called under the library's lock.
    static std::uint64_t nextNumber() {
        static std::uint64_t count = 0;
        return ++count;
    }

    File m_file;
    std::string m_name;
    bool m_chunked;
    std::uint64_t m_number = nextNumber();
};

} // namespace

TensorPtr readByChild(DType type, Shape shape, File file, std::string name, bool chunked) {
    return std::make_shared<DatasetTensor>(type, std::move(shape), std::move(file), std::move(name), chunked);
}

std::vector<Listed> listByChild(const File& file) {
    Lists lists;
    if (const std::optional<std::string> death = askForLists({file.path}, file.window, lists))
        throwDamaged(file.bytes->path(), {}, *death);
    return std::move(lists.front());
}

std::vector<std::vector<Listed>> listSoundFiles(const std::vector<std::string>& paths) {
    Lists lists;
    if (paths.empty() || askForLists(paths, {}, lists))
        return {};
    lists.erase(std::ranges::find_if(lists, tellsOfFailure), lists.end());
    return lists;
}

} // namespace ts::hdf5
