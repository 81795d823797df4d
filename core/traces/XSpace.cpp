// The XSpace of XLA's profiler, which JAX and TensorFlow save as .xplane.pb: a list of planes.
#include "core/base/Text.h"
#include "core/traces/Readers.h"
#include "core/traces/XPlane.h"

#include <protozero/varint.hpp>

#include <algorithm>

namespace ts::traces {
namespace {

/// A field of the XSpace itself. They are read one at a time, so that the whole file need not fit in memory.
struct SpaceField {
    enum Number { Plane = 1, ErrorText, WarningText };

    std::uint64_t number = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    /// Nothing unless a message or a string starts there. It may reach beyond the file.
    static std::optional<SpaceField> at(const Bytes& file, std::uint64_t offset) try {
        const std::string head =
            file.read(offset, std::min<std::uint64_t>(2 * protozero::max_varint_length, file.size() - offset));
        const char* next = head.data();
        const std::uint64_t key = protozero::decode_varint(&next, head.data() + head.size());
        const std::uint64_t size = protozero::decode_varint(&next, head.data() + head.size());
        return key % 8 == 2 ? std::optional<SpaceField>({key / 8, offset + (next - head.data()), size}) : std::nullopt;
    } catch (const protozero::exception&) {
        return std::nullopt;
    }
};

} // namespace

bool isXPlane(const Bytes& file) {
    if (file.path().ends_with(xplaneEnding))
        return true;
    const std::optional<SpaceField> plane = SpaceField::at(file, 0);
    if (!plane || plane->number != SpaceField::Plane)
        return false;
    const std::string head = file.read(plane->offset, std::min<std::uint64_t>(256, file.size() - plane->offset));
    const std::string_view name = planeName(head);
    return name.starts_with("/host:") || name.starts_with("/device:");
}

TraceFile readXPlane(const Bytes& file, const Control& control) {
    constexpr std::uint64_t largestPlane = 2047 << 20;
    constexpr int mostNotes = 8;
    constexpr std::uint64_t longestNote = 500;
    EventBuilder builder(file.path(), "xplane");
    std::set<std::string> pids;
    int notes = 0;
    const auto share = [&](std::uint64_t byte) {
        return 0.85 * static_cast<double>(byte) / static_cast<double>(file.size());
    };
    if (file.size() == 0)
        throwDamaged(file.path(), "byte 0", "it is empty");
    for (std::uint64_t offset = 0; offset < file.size();) {
        control.check();
        const std::string place = "byte " + std::to_string(offset);
        const std::optional<SpaceField> field = SpaceField::at(file, offset);
        if (!field)
            throwDamaged(file.path(), place, "no part of an XSpace starts here");
        if (field->size > file.size() - field->offset)
            throwDamaged(file.path(), place, "a part of the XSpace reaches beyond the end of the file");
        offset = field->offset + field->size;
        if (field->number == SpaceField::Plane) {
            if (field->size > largestPlane)
                throw Error({file.path(), place, "a plane has more than " + byteSize(largestPlane),
                             "profile a shorter stretch"});
            const std::string plane = file.read(field->offset, field->size);
            readPlane(plane, field->offset, pids, builder, control.part(share(field->offset), share(offset)));
        } else if ((field->number == SpaceField::ErrorText || field->number == SpaceField::WarningText) &&
                   notes++ < mostNotes) {
            builder.warn(
                {.file = file.path(),
                 .cause = "the profiler says: " + file.read(field->offset, std::min(field->size, longestNote))});
        }
    }
    return std::move(builder).finish(control.part(0.85, 1));
}

} // namespace ts::traces
