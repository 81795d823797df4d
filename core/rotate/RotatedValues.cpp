#include "core/rotate/RotatedValues.h"

#include "core/base/Bytes.h"
#include "core/base/SplitMix.h"
#include "core/compute/Chunks.h"
#include "core/compute/RotatedRows.h"
#include "core/cpu/Parallel.h"
#include "core/dumps/NpyHeader.h"
#include "core/rotate/BoxWriter.h"
#include "core/rotate/LongRows.h"
#include "core/tensor/Assembled.h"
#include "core/tensor/Views.h"

#include <cstring>

namespace ts {
namespace {

/// Neighbours of a matrix's values that were read in one call, in the places that they have there.
class ReadAhead final : public Tensor {
public:
    explicit ReadAhead(const Tensor& source) : Tensor(source.type(), source.shape()), m_source(source) {}

    void load(Index first, Index count) {
        m_first = first;
        m_values = m_buffer.read(m_source, first, count);
    }
    void readRange(Index first, Index count, std::byte* out) const override {
        std::memcpy(out, m_values.part(first - m_first, count).data, count * sizeOf(type()));
    }

private:
    const Tensor& m_source;
    ChunkBuffer m_buffer;
    Index m_first = 0;
    Values m_values{};
};

/// The values of a box of [outer, inner, dim], turned back to [outer, dim, inner].
std::string readUnturned(const Tensor& rows, Index first, const Shape& extent) {
    const std::size_t size = sizeOf(rows.type());
    std::string values(countOf(extent) * size, '\0');
    auto* const out = reinterpret_cast<std::byte*>(values.data());
    if (extent[1] == 1) {
        rows.readRange(first, countOf(extent), out);
    } else {
        ChunkBuffer buffer;
        copyStrided(buffer.read(rows, first, countOf(extent)).data, rowMajorStrides(extent), out,
                    {extent[1] * extent[2], 1, extent[1]}, extent, size);
    }
    return values;
}

double elementOf(const std::string& values, DType type, Index i) {
    return type == DType::F64 ? load<double>(&values[i * sizeof(double)]) : load<float>(&values[i * sizeof(float)]);
}

/// From f64 to f32.
void narrow(std::string& values) {
    const std::size_t count = values.size() / sizeof(double);
    for (std::size_t i = 0; i < count; ++i) {
        const auto value = static_cast<float>(load<double>(&values[i * sizeof(double)]));
        std::memcpy(&values[i * sizeof value], &value, sizeof value);
    }
    values.resize(count * sizeof(float));
}

} // namespace

TensorPtr rotatedRows(const RotationStudy& study, BackendPtr backend) {
    TensorPtr rows = study.rows();
    if (hasFewLongRows(*rows, study.plan))
        return rotatedLongRows(std::move(rows), study.plan, std::move(backend));
    return std::make_shared<RotatedRows>(std::move(rows), study.plan, std::move(backend));
}

TensorPtr rotatedTensor(const RotationStudy& study, BackendPtr backend) {
    const Shape folded = foldedAround(study.tensor->shape(), study.axis);
    const TensorPtr rows = reshaped(rotatedRows(study, std::move(backend)), {folded[0], folded[2], folded[1]});
    return reshaped(folded[2] == 1 ? rows : permuted(rows, {0, 2, 1}), study.tensor->shape());
}

RotatedValues collectRotated(const RotationStudy& study, Index count, OutputFile* file, const BackendPtr& backend,
                             const Control& control) {
    const TensorPtr rows = rotatedRows(study, backend);
    const DType stored = study.tensor->type() == DType::F64 ? DType::F64 : DType::F32;
    const std::string header = npyHeader(stored, study.tensor->shape());
    if (file && stored == DType::F32 && study.after.absMax > std::numeric_limits<float>::max())
        throw Error({.file = file->path(),
                     .cause = "the rotated values are too large for f32",
                     .remedy = "use a smaller scale"});

    // A piece holds whole rows unless they are very long. They lie scattered over the result unless they run along its
    // last axis.
    const Shape folded = foldedAround(study.tensor->shape(), study.axis);
    const Shape turned{folded[0], folded[2], folded[1]};
    if (file && folded[2] > 1)
        file->seekablePath();
    if (file)
        file->write(header);
    const Tiling pieces(Box::whole(turned),
                        hasFewLongRows(*rows, study.plan) ? pieceElements : std::max(pieceElements, study.plan.dim));
    RotatedValues result{std::vector<double>(std::min(count, rows->count()))};
    std::optional<BoxWriter> writer;
    if (file)
        writer.emplace(*file, header.size(), folded, sizeOf(stored));
    const auto collect = [&](const Tensor& source, Index piece) -> std::function<void()> {
        control.check();
        const Box box = pieces[piece];
        const Box place{{box.start[0], box.start[2], box.start[1]}, {box.extent[0], box.extent[2], box.extent[1]}};
        std::string values = readUnturned(source, flatIndexOf(box.start, turned), box.extent);
        double sum = 0;
        forEachRunOfBox(folded, place, [&, type = rows->type(), next = Index{0}](Index first, Index length) mutable {
            double total = sum;
            for (Index position = first; position < first + length; ++position) {
                const double value = elementOf(values, type, next++);
                total += (static_cast<double>(splitMix(0, position) >> 40U) * 0x1p-23 - 1) * value;
                if (position < count)
                    result.first[position] = value;
            }
            sum = total;
        });
        if (file && rows->type() != stored)
            narrow(values);
        return [&, piece, place, sum, bytes = file ? std::move(values) : std::string()]() mutable {
            result.checksum += sum / std::sqrt(static_cast<double>(rows->count()));
            if (writer)
                writer->add(place, std::move(bytes));
            control.report(static_cast<double>(piece + 1) / static_cast<double>(pieces.count()));
        };
    };
    const Index atOnce = backend->rotatesAtOnce(*study.rows());
    const Index batch = atOnce > 0 ? std::max<Index>(atOnce / pieces[0].count(), 1) : pieces.count();
    ReadAhead ahead(*rows);
    for (Index first = 0; first < pieces.count(); first += batch) {
        const Index length = std::min(batch, pieces.count() - first);
        if (atOnce > 0) {
            const Index start = flatIndexOf(pieces[first].start, turned);
            const Box last = pieces[first + length - 1];
            ahead.load(start, flatIndexOf(last.start, turned) + last.count() - start);
        }
        runOnAllCores(length, [&](Index piece) { return collect(atOnce > 0 ? ahead : *rows, first + piece); });
    }
    if (writer) {
        writer->flush();
        file->commit();
    }
    return result;
}

} // namespace ts
