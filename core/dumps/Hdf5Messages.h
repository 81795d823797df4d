#pragma once

// What the program and the child process that runs libhdf5 say to each other.
#include "core/dumps/Hdf5Library.h"

#include <algorithm>
#include <cerrno>
#include <sys/socket.h>

namespace ts::hdf5 {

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

struct ListedHead {
    Listed::Facts facts;
    std::size_t nameLength;
    std::size_t whyLength;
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

inline bool sendAll(int socket, const void* data, std::size_t count) {
    return moveAll(static_cast<const char*>(data), count,
                   [socket](const char* at, std::size_t left) { return ::send(socket, at, left, MSG_NOSIGNAL); });
}

inline bool receiveAll(int socket, void* data, std::size_t count) {
    return moveAll(static_cast<char*>(data), count,
                   [socket](char* at, std::size_t left) { return ::recv(socket, at, left, 0); });
}

/// The child's side: it answers until it has been idle for a while, or the program has gone.
void serve(int socket);

} // namespace ts::hdf5
