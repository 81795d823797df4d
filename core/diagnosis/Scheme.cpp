#include "core/diagnosis/Scheme.h"

#include "core/base/Text.h"
#include "core/compute/Chunks.h"
#include "core/cpu/CpuBackend.h"

#include <algorithm>

namespace ts {
namespace {

/// The first number that follows `mark`.
std::optional<int> numberAfter(std::string_view text, std::string_view mark) {
    const std::size_t start = text.find_first_of("0123456789", text.find(mark));
    if (start == std::string_view::npos)
        return std::nullopt;
    return parseNumber<int>(text.substr(start, text.find_first_not_of("0123456789", start) - start));
}

/// Calls `visit(block, value)` for each finite value. Blocks are numbered row by row.
template <class Visit>
void forEachInBlocks(const Tensor& tensor, Index first, Index end, Index width, const Control& control, Visit visit) {
    const Index columns = tensor.shape().empty() ? 1 : tensor.shape().back();
    ChunkBuffer buffer;
    std::vector<double> values;
    for (Index column = 0; first < end; first += std::ssize(values)) {
        control.check();
        values.resize(std::min<Index>(1 << 15, end - first));
        bestKernels().widen(buffer.read(tensor, first, std::ssize(values)), values.data());
        for (const double value : values) {
            if (std::isfinite(value))
                visit(column / width, value);
            column = column + 1 == columns ? 0 : column + 1;
        }
    }
}

} // namespace

Scheme::Scheme(std::string_view dtype) {
    const std::string_view code = dtype.substr(0, dtype.find('/'));
    const std::string_view block = dtype.substr(code.size());
    m_bits = std::clamp(numberAfter(code, "").value_or(8), 1, 32);
    if (const std::string_view format = code == "mxfp8" ? "_e4m3" : code.substr(std::min(code.find("_e"), code.size()));
        !format.empty()) {
        // Rounding to m bits of mantissa costs 0.21 × 2⁻ᵐ in the RMS. Four bits of exponent span any block.
        m_mantissaError = std::ldexp(0.21, -numberAfter(format, "m").value_or(3));
        m_hasWideRange = m_bits == 8;
    }
    if (block.starts_with("/g")) {
        m_rows = 1;
        m_columns = numberAfter(block, "g").value_or(0);
    } else if (block == "/channel") {
        m_rows = 1;
    } else if (block.find('x') != std::string_view::npos) {
        m_rows = numberAfter(block, "").value_or(0);
        m_columns = numberAfter(block, "x").value_or(0);
    } else if (block.empty() && code.find("int") == std::string_view::npos) { // GGUF's
        m_rows = 1;
        m_columns = m_bits <= 2 ? 256 : 32;
    }
}

double Scheme::leastError() const {
    // The largest of a few dozen normal values is twice their RMS, and rounding to a step costs step / √12.
    return std::max(2 * step() / std::sqrt(12.0), m_mantissaError);
}

double Scheme::errorOn(const Tensor& values, bool hasOwnLayout, const Control& control) const {
    const Index columns = values.shape().empty() ? 1 : values.shape().back();
    const Index width = hasOwnLayout && m_columns > 0 ? m_columns : columns;
    const Index band = hasOwnLayout && m_rows > 0 ? m_rows * columns : values.count();
    double lost = 0;
    double squares = 0;
    for (Index first = 0; first < values.count() && step() > 0; first += band) {
        const Index end = std::min(first + band, values.count());
        std::vector<double> steps(divideUp(columns, width));
        forEachInBlocks(values, first, end, width, control, [&](Index block, double value) {
            steps[block] = std::max(steps[block], std::abs(value) * step());
        });
        forEachInBlocks(values, first, end, width, control, [&](Index block, double value) {
            // A value within half a step of 0 is lost whole.
            lost += 2 * std::abs(value) < steps[block] ? value * value : steps[block] * steps[block] / 12;
            squares += value * value;
        });
    }
    return std::max(squares > 0 ? std::sqrt(lost / squares) : 0, leastError());
}

} // namespace ts
