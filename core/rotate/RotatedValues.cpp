#include "core/rotate/RotatedValues.h"

#include "core/base/Bytes.h"
#include "core/base/LruCache.h"
#include "core/base/SplitMix.h"
#include "core/compute/Chunks.h"
#include "core/cpu/Parallel.h"
#include "core/dumps/NpyHeader.h"
#include "core/rotate/BoxWriter.h"
#include "core/rotate/LongRows.h"
#include "core/tensor/Assembled.h"
#include "core/tensor/Views.h"

#include <cstring>

namespace ts {
namespace {

class RotatedRows final : public Tensor {
public:
    RotatedRows(TensorPtr rows, const RotationPlan& plan, BackendPtr backend)
        : Tensor(plan.resultType(), rows->shape()), m_rows(std::move(rows)), m_rotation(plan),
          m_backend(std::move(backend)) {}

    bool isScattered() const override { return m_rows->isScattered(); }

    void readBox(const Box& box, std::byte* out) const override {
        const Index dim = m_rotation.dim;
        const Index step = std::max<Index>(readElements(*m_rows) / dim, 1);
        const std::size_t size = sizeOf(type());
        for (Index row = box.start[0], end = row + box.extent[0]; row < end; row += step) {
            const Index rows = std::min(step, end - row);
            if (box.extent[1] == dim) {
                rotate(row, rows, out);
            } else {
                const auto whole = wholeRows(row, rows);
                copyStrided(whole->data() + box.start[1] * size, {dim, 1}, out, {box.extent[1], 1},
                            {rows, box.extent[1]}, size);
            }
            out += rows * box.extent[1] * size;
        }
    }

private:
    using Rows = std::vector<std::byte>;

    void rotate(Index first, Index rows, std::byte* out) const {
        ChunkBuffer buffer;
        m_backend->rotateRows(m_rotation, buffer.read(*m_rows, first * m_rotation.dim, rows * m_rotation.dim), out);
    }

    /// A long row is read in many parts, each of which needs all of it rotated.
    std::shared_ptr<const Rows> wholeRows(Index first, Index rows) const {
        if (auto known = m_recent.find({first, rows}))
            return known;
        auto result = std::make_shared<Rows>(rows * m_rotation.dim * sizeOf(type()));
        rotate(first, rows, result->data());
        m_recent.insert({first, rows}, result);
        return result;
    }

    TensorPtr m_rows;
    Rotation m_rotation;
    BackendPtr m_backend;
    mutable LruCache<std::pair<Index, Index>, Rows> m_recent{4};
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
    TensorPtr rows = rowsAlong(study.tensor, study.axis);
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
    runOnAllCores(pieces.count(), [&](Index piece) -> std::function<void()> {
        control.check();
        const Box box = pieces[piece];
        const Box place{{box.start[0], box.start[2], box.start[1]}, {box.extent[0], box.extent[2], box.extent[1]}};
        std::string values = readUnturned(*rows, flatIndexOf(box.start, turned), box.extent);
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
    });
    if (writer) {
        writer->flush();
        file->commit();
    }
    return result;
}

} // namespace ts
