#pragma once

#include "gpu/host/Pipeline.h"

#include <map>

namespace ts::gpu {

/// The tensors whose values are on the device: copies that a Lease keeps there, their rotations, and DeviceTensors.
///
/// No lock is held while a tensor is read or the GPU is waited for. A thread that waits in the scheduler takes on other
/// tasks, which may come here too. So two calls for one tensor may both upload it.
class Residents {
public:
    explicit Residents(Device& device);

    /// As Backend::keep(), whatever it is wanted for.
    Lease keep(const TensorPtr& tensor, const Control& control);
    bool has(const Tensor& tensor) const;
    /// RotatedRows are rotated on the device if their rows are kept. The last rotation stays as long as those do.
    Input find(const Tensor& tensor, const Control& control);

private:
    class Store;
    struct Copy;

    std::shared_ptr<Copy> copyOf(const Tensor& tensor) const;
    std::shared_ptr<const Copy> rotationOf(Copy& rows, const Rotation& rotation, const Control& control);

    Device& m_device;
    /// A Lease may outlive the backend.
    std::shared_ptr<Store> m_store;
    mutable std::mutex m_mutex;
    std::map<const Tensor*, std::weak_ptr<Copy>> m_copies;
};

} // namespace ts::gpu
