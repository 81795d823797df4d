// The threads of one block, as fibers.
#include "tests/gpu/emulator/Emulator.h"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cuda_runtime.h>

#include <array>
#include <span>
#include <vector>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

namespace ts::emulator {
namespace {

constexpr unsigned lanes = 32;

struct Thread {
    enum class State { Ready, AtShuffle, AtBarrier, Done };

    State state = State::Ready;
    /// Two in turn, as a lane may give its next value before its partner has taken this one.
    std::array<unsigned long long, 2> given{};
    unsigned shuffles = 0;
    /// Whichever of the thread and the scheduler is not running.
    boost::context::fiber self;
    boost::context::fiber scheduler;
};
using enum Thread::State;

/// A fiber's outermost frames never return, so ASan would find their red zones in the stack's next use.
struct Stacks : boost::context::pooled_fixedsize_stack {
    using basic_pooled_fixedsize_stack::basic_pooled_fixedsize_stack;

    boost::context::stack_context allocate() {
        const boost::context::stack_context stack = basic_pooled_fixedsize_stack::allocate();
#ifdef ASAN_UNPOISON_MEMORY_REGION
        ASAN_UNPOISON_MEMORY_REGION(static_cast<char*>(stack.sp) - stack.size, stack.size);
#endif
        return stack;
    }
};

std::span<Thread> running;
void* sharedMemory = nullptr;

void waitAt(Thread::State state) {
    Thread& thread = running[threadIdx.x];
    thread.state = state;
    thread.scheduler = std::move(thread.scheduler).resume();
}

unsigned inOrder(unsigned turn, unsigned count) {
    return machine().backwards ? count - 1 - turn : turn;
}

/// Runs a warp to its next barrier or its end. False if only some of its lanes reach a shuffle.
bool runWarp(unsigned first) {
    const std::span<Thread> warp = running.subspan(first, lanes);
    while (true) {
        for (unsigned turn = 0; turn < lanes; ++turn) {
            threadIdx.x = first + inOrder(turn, lanes);
            if (Thread& thread = running[threadIdx.x]; thread.state != Done)
                thread.self = std::move(thread.self).resume();
        }
        if (const auto waiting = std::ranges::count(warp, AtShuffle, &Thread::state); waiting < lanes)
            return waiting == 0;
    }
}

} // namespace

unsigned long long exchange(unsigned long long bits, int distance) {
    const unsigned own = threadIdx.x;
    const unsigned turn = running[own].shuffles++ % 2;
    running[own].given[turn] = bits;
    waitAt(AtShuffle);
    return running[own ^ static_cast<unsigned>(distance)].given[turn];
}

bool runBlock(unsigned threads, std::size_t sharedBytes, const std::function<void()>& body) {
    constexpr std::size_t guardBytes = 4096;
    static Stacks stacks(128 << 10);
    std::vector<unsigned char> shared(sharedBytes + guardBytes, 0xFF);
    sharedMemory = shared.data();
    std::vector<Thread> block(threads);
    running = block;
    for (Thread& thread : block) {
        thread.self = {std::allocator_arg, stacks, [&](boost::context::fiber&& scheduler) {
                           thread.scheduler = std::move(scheduler);
                           body();
                           thread.state = Done;
                           return std::move(thread.scheduler);
                       }};
    }
    bool sound = true;
    for (std::ptrdiff_t done = 0; sound && done < threads;) {
        for (unsigned turn = 0; sound && turn < threads / lanes; ++turn)
            sound = runWarp(inOrder(turn, threads / lanes) * lanes);
        done = std::ranges::count(block, Done, &Thread::state);
        sound = sound && (done == 0 || done == threads); // else some wait at a barrier that the others never reach
    }
    for (Thread& thread : block) // unwinds one that is stuck, while its other members live
        thread.self = {};
    return sound && std::ranges::count(std::span(shared).last(guardBytes), 0xFF) == guardBytes;
}

} // namespace ts::emulator

void __syncthreads() { // NOLINT(readability-identifier-naming): CUDA's own name
    if (!ts::emulator::machine().ignoresBarriers)
        ts::emulator::waitAt(ts::emulator::Thread::State::AtBarrier);
}

void* dynamicSharedMemory() {
    return ts::emulator::sharedMemory;
}
