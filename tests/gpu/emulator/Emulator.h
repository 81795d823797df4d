#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

/// A GPU on the CPU, which checks the logic of kernels and host code and says nothing of their speed.
///
/// Each thread of a block is a fiber, and a warp runs as far as it can before the next starts, so a missing barrier
/// gives a wrong answer in one order or the other. Streams do nothing until they are waited for, so a missing wait does
/// too. New memory is filled with NaN. The limits are those of compute capability 7.5.
namespace ts::emulator {

struct Machine {
    /// 0 without a driver.
    int driverVersion = 13'000;
    int gpus = 1;
    /// Runs blocks, warps and lanes from last to first.
    bool backwards = false;
    /// Each is the number of the call, from 1, that fails; 0 for none.
    long failingAllocation = 0;
    long refusedLaunch = 0;
    /// This launch is accepted and then faults, after which every wait fails, as on a real GPU.
    long faultingLaunch = 0;
    /// This launch is accepted and does nothing.
    long lostLaunch = 0;
    /// This copy to the host gives bytes of all ones.
    long spoiltDownload = 0;
    /// Lets threads through __syncthreads without waiting.
    bool ignoresBarriers = false;

    bool faulted = false;
    long driverCalls = 0;
    long allocations = 0;
    long launches = 0;
    long downloads = 0;
    long waits = 0;
    /// Of the last launch.
    int gpuUsed = -1;
    std::size_t bytesUploaded = 0;
    std::size_t bytesDownloaded = 0;
    std::size_t bytesInUse = 0;
};

Machine& machine();

/// Memory on a GPU, as another library would hold it. The bytes arrive by work on that GPU's legacy stream, which has
/// been queued and not yet done.
std::shared_ptr<const void> foreignMemory(const std::string& bytes, int gpu);

/// Runs one block, or returns false if its threads deadlock or it writes past its shared memory.
bool runBlock(unsigned threads, std::size_t sharedBytes, const std::function<void()>& body);

} // namespace ts::emulator
