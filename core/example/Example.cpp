#include "core/example/Example.h"

#include "core/base/InputFile.h"
#include "core/base/OutputFile.h"
#include "core/base/SplitMix.h"
#include "core/dumps/NpzWriter.h"
#include "core/example/Profiling.h"
#include "core/example/Training.h"
#include "core/tensor/StoredTensor.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <numeric>

namespace ts {
namespace {

constexpr Index batch = 2;
constexpr Index length = 64;
constexpr Index tokens = batch * length;
constexpr Index width = 64;
constexpr Index heads = 4;
constexpr Index hidden = 160;
constexpr Index vocabulary = 96;
constexpr int layers = 5;
constexpr int loudLayer = 3;

/// Row-major, with one row for each token.
using Matrix = std::vector<float>;

class Model {
public:
    explicit Model(bool half) : m_half(half) {}

    std::vector<NamedTensor> run() {
        Matrix state = record("embed", embed());
        for (int layer = 0; layer < layers; ++layer) {
            const std::string name = "h." + std::to_string(layer);
            add(state, attention(name + ".attn", record(name + ".ln_1", normalise(state))));
            add(state, mlp(name + ".mlp", record(name + ".ln_2", normalise(state)), layer == loudLayer ? 103.5F : 1));
            state = record(name + ".out", state);
        }
        record("logits", linear(record("ln_f", normalise(state)), vocabulary));
        return std::move(m_recorded);
    }

private:
    double uniform() { return (static_cast<double>(splitMix(2026, m_draws++) >> 11U) + 0.5) * 0x1p-53; }

    float gaussian() {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return static_cast<float>(radius * std::cos(2 * std::numbers::pi * uniform()));
    }

    Matrix record(const std::string& name, Matrix values, Shape shape = {}) {
        if (shape.empty())
            shape = {batch, length, std::ssize(values) / tokens};
        if (!m_half) {
            m_recorded.push_back({name, tensorInMemory(DType::F32, shape, values)});
            return values;
        }
        std::vector<std::uint16_t> bits(values.size());
        std::ranges::transform(values, bits.begin(), floatToHalf);
        std::ranges::transform(bits, values.begin(), halfToFloat);
        m_recorded.push_back({name, tensorInMemory(DType::F16, shape, bits)});
        return values;
    }

    /// Random token vectors, plus waves for the position, plus two outlier channels.
    Matrix embed() {
        Matrix state(tokens * width);
        for (Index token = 0; token < tokens; ++token)
            for (Index channel = 0; channel < width; ++channel)
                state[token * width + channel] =
                    0.5F * gaussian() +
                    (channel == 11   ? 4.0F
                     : channel == 45 ? -3.0F
                                     : 0.0F) +
                    static_cast<float>(
                        std::sin(static_cast<double>(token % length) * std::pow(0.93, channel) + channel % 2));
        return state;
    }

    static void add(Matrix& state, const Matrix& update) {
        std::ranges::transform(state, update, state.begin(), std::plus());
    }

    static Matrix normalise(Matrix values) {
        for (auto row = values.begin(); row != values.end(); row += width) {
            const float rms = std::sqrt(std::inner_product(row, row + width, row, 0.0F) / width);
            std::transform(row, row + width, row, [rms](float value) { return value / rms; });
        }
        return values;
    }

    /// Multiplies by the next random weights, which are the same in both runs.
    Matrix linear(const Matrix& input, Index outputs, float gain = 1) {
        const Index inputs = std::ssize(input) / tokens;
        Matrix weights(inputs);
        Matrix output(tokens * outputs);
        for (Index column = 0; column < outputs; ++column) {
            std::ranges::generate(weights, [&] { return gaussian() * gain / std::sqrt(static_cast<float>(inputs)); });
            for (Index token = 0; token < tokens; ++token)
                output[token * outputs + column] =
                    std::inner_product(weights.begin(), weights.end(), &input[token * inputs], 0.0F);
        }
        return output;
    }

    Matrix attention(const std::string& name, const Matrix& input) {
        constexpr Index headWidth = width / heads;
        const Matrix qkv = record(name + ".qkv", linear(input, 3 * width));
        const auto at = [&](Index line, Index position, Index part) {
            return &qkv[((line / length / heads * length + position) * 3 + part) * width +
                        line / length % heads * headWidth];
        };
        // A line is one query of one head of one sequence. It sees the keys up to its own.
        Matrix probabilities(batch * heads * length * length);
        for (Index line = 0; line < batch * heads * length; ++line) {
            float* row = &probabilities[line * length];
            const Index query = line % length;
            for (Index key = 0; key <= query; ++key)
                row[key] = std::exp(
                    std::inner_product(at(line, query, 0), at(line, query, 0) + headWidth, at(line, key, 1), 0.0F) / 4);
            const float total = std::accumulate(row, row + query + 1, 0.0F);
            std::transform(row, row + query + 1, row, [total](float weight) { return weight / total; });
        }
        probabilities = record(name + ".probs", probabilities, {batch, heads, length, length});
        Matrix mixed(tokens * width);
        for (Index line = 0; line < batch * heads * length; ++line) {
            float* out =
                &mixed[(line / length / heads * length + line % length) * width + line / length % heads * headWidth];
            for (Index key = 0; key <= line % length; ++key)
                for (Index i = 0; i < headWidth; ++i)
                    out[i] += probabilities[line * length + key] * at(line, key, 2)[i];
        }
        return record(name + ".proj", linear(mixed, width, 0.5F));
    }

    /// A gated MLP whose inner values are `gain` squared times too large, which its last weights undo.
    Matrix mlp(const std::string& name, const Matrix& input, float gain) {
        const Matrix gate = record(name + ".gate", linear(input, hidden, gain));
        Matrix product = record(name + ".up", linear(input, hidden, gain));
        std::ranges::transform(gate, product, product.begin(),
                               [](float g, float up) { return g / (1 + std::exp(-g)) * up; });
        return record(name + ".down", linear(record(name + ".act", product), width, 0.5F / (gain * gain)));
    }

    bool m_half;
    std::uint64_t m_draws = 0;
    std::vector<NamedTensor> m_recorded;
};

/// Replacing the file would take it from under another window that has it open.
std::string writeIfDifferent(const std::string& path, const std::string& content) {
    std::error_code absent;
    if (std::filesystem::file_size(path, absent) != content.size() ||
        openInputFile(path)->read(0, content.size()) != content)
        writeWholeFile(path, content);
    return path;
}

} // namespace

ExamplePaths writeExample(const std::string& folder) {
    createFolder(folder);
    return {writeIfDifferent(std::filesystem::path(folder) / "fp32.npz", npzArchive(Model(false).run())),
            writeIfDifferent(std::filesystem::path(folder) / "fp16.npz", npzArchive(Model(true).run())),
            writeIfDifferent(std::filesystem::path(folder) / "fp32.jsonl", exampleTrainingLog(false)),
            writeIfDifferent(std::filesystem::path(folder) / "fp16.jsonl", exampleTrainingLog(true)),
            writeIfDifferent(std::filesystem::path(folder) / "fp32.trace.json", exampleTrace(false)),
            writeIfDifferent(std::filesystem::path(folder) / "fp16.trace.json", exampleTrace(true))};
}

} // namespace ts
