#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"
#include "core/compute/DiffSums.h"
#include "core/compute/Forecast.h"
#include "core/compute/Rotation.h"
#include "core/compute/Scan.h"

namespace ts {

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
    /// Rotates whole rows that are in memory, into elements of the rotation's resultType().
    virtual void rotateRows(const Rotation& rotation, Values rows, std::byte* out) const = 0;
};

using BackendPtr = std::shared_ptr<const Backend>;

} // namespace ts
