#pragma once

#include <functional>
#include <stop_token>

namespace ts {

/// Thrown out of work that was asked to stop. It is no std::exception, so handlers of errors let it through.
struct Cancelled {};

/// How long work is stopped and watched. The default is never stopped and tells nobody.
struct Control {
    std::stop_token stop;
    /// Takes the finished fraction, from any thread.
    std::function<void(double)> onProgress;

    void check() const {
        if (stop.stop_requested())
            throw Cancelled{};
    }

    void report(double fraction) const {
        if (onProgress)
            onProgress(fraction);
    }

    /// The control of a step that makes up `from` to `to` of this work.
    Control part(double from, double to) const {
        if (!onProgress)
            return *this;
        return {stop, [report = onProgress, from, to](double fraction) { report(from + fraction * (to - from)); }};
    }

    /// The control of a step whose progress does not count.
    Control quiet() const { return {stop, {}}; }
};

} // namespace ts
