#pragma once

#include "tests/support/Files.h"

namespace ts::test {

/// The weight "m.weight" in one scheme, packed bit by bit from random codes, with the values that they stand for.
struct QuantisedSample {
    Tensors parts;
    /// The text of config.json; empty if it needs none.
    std::string config;
    std::string dtype;
    Shape shape;
    std::vector<float> values;

    /// For the fuzz target: the config on one line, and then a line "NAME DTYPE D,D BYTES" for each part.
    std::string outline() const;
};

/// The names that quantisedSample() takes.
std::vector<std::string> quantisedSchemes();
/// `rows` is a multiple of 8, and `columns` of 32.
QuantisedSample quantisedSample(const std::string& scheme, Index rows = 40, Index columns = 96);

} // namespace ts::test
