#include "tests/support/QuantisedSamples.h"

#include "core/base/SplitMix.h"
#include "core/tensor/StoredTensor.h"
#include "tests/support/Seeds.h"
#include "tests/support/Tensors.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ts::test {
namespace {

using Cell = std::function<double(Index row, Index column)>;

constexpr std::array<float, 16> e2m1Levels{0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0F, -0.5, -1, -1.5, -2, -3, -4, -6};

/// Whole numbers below `limit`.
Cell randomCells(std::uint64_t stream, std::uint64_t limit) {
    return
        [=](Index row, Index column) { return static_cast<double>(splitMix(splitMix(stream, row), column) % limit); };
}

/// Scales that every float type of 16 bits holds.
double scaleAt(Index row, Index column) {
    return (1 + randomCells(9, 100)(row, column)) / 1024;
}

Cell swapped(const Cell& cell) {
    return [cell](Index row, Index column) { return cell(column, row); };
}

TensorPtr matrixOf(Index rows, Index columns, const Cell& cell, DType type = DType::F32) {
    std::vector<double> values;
    values.reserve(rows * columns);
    for (Index at = 0; at < rows * columns; ++at)
        values.push_back(cell(at / columns, at % columns));
    return tensorOf({rows, columns}, values, type);
}

/// A bit stream for each row, or if `isDown` for each column, in elements of `type`.
TensorPtr streamsOf(Index streams, Index length, Index bits, const Cell& code, DType type, bool isDown = false) {
    const auto width = static_cast<Index>(8 * sizeOf(type));
    const Index elements = divideUp(length * bits, width);
    std::string bytes(streams * elements * width / 8, '\0');
    for (Index stream = 0; stream < streams; ++stream) {
        for (Index index = 0; index < length; ++index) {
            const auto value = static_cast<Index>(code(stream, index));
            for (Index bit = 0, at = index * bits; bit < bits; ++bit, ++at) {
                char& byte =
                    bytes[(isDown ? at / width * streams + stream : stream * elements + at / width) * width / 8 +
                          at % width / 8];
                byte = static_cast<char>(byte | (value >> bit & 1) << at % 8);
            }
        }
    }
    return storedTensor(bytesInMemory(bytes), {type, isDown ? Shape{elements, streams} : Shape{streams, elements}});
}

double fp8Level(double code) {
    const auto byte = static_cast<std::byte>(code);
    return static_cast<double>(valueAt({&byte, DType::F8E4M3Fn, 1}, 0));
}

struct Packer {
    Index rows;
    Index columns;

    QuantisedSample sample(Tensors parts, std::string dtype, const Cell& value, std::string config = {}) const {
        for (NamedTensor& part : parts)
            part.name = "m." + part.name;
        const std::vector<double> values = valuesOf(*matrixOf(rows, columns, value));
        return {std::move(parts), std::move(config), std::move(dtype), {rows, columns}, {values.begin(), values.end()}};
    }

    /// Blocks of 24 × 40, which only the config tells.
    QuantisedSample fp8() const {
        const Cell code = [](Index r, Index c) { return randomCells(1, 127)(r, c) + 128 * randomCells(2, 2)(r, c); };
        return sample(
            {{"weight", streamsOf(rows, columns, 8, code, DType::F8E4M3Fn)},
             {"weight_scale_inv", matrixOf(divideUp(rows, 24), divideUp(columns, 40), scaleAt)}},
            "f8_e4m3fn/24x40", [&](Index r, Index c) { return fp8Level(code(r, c)) * scaleAt(r / 24, c / 40); },
            R"({"limit": Infinity, "quantization_config": {"weight_block_size": [24, 40]}})");
    }

    QuantisedSample int8(bool isBitsAndBytes) const {
        const Cell code = randomCells(1, 256);
        const Cell zero = randomCells(2, isBitsAndBytes ? 1 : 9);
        const auto level = [&](Index r, Index c) { return code(r, c) - (code(r, c) < 128 ? 0 : 256) - zero(r, 0); };
        const TensorPtr codes = streamsOf(rows, columns, 8, code, DType::I8);
        const Cell scale = [=](Index r, Index c) { return (isBitsAndBytes ? 127 : 1) * scaleAt(r, c); };
        Tensors parts{{"weight", codes}};
        parts.push_back({isBitsAndBytes ? "SCB" : "weight_scale", reshaped(matrixOf(rows, 1, scale), {rows})});
        if (!isBitsAndBytes)
            parts.push_back({"weight_zero_point", matrixOf(rows, 1, zero, DType::I32)});
        return sample(parts, "int8/channel", [&](Index r, Index c) { return level(r, c) * scaleAt(r, 0); });
    }

    QuantisedSample compressed(Index bits) const {
        const Cell code = randomCells(1, 1U << bits);
        const Cell zero = bits == 4 ? randomCells(2, 16) : Cell([](Index, Index) { return 128; });
        Tensors parts{{"weight_packed", streamsOf(rows, columns, bits, code, DType::I32)},
                      {"weight_scale", matrixOf(rows, columns / 32, scaleAt, DType::BF16)},
                      {"weight_shape", tensorOf({2}, {1.0 * rows, 1.0 * columns}, DType::I64)}};
        if (bits == 4)
            parts.push_back({"weight_zero_point", streamsOf(columns / 32, rows, 4, swapped(zero), DType::I32, true)});
        return sample(parts, "int" + std::to_string(bits) + "/g32",
                      [&](Index r, Index c) { return (code(r, c) - zero(r, c / 32)) * scaleAt(r, c / 32); });
    }

    /// The 3-bit one is of the second version, and the 4-bit one has its groups out of order.
    QuantisedSample gptq(Index bits) const {
        const Index groups = columns / 32;
        const Cell code = randomCells(1, 1U << bits);
        const Cell stored = randomCells(2, 1U << bits);
        const Cell group = bits == 4 ? randomCells(3, groups) : Cell([](Index, Index c) { return c >> 5; });
        const auto value = [&](Index r, Index c) {
            const auto g = static_cast<Index>(group(0, c));
            return (code(r, c) - std::fmod(stored(g, r) + (bits == 3 ? 0 : 1), 1 << bits)) * scaleAt(g, r);
        };
        return sample({{"qweight", streamsOf(rows, columns, bits, code, DType::I32, true)},
                       {"qzeros", streamsOf(groups, rows, bits, stored, DType::I32)},
                       {"scales", matrixOf(groups, rows, scaleAt, DType::F16)},
                       {"g_idx", reshaped(matrixOf(1, columns, group, DType::I32), {columns})}},
                      "int" + std::to_string(bits) + "/g32", value,
                      bits == 3 ? R"({"quantization_config": {"checkpoint_format": "gptq_v2"}})" : "");
    }

    QuantisedSample awq() const {
        const Cell code = randomCells(1, 16);
        const Cell zero = randomCells(2, 16);
        const auto interleaved = [](const Cell& cell) {
            return
                [cell](Index c, Index at) { return cell(c, at / 8 * 8 + std::array{0, 2, 4, 6, 1, 3, 5, 7}[at % 8]); };
        };
        return sample({{"qweight", streamsOf(columns, rows, 4, interleaved(code), DType::I32)},
                       {"qzeros", streamsOf(columns / 32, rows, 4, interleaved(zero), DType::I32)},
                       {"scales", matrixOf(columns / 32, rows, scaleAt, DType::F16)}},
                      "int4/g32",
                      [&](Index r, Index c) { return (code(c, r) - zero(c / 32, r)) * scaleAt(c / 32, r); });
    }

    static double fp4At(Index row, Index column) {
        return e2m1Levels[static_cast<int>(randomCells(1, 16)(row, column))];
    }

    QuantisedSample nvfp4(bool isModelOpt) const {
        const Cell scale = randomCells(2, 127);
        return sample(
            {{isModelOpt ? "weight" : "weight_packed", streamsOf(rows, columns, 4, randomCells(1, 16), DType::U8)},
             {"weight_scale", streamsOf(rows, columns / 16, 8, scale, DType::F8E4M3Fn)},
             {isModelOpt ? "weight_scale_2" : "weight_global_scale", tensorOf({}, {isModelOpt ? 0.25 : 4})}},
            "nvfp4/g16", [&](Index r, Index c) { return fp4At(r, c) * fp8Level(scale(r, c / 16)) / 4; });
    }

    QuantisedSample mxfp4(bool isGptOss) const {
        const Cell exponent = [](Index r, Index c) { return 120 + randomCells(2, 9)(r, c); };
        const TensorPtr codes = streamsOf(rows, columns, 4, randomCells(1, 16), DType::U8);
        const TensorPtr scales = streamsOf(rows, columns / 32, 8, exponent, DType::U8);
        const Cell value = [&](Index r, Index c) { return fp4At(r, c) * std::exp2(exponent(r, c / 32) - 127); };
        if (!isGptOss)
            return sample({{"weight_packed", codes}, {"weight_scale", scales}}, "mxfp4/g32", value);
        const Index half = rows / 2; // two experts
        QuantisedSample experts = Packer{2 * columns, half}.sample(
            {{"weight_blocks", reshaped(codes, {2, half, columns / 32, 16})},
             {"weight_scales", reshaped(scales, {2, half, columns / 32})}},
            "mxfp4/g32", [&](Index c, Index r) { return value(c / columns * half + r, c % columns); });
        experts.shape = {2, columns, half};
        return experts;
    }

    /// With nested scales.
    QuantisedSample nf4() const {
        const Index blocks = rows * columns / 64;
        const Cell code = randomCells(1, 16);
        const Cell absmax = randomCells(2, 256);
        const Cell level = [](Index, Index index) { return (index - 7) / 8.0; };
        const std::string state = R"({"blocksize": 64, "nested_blocksize": 16, "nested_offset": 0.5, "shape": )" +
                                  toText({rows, columns}) + "}";
        const auto flat = [](const TensorPtr& tensor) { return reshaped(tensor, {tensor->count()}); };
        const auto value = [&](Index r, Index c) {
            const Index at = r * columns + c;
            const double scale = level(0, static_cast<Index>(absmax(0, at / 64))) * scaleAt(0, at / 64 / 16) + 0.5;
            return level(0, static_cast<Index>(code(0, at))) * scale;
        };
        return sample(
            {{"weight", streamsOf(
                            1, rows * columns, 4, [&](Index, Index at) { return code(0, at ^ 1); }, DType::BF16)},
             {"weight.absmax", flat(streamsOf(1, blocks, 8, absmax, DType::U8))},
             {"weight.quant_map", flat(matrixOf(1, 16, level))},
             {"weight.nested_absmax", flat(matrixOf(1, divideUp(blocks, 16), scaleAt))},
             {"weight.nested_quant_map", flat(matrixOf(1, 256, level))},
             {"weight.quant_state.bitsandbytes__nf4",
              storedTensor(bytesInMemory(state), {DType::U8, {std::ssize(state)}})}},
            "nf4/g64", value);
    }

    QuantisedSample mlx(Index bits) const {
        const Cell code = randomCells(1, 1U << bits);
        const Cell bias = randomCells(2, 5);
        return sample(
            {{"weight", streamsOf(rows, columns, bits, code, DType::U32)},
             {"scales", matrixOf(rows, columns / 32, scaleAt, DType::F16)},
             {"biases", matrixOf(rows, columns / 32, bias, DType::F16)}},
            "int" + std::to_string(bits) + "/g32",
            [&](Index r, Index c) { return code(r, c) * scaleAt(r, c / 32) + bias(r, c / 32); },
            R"({"quantization": {"bits": 4, "group_size": 64, "m": {"group_size": 32, "bits": )" +
                std::to_string(bits) + "}}}");
    }
};

const std::map<std::string, std::function<QuantisedSample(const Packer&)>>& packers() {
    static const std::map<std::string, std::function<QuantisedSample(const Packer&)>> all{
        {"fp8", [](const Packer& packer) { return packer.fp8(); }},
        {"int8", [](const Packer& packer) { return packer.int8(false); }},
        {"bitsandbytes int8", [](const Packer& packer) { return packer.int8(true); }},
        {"compressed int4", [](const Packer& packer) { return packer.compressed(4); }},
        {"compressed int8", [](const Packer& packer) { return packer.compressed(8); }},
        {"gptq2", [](const Packer& packer) { return packer.gptq(2); }},
        {"gptq3", [](const Packer& packer) { return packer.gptq(3); }},
        {"gptq4", [](const Packer& packer) { return packer.gptq(4); }},
        {"awq", [](const Packer& packer) { return packer.awq(); }},
        {"compressed nvfp4", [](const Packer& packer) { return packer.nvfp4(false); }},
        {"modelopt", [](const Packer& packer) { return packer.nvfp4(true); }},
        {"compressed mxfp4", [](const Packer& packer) { return packer.mxfp4(false); }},
        {"gpt-oss", [](const Packer& packer) { return packer.mxfp4(true); }},
        {"nf4", [](const Packer& packer) { return packer.nf4(); }},
        {"mlx5", [](const Packer& packer) { return packer.mlx(5); }},
        {"mlx6", [](const Packer& packer) { return packer.mlx(6); }}};
    return all;
}

} // namespace

std::string QuantisedSample::outline() const {
    std::string text = config;
    for (const NamedTensor& part : parts) {
        std::string bytes = bytesOf(*part.tensor).substr(0, 128);
        std::ranges::replace(bytes, '\n', '\v');
        text += "\n" + part.name + " " + std::string(part.tensor->dtypeName()) + " ";
        for (const Index extent : part.tensor->shape())
            text += std::to_string(extent) + ",";
        text += " " + bytes;
    }
    return text;
}

std::vector<std::string> quantisedSchemes() {
    std::vector<std::string> names;
    for (const auto& [name, _] : packers())
        names.push_back(name);
    return names;
}

QuantisedSample quantisedSample(const std::string& scheme, Index rows, Index columns) {
    QuantisedSample sample = packers().at(scheme)({rows, columns});
    seed(sample.outline());
    return sample;
}

} // namespace ts::test
