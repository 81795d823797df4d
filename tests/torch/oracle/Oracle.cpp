#include "tests/torch/oracle/Oracle.h"

#include <ATen/ATen.h>
#include <torch/csrc/jit/serialization/pickle.h>

namespace ts::oracle {
namespace {

Numbers numbersOf(const at::Tensor& tensor) {
    const at::Tensor flat = tensor.to(at::kDouble).contiguous();
    return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

Saved saved(const at::Tensor& tensor) {
    const std::vector<char> bytes = torch::jit::pickle_save(tensor);
    return {{bytes.begin(), bytes.end()},
            tensor.sizes().vec(),
            numbersOf(tensor.is_quantized() ? tensor.dequantize() : tensor)};
}

at::Tensor sylvester(std::int64_t order) {
    return order == 1 ? at::ones({1, 1}, at::kDouble)
                      : at::kron(at::tensor({1.0, 1.0, 1.0, -1.0}).view({2, 2}), sylvester(order / 2));
}

} // namespace

std::vector<Saved> savedTensors() {
    at::manual_seed(1);
    std::vector<Saved> all{saved(at::quantize_per_channel(at::randn({3, 5}), at::tensor({0.5, 0.25, 0.125}),
                                                          at::tensor({1, 0, -2}, at::kLong), 0, at::kQInt8))};
    for (const at::ScalarType type : {at::kDouble, at::kFloat, at::kHalf, at::kBFloat16, at::kLong, at::kInt,
                                      at::kShort, at::kChar, at::kByte, at::kBool})
        all.push_back(saved((at::rand({6, 7, 8}) * 100).to(type).permute({2, 0, 1}).slice(1, 1, 6, 2)));
    return all;
}

Numbers rounded(const Numbers& values, bool half) {
    return numbersOf(at::tensor(values).to(at::kFloat).to(half ? at::kHalf : at::kBFloat16));
}

Figures figuresOf(const Numbers& baseline, const Numbers& target, double rtol, double atol) {
    const at::Tensor x = at::tensor(baseline);
    const at::Tensor y = at::tensor(target);
    const at::Tensor d = (y - x).abs();
    return {(1 - 2 * x.dot(y) / (x.dot(x) + y.dot(y))).item<double>(),
            d.mean().item<double>(),
            at::mse_loss(x, y).sqrt().item<double>(),
            at::cosine_similarity(x, y, 0).item<double>(),
            20 * (x.norm() / d.norm()).log10().item<double>(),
            d.quantile(0.95).item<double>(),
            d.max().item<double>(),
            y.std().item<double>(),
            d.argmax().item<std::int64_t>(),
            (~at::isclose(y, x, rtol, atol)).sum().item<std::int64_t>()};
}

Numbers denseProduct(const Numbers& rows, const Numbers& family, std::int64_t n) {
    // The matrix is outer ⊗ inner, and is formed a band of rows at a time: at order 32768 it would take 8 GiB.
    const std::int64_t order = std::lround(std::sqrt(family.size()));
    const at::Tensor inner = sylvester(std::min<std::int64_t>(n, 32));
    const at::Tensor outer = at::kron(at::tensor(family).view({order, order}), sylvester(n / inner.size(0)));
    const at::Tensor x = at::tensor(rows).view({-1, order * n});
    at::Tensor band = at::empty({inner.size(0), outer.size(0), inner.size(0)}, at::kDouble);
    std::vector<at::Tensor> parts;
    for (std::int64_t i = 0; i < outer.size(0); ++i) {
        at::mul_out(band, outer[i].view({1, -1, 1}), inner.unsqueeze(1));
        parts.push_back(x.mm(band.view({inner.size(0), -1}).t()));
    }
    return numbersOf(at::cat(parts, 1));
}

} // namespace ts::oracle
