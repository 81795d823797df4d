#pragma once

// Each benchmark prints its figures beside their targets and a peer.
#include "bench/Timing.h"
#include "tests/gui/support/Window.h"

namespace ts::bench {

namespace accuracy {
void measure(test::Window& window);
}
namespace butterfly {
void measure(test::Window& window);
}
namespace curves {
void measure(test::Window& window);
}
namespace heatmap {
void measure(test::Window& window);
}
namespace overview {
void measure(test::Window& window);
}
namespace pairs {
void measure(test::Window& window);
}
namespace runs {
void measure(test::Window& window);
}
namespace trace {
void measure(test::Window& window);
}

} // namespace ts::bench
