#pragma once

#include "core/base/Error.h"
#include "core/compare/NameMap.h"

#include <optional>

namespace ts {

struct TensorName {
    std::string_view name;
    /// In a plain folder, the name less its file's stem; otherwise empty.
    std::string_view withoutFile;

    std::string_view shortest() const { return withoutFile.empty() ? name : withoutFile; }
};

/// Without its file's stem and the parts that PyTorch's wrappers add, and with dots for slashes.
std::string plainNameOf(const TensorName& name);

/// For each baseline name, the index of the target's name that it pairs with. Each side's names must be distinct.
///
/// Names pair in rounds, each over those still unpaired: equal after `map` has renamed them; equal without
/// the parts that PyTorch's wrappers add; then both again without the file's stem. An ambiguous name pairs with none
/// and gets a warning.
std::vector<std::optional<std::size_t>> pairNames(const std::vector<TensorName>& baseline,
                                                  const std::vector<TensorName>& target, const NameMap& map,
                                                  std::vector<Problem>& warnings);

} // namespace ts
