// libhdf5 crashes or loops on some damaged chunks and indexes of chunks, so a child process reads such datasets, and
// sends their values through a socket. All of it runs under the library's lock.

#include "core/base/Error.h"
#include "core/dumps/FileIndex.h"
#include "core/dumps/Hdf5Library.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <deque>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ts::hdf5 {
namespace {

/// The path of the file and the name of the dataset follow it. The answer is one byte, and if that is 1 the values.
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

/// The child's side.
class Server {
public:
    explicit Server(int socket) : m_socket(socket) {}

    /// It ends when it is idle, as it keeps the memory that its parent had at the fork from being freed.
    void run() {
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
        H5Pset_chunk_cache(*access, 10007, std::size_t{32} << 20, 1);
        Handle dataset(H5Dopen2(*file, names.substr(request.pathLength).c_str(), *access));
        std::optional<Element> element = dataset ? elementOf(*dataset) : std::nullopt;
        if (!element || element->type != request.type)
            return nullptr;
        if (m_open.size() == 4)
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
    /// Nothing if the child died, and else whether the library could read the values.
    std::optional<bool> ask(const Request& request, const std::string& names, std::byte* out) {
        if (m_child < 0)
            start();
        char isRead = 0;
        const bool isAnswered = sendAll(m_socket, &request, sizeof request) &&
                                sendAll(m_socket, names.data(), names.size()) && receiveAll(m_socket, &isRead, 1) &&
                                (isRead == 0 || receiveAll(m_socket, out, request.bytes));
        return isAnswered ? std::optional(isRead != 0) : std::nullopt;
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
        std::optional<bool> isRead = client().ask(request, m_file.path + m_name, out);
        if (!isRead) { // the child may have been idle, or hurt by another dataset
            client().stop();
            isRead = client().ask(request, m_file.path + m_name, out);
        }
        const std::optional<std::string> death = isRead ? std::nullopt : client().stop();
        m_file.bytes->checkUnchanged();
        if (!isRead.value_or(false))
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

void closeCachedDatasets() {
    client().stop();
}

} // namespace ts::hdf5
