#include "core/diagnosis/Hint.h"

#include <algorithm>

namespace ts {

Shape shortList(Shape indices) {
    indices.resize(std::min<std::size_t>(indices.size(), 64));
    return indices;
}

std::vector<Box> slicesAt(const Shape& shape, std::size_t axis, const Shape& indices) {
    std::vector<Box> boxes;
    for (const Index index : indices) {
        if (!boxes.empty() && boxes.back().start[axis] + boxes.back().extent[axis] == index) {
            ++boxes.back().extent[axis];
        } else if (boxes.size() < 512) {
            boxes.push_back(Box::whole(shape));
            boxes.back().start[axis] = index;
            boxes.back().extent[axis] = 1;
        }
    }
    return boxes;
}

} // namespace ts
