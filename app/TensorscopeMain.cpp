// `tensorscope` links no Qt, so that it starts fast; it hands over to `tensorscope-gui` for the window and for
// pictures.
#include "app/cli/CommandLine.h"

int main(int argc, char** argv) {
    return ts::cli::run(argc, argv, nullptr);
}
