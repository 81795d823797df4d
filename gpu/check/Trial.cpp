#include "gpu/check/Trial.h"

#include "core/tensor/StoredTensor.h"
#include "tests/support/Agreement.h"
#include "tests/support/Tensors.h"

#include <numeric>

namespace ts::gpu {
namespace {

std::string describe(const Tensor& tensor) {
    return std::string(tensor.dtypeName()) + toText(tensor.shape());
}

/// The plain loops add the columns in float, which over a million rows errs by more than the GPU may.
void sumColumnsInDouble(const Tensor& x, const Tensor& y, const Omission& omission, std::vector<float>& columns) {
    const std::vector<double> xs = test::valuesOf(x);
    const std::vector<double> ys = test::valuesOf(y);
    std::vector<double> sums(columns.size());
    for (std::size_t at = 0; at < xs.size(); ++at)
        if (std::isfinite(xs[at] + ys[at]) && omission.gapAt(static_cast<Index>(at), xs[at], ys[at]) == Gap::None)
            sums[at % sums.size()] += xs[at] * xs[at];
    std::ranges::copy(sums, columns.begin());
}

} // namespace

using test::departure;

void Trial::WatchedKernels::widen(Values values, double* out) const {
    used = true;
    Kernels::widen(values, out);
}

void Trial::WatchedKernels::addDiff(Values x, Values y, Index first, const DiffSettings& settings,
                                    DiffSums& sums) const {
    used = true;
    Kernels::addDiff(x, y, first, settings, sums);
}

void Trial::WatchedKernels::addRotation(const Rotation& rotation, const RotationQuery& query, Values rows,
                                        RotationSums& sums) const {
    used = true;
    Kernels::addRotation(rotation, query, rows, sums);
}

Trial::Trial(CudaOptions options) : m_chunk(options.chunkElements) {
    options.host = std::make_shared<HostBackend>(m_host, runSerially);
    m_gpu = cudaBackend(options);
}

void Trial::keep(const TensorPtr& tensor) {
    m_leases.push_back(m_gpu->keep(tensor, {}, {}));
    note("keeping " + describe(*tensor), m_gpu->keeps(*tensor) ? "" : "it is not on the device");
}

void Trial::diff(const Tensor& x, const Tensor& y, Index tokenLength, const Omission& omission, double suspectLimit) {
    DiffSettings settings{.tokenCount = tokenLength > 0 ? 3 : 0, .tokenLength = tokenLength};
    if (!isInteger(x.type()) || !isInteger(y.type()))
        settings = {1e-3, 1e-5, infoOf(std::max(x.type(), y.type())).format, settings.tokenCount, tokenLength};
    settings.rowLength = omission.gaps ? omission.gapLength
                         : x.shape().size() > 1
                             ? x.shape().back()
                             : std::gcd<Index>(x.count(), 2 * 2 * 2 * 2 * 2 * 2 * 3 * 5 * 7 * 11 * 13 * 17);
    settings.suspectLimit = suspectLimit;
    settings.omission = omission;
    const std::string what = "diff of " + describe(x) + " and " + describe(y);
    const DiffSums found = m_gpu->diff(x, y, settings, {});
    DiffSums wanted = m_plain->diff(x, y, settings, {});
    if (wanted.survey)
        sumColumnsInDouble(x, y, omission, wanted.survey->columnSquares);
    const std::string finding = departure(found, wanted, 1e-5);
    note(what, finding.empty() ? departure(found.survey.value_or(Survey()), wanted.survey.value_or(Survey()), 1e-5)
                               : finding);
}

void Trial::statistics(const Tensor& x) {
    note("stats of " + describe(x), departure(m_gpu->stats(x, {}), m_plain->stats(x, {}), 1e-9));
    const ForecastRequest request{FormatRange(*infoOf(DType::F8E4M3Fn).format), 3};
    if (m_gpu->forecast(x, request, {}) != m_plain->forecast(x, request, {}))
        note("forecast of " + describe(x), "the counts differ");
}

void Trial::scan(const ScanRequest& request) {
    note("scan of " + describe(*request.baseline),
         departure(m_gpu->scan(request, {}), m_plain->scan(request, {}), 1e-9));
}

void Trial::rotate(const Tensor& rows, const RotationPlan& plan, const RotationQuery& query) {
    const Rotation rotation(plan);
    const std::string what = "rotation of " + describe(rows) + " by " + std::to_string(plan.family) + " x " +
                             std::to_string(plan.runLength());
    note(what, departure(m_gpu->rotationSums(rows, rotation, query, {}),
                         m_plain->rotationSums(rows, rotation, query, {}), 2e-6));
    const auto rotatedBy = [&](const Backend& backend) {
        std::vector<double> result(rows.count());
        backend.rotateRows(rotation, rows, 0, rows.count(), reinterpret_cast<std::byte*>(result.data()));
        return test::valuesOf(*tensorInMemory(plan.resultType(), rows.shape(), result));
    };
    if (!m_expectsHost)
        note(what, departure(rotatedBy(*m_gpu), rotatedBy(*m_plain), 2e-6));
}

void Trial::note(const std::string& what, std::string finding) {
    if (m_host.used.exchange(false) != m_expectsHost && finding.empty())
        finding = m_expectsHost ? "it stayed on the GPU" : "it went to the host";
    if (m_first.empty() && !finding.empty())
        m_first = what + ": " + finding;
}

} // namespace ts::gpu
