// libhdf5 crashes or loops on some damaged files, so one child process lists every file and reads what is not stored as
// plain bytes, and answers through a socket. All of it runs under the library's lock.

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/dumps/Hdf5Messages.h"

#include <poll.h>
#include <unistd.h>

namespace ts::hdf5 {
namespace {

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
        leaveIfInherited();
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
        leaveIfInherited();
        if (m_child < 0)
            return std::nullopt;
        ::shutdown(m_socket, SHUT_RDWR); // other children may hold copies of the descriptor
        ::close(m_socket);
        return causeOfDeath(std::exchange(m_child, -1));
    }

private:
    /// After a fork, as by Python's multiprocessing, the child and its socket are still those of the first process.
    void leaveIfInherited() {
        if (std::exchange(m_owner, ::getpid()) != ::getpid())
            m_child = -1;
    }

    void start() {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw Error({.cause = "cannot start the process that reads HDF5: " + systemCause(errno)});
        m_child = startChild([&ends] {
            ::dup2(ends[1], STDIN_FILENO);
            ::close_range(STDERR_FILENO + 1, ~0U, 0);
            serve(STDIN_FILENO);
        });
        const int cause = errno;
        ::close(ends[1]);
        m_socket = ends[0];
        if (m_child < 0) {
            ::close(m_socket);
            throw Error({.cause = "cannot start the process that reads HDF5: " + systemCause(cause)});
        }
    }

    pid_t m_owner = -1;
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
