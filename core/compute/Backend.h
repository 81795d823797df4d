#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"
#include "core/compute/DiffSums.h"
#include "core/compute/Forecast.h"
#include "core/compute/Rotation.h"
#include "core/compute/Scan.h"

namespace ts {

/// The kinds of pass, which differ in what they cost.
enum class PassKind { Diff, Scan, Rotation };

/// What a caller means to do with a tensor.
struct Demand {
    /// As `passes`: the tensor is on show, and nobody waits for keep().
    static constexpr int whileShown = 0;

    PassKind kind = PassKind::Scan;
    int passes = whileShown;
    /// Of the whole job, if the same is to be done with further tensors.
    Index elementsInAll = 0;
};

/// Keeps a tensor in a backend's own memory for as long as it lives.
using Lease = std::shared_ptr<const void>;

/// Where the arithmetic on whole tensors runs. Every call streams its tensors, so memory does not grow with them, and
/// may be made from several threads at once. It throws Cancelled when asked to stop, and an Error if a read fails.
class Backend {
public:
    virtual ~Backend() = default;

    /// For people, as in "CPU, AVX2".
    virtual std::string name() const = 0;
    /// Why the work runs where it does, if there was a choice.
    virtual std::string reason() const { return {}; }
    /// Trouble that it got round, such as a GPU that failed.
    virtual std::vector<Problem> warnings() const { return {}; }

    virtual Stats stats(const Tensor& tensor, const Control& control) const = 0;
    /// The tensors must have equal counts.
    virtual DiffSums diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                          const Control& control) const = 0;
    virtual ScanResult scan(const ScanRequest& request, const Control& control) const = 0;
    virtual Forecast forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const = 0;
    /// The tensor's row-major values are rows of the rotation's length.
    virtual RotationSums rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                                      const Control& control) const = 0;
    /// Rotates `count` elements from `first`, which are whole rows, into elements of the rotation's resultType().
    virtual void rotateRows(const Rotation& rotation, const Tensor& rows, Index first, Index count,
                            std::byte* out) const = 0;

    /// Copies the tensor to the backend's own memory if that is worth it and there is room; else it returns null.
    /// Later calls on that tensor, in any shape, and on its RotatedRows then move only their results.
    virtual Lease keep(const TensorPtr& /*tensor*/, const Demand& /*demand*/, const Control& /*control*/) const {
        return nullptr;
    }
    virtual bool keeps(const Tensor& /*tensor*/) const { return false; }
    /// How many of these elements a call of rotateRows() should take, as each call waits for a device; or 0 for any.
    virtual Index rotatesAtOnce(const Tensor& /*rows*/) const { return 0; }
};

using BackendPtr = std::shared_ptr<const Backend>;

} // namespace ts
