#include "core/compute/Scan.h"

#include <algorithm>
#include <numeric>

namespace ts {

void keepWorst(std::vector<RankedCell>& cells, std::size_t count) {
    const auto kept = cells.begin() + static_cast<Index>(std::min(cells.size(), count));
    std::partial_sort(cells.begin(), kept, cells.end(), [](const RankedCell& a, const RankedCell& b) {
        return a.badness != b.badness ? a.badness > b.badness : a.position < b.position;
    });
    cells.erase(kept, cells.end());
}

Index ScanRequest::sampleStride() const {
    if (sampleCount == 0 || box.count() == 0)
        return 1;
    // A stride that shares no factor with the extents visits every row and column alike.
    Index stride = divideUp(box.count(), sampleCount);
    while (std::gcd(stride, box.count()) != 1)
        ++stride;
    return stride;
}

} // namespace ts
