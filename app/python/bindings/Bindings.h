#pragma once

// The private module `tensorscope._core`. app/python/tensorscope/_core.pyi describes it as Python sees it.
#include "core/dumps/Dump.h"
#include "core/options/Option.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace ts::python {

namespace nb = nanobind;

/// nanobind wants classes that it may change and copy.
struct HeldTensor {
    TensorPtr tensor;
};
struct HeldDump {
    DumpPtr dump;
};

/// Runs `work` on a thread of its own, without the GIL, and stops it if a signal's handler raises, as that of Ctrl+C
/// does. `threads` is as in --threads.
void runInterruptibly(int threads, const std::function<void(const Control&)>& work);

/// Paths and the words of a command line come as bytes, as a file's name need not be text.
std::string textOf(const nb::bytes& bytes);
Words wordsOf(const std::vector<nb::bytes>& words);
/// As the command prints them.
Words textsOf(const std::vector<Problem>& problems);

void bindArrays(nb::module_& module);
void bindDumps(nb::module_& module);
void bindComparisons(nb::module_& module);

} // namespace ts::python
