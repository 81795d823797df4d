// Debian's static HDF5 is compiled for programs, and so expects `stdout` and `stderr` to lie in the same binary. The
// linker's --wrap gives it these copies. The shared HDF5 would bring curl and 25 more libraries into the wheel.
#include <cstdio>

extern std::FILE* realStdout asm("__real_stdout");
extern std::FILE* realStderr asm("__real_stderr");
std::FILE* wrappedStdout asm("__wrap_stdout") = realStdout;
std::FILE* wrappedStderr asm("__wrap_stderr") = realStderr;
