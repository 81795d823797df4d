#include "core/example/Training.h"

#include "core/base/SplitMix.h"
#include "core/tensor/Values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ts {
namespace {

constexpr std::size_t inputs = 8;
constexpr std::size_t hidden = 32;
constexpr int batch = 48;
constexpr int steps = 1200;
constexpr int stepsInEpoch = 200;

using Input = std::array<float, inputs>;

/// One hidden layer. A unit has its input weights, and then its weight in the output.
class Training {
public:
    explicit Training(bool half) : m_half(half) {
        for (Unit& unit : m_weights)
            std::ranges::generate(unit, [this] { return 0.3F * uniform(); });
    }

    std::string run() {
        std::string log;
        for (int step = 0; step < steps; ++step) {
            const float rate =
                0.06F * std::min(static_cast<float>(step + 1) / 80, 1.1F - static_cast<float>(step) / steps);
            const float scale = m_half ? std::ldexp(1.0F, 6 + step / 75) : 1;
            std::array<Unit, hidden> gradients{};
            float loss = 0;
            for (int sample = 0; sample < batch; ++sample)
                loss += learnFrom(nextInput(sample == 0 && step % 470 == 469), scale, gradients) / batch;
            float squares = 0;
            for (std::size_t unit = 0; unit < hidden; ++unit) {
                for (std::size_t i = 0; i <= inputs; ++i) {
                    const float gradient = rounded(gradients[unit][i]) / scale;
                    squares += gradient * gradient;
                    m_weights[unit][i] -= rate * gradient;
                }
            }
            log += R"({"step": )" + std::to_string(step) + field("epoch", static_cast<float>(step) / stepsInEpoch) +
                   field("loss", loss) + field("grad_norm", std::sqrt(squares)) + field("lr", rate) +
                   (m_half ? field("loss_scale", scale) : "") + "}\n";
        }
        return log;
    }

private:
    using Unit = std::array<float, inputs + 1>;

    static std::string field(const std::string& key, float value) {
        return ", \"" + key + "\": " +
               (std::isnan(value)   ? "NaN"
                : std::isinf(value) ? "Infinity"
                                    : exactText(value, DType::F32));
    }

    float uniform() { return static_cast<float>(splitMix(7, m_draws++) >> 40U) * 0x1p-23F - 1; }
    float rounded(float value) const { return m_half ? halfToFloat(floatToHalf(value)) : value; }

    Input nextInput(bool isOutlier) {
        Input x{};
        std::ranges::generate(x, [&] { return uniform() * (isOutlier ? 14.0F : 1.5F); });
        return x;
    }

    /// Adds one sample's scaled gradient, and returns its squared error.
    float learnFrom(const Input& x, float scale, std::array<Unit, hidden>& gradients) const {
        std::array<float, hidden> activations{};
        float output = 0;
        for (std::size_t unit = 0; unit < hidden; ++unit) {
            activations[unit] =
                std::max(rounded(std::inner_product(x.begin(), x.end(), m_weights[unit].begin(), 0.0F)), 0.0F);
            output += activations[unit] * m_weights[unit].back();
        }
        const float error = rounded(output) - (std::abs(x[0] + x[1]) + std::sin(2 * x[2]) - std::abs(x[3] - x[4]));
        const float slope = rounded(2 * error * scale / batch);
        for (std::size_t unit = 0; unit < hidden; ++unit) {
            gradients[unit].back() += slope * activations[unit];
            for (std::size_t i = 0; i < inputs && activations[unit] > 0; ++i)
                gradients[unit][i] += slope * m_weights[unit].back() * x[i];
        }
        return error * error;
    }

    bool m_half;
    std::uint64_t m_draws = 0;
    std::array<Unit, hidden> m_weights{};
};

} // namespace

std::string exampleTrainingLog(bool half) {
    return Training(half).run();
}

} // namespace ts
