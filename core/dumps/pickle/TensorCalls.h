#pragma once

#include "core/dumps/pickle/Storages.h"
#include "core/tensor/StoredTensor.h"

namespace ts::pickle {

/// Turns the calls with which torch and numpy rebuild their tensors into lazy tensors.
class TensorCalls {
public:
    /// `paddle`: all u2 arrays are bfloat16, and not only those that Paddle has marked.
    TensorCalls(Meaning& meaning, const Storages& storages, bool paddle)
        : m_meaning(meaning), m_storages(storages), m_paddle(paddle) {}

    /// Throws Unsupported for a sound tensor that we do not read, and an Error for anything else that is no tensor.
    TensorPtr tensorOf(Ref call);
    /// The same for a NumPy scalar.
    TensorPtr scalar(Ref call);

private:
    Storage storageOf(Ref value);
    TensorPtr view(Ref call, const Storage& storage, std::optional<DType> type, Ref meta);
    TensorPtr typedView(Ref call);
    TensorPtr quantised(Ref call);
    std::vector<double> numbersOf(Ref value, Index count);
    TensorPtr sparse(Ref call);
    TensorPtr part(Ref call);
    TensorPtr array(Ref call, Ref data, Ref dtype, Shape shape, Shape strides);
    TensorPtr reconstructed(Ref call);
    TensorPtr masked(Ref call);
    TensorPtr fromBuffer(Ref call);

    Meaning& m_meaning;
    const Storages& m_storages;
    bool m_paddle;
    std::unordered_map<Ref, Storage> m_knownStorages;
    std::unordered_map<Ref, TensorPtr> m_knownTensors;
};

} // namespace ts::pickle
