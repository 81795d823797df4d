// A driver through which the library reads an HDF5 file that lies inside another file, as in a Keras archive.
#include "core/dumps/Hdf5Library.h"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

namespace ts::hdf5 {
namespace {

struct WindowFile : H5FD_t {
    int descriptor;
    Window window;
    haddr_t allocated;
};

H5FD_t* openWindow(const char* path, unsigned, hid_t access, haddr_t) {
    const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor < 0 ? nullptr
                          : new WindowFile{{}, descriptor, *static_cast<const Window*>(H5Pget_driver_info(access)), 0};
}

herr_t closeWindow(H5FD_t* file) {
    const std::unique_ptr<WindowFile> own(static_cast<WindowFile*>(file));
    return ::close(own->descriptor);
}

/// What lies past the end reads as zeros, as the library expects.
herr_t readWindow(H5FD_t* file, H5FD_mem_t, hid_t, haddr_t address, std::size_t count, void* out) {
    const auto& [offset, size] = static_cast<WindowFile*>(file)->window;
    const std::size_t inside = std::min<std::uint64_t>(count, size - std::min<std::uint64_t>(address, size));
    for (std::size_t done = 0; done < inside;) {
        const ssize_t got = ::pread(static_cast<WindowFile*>(file)->descriptor, static_cast<char*>(out) + done,
                                    inside - done, static_cast<off_t>(offset + address + done));
        if (got <= 0)
            return -1;
        done += got;
    }
    std::fill_n(static_cast<char*>(out) + inside, count - inside, '\0');
    return 0;
}

hid_t registerWindowDriver() {
    H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 0)
    driver.version = H5FD_CLASS_VERSION;
    driver.value = 511; // the last of the numbers that are kept for private use
#endif
    driver.name = "tensorscope window";
    driver.maxaddr = haddr_t{1} << 62U;
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.fapl_size = sizeof(Window);
    driver.open = openWindow;
    driver.close = closeWindow;
    driver.read = readWindow;
    driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
        return static_cast<const WindowFile*>(file)->window.size;
    };
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return static_cast<const WindowFile*>(file)->allocated; };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
        static_cast<WindowFile*>(file)->allocated = end;
        return 0;
    };
    return H5FDregister(&driver);
}

} // namespace

void lookThrough(hid_t access, const Window& window) {
    static const hid_t driver = registerWindowDriver();
    H5Pset_driver(access, driver, &window);
}

} // namespace ts::hdf5
