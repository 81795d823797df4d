#include "core/traces/Categories.h"

#include "core/base/Text.h"

namespace ts::traces {
namespace {

/// A function's qualified name, without its parameters and template arguments.
std::string outsideBrackets(std::string_view name) {
    std::string own;
    int depth = 0;
    for (const char c : name) {
        depth += c == '(' || c == '<' ? 1 : 0;
        own.push_back(depth == 0 ? c : ' ');
        depth -= depth > 0 && (c == ')' || c == '>') ? 1 : 0;
    }
    return own;
}

/// A name as lower-case letters and digits, so that all_reduce, all-reduce and AllReduce are one spelling.
class Phrase {
public:
    explicit Phrase(std::string_view name) {
        const auto isUpper = [name](std::size_t at) { return name[at] >= 'A' && name[at] <= 'Z'; };
        const auto isLower = [name](std::size_t at) { return at < name.size() && name[at] >= 'a' && name[at] <= 'z'; };
        for (std::size_t at = 0; at < name.size(); ++at) {
            if (!isLetter(name[at]) && !isDigit(name[at]))
                continue;
            m_startsWord.push_back(at == 0 || !isLetter(name[at - 1]) ||
                                   (isUpper(at) && (isLower(at - 1) || isLower(at + 1))));
            m_letters.push_back(name[at]);
        }
        m_letters = lowerCase(m_letters);
    }

    /// From the start of a word, so that small_reduce holds no all-reduce.
    bool hasAnyOf(std::string_view list) const {
        for (const std::string_view wanted : split(list, " "))
            for (std::size_t at = m_letters.find(wanted); at != std::string::npos; at = m_letters.find(wanted, at + 1))
                if (m_startsWord[at])
                    return true;
        return false;
    }

private:
    std::string m_letters;
    std::vector<bool> m_startsWord;
};

} // namespace

Category categoryNamed(std::string_view name) {
    using enum Category::Sort;
    const std::string category = lowerCase(name);
    // Each vendor's copy of Kineto puts its own device in the place of "gpu" or "cuda".
    const std::size_t gap = category.find('_');
    const bool namesDevice = gap != std::string::npos &&
                             isAmong(category.substr(0, gap), "gpu cuda hip xpu mtia hpu npu mlu gcu musa privateuse1");
    const std::string ofDevice = namesDevice ? category.substr(gap + 1) : "";
    if (isAmong(category, "cpu_op operator"))
        return {Kind::Op};
    if (category == "user_annotation")
        return {Kind::Annotation};
    if (category == "python_function")
        return {Kind::Python};
    if (isAmong(category, "runtime cudaruntime") || category.ends_with("_runtime") || category.ends_with("_driver"))
        return {Kind::Runtime};
    if (category == "kernel")
        return {Kind::Kernel};
    if (isAmong(namesDevice ? ofDevice : category, "memcpy memset"))
        return {Kind::Transfer};
    if (ofDevice == "ccp_events")
        return {Kind::Kernel, DeviceTask};
    if (isAmong(category, "trace overhead") || isAmong(ofDevice, "user_annotation sync"))
        return {Kind::Marker};
    if (category == "cpu_instant_event")
        return {Kind::Marker, Instant};
    if (category == "external_correlation" ||
        isAmong(ofDevice, "profiler_range scope_profiler insight counters event notifier"))
        return {Kind::Marker, Uncounted};
    return {Kind::Op, Unknown};
}

Kind kindOfDeviceTask(std::string_view name) {
    const std::string task = lowerCase(name);
    const std::vector<std::string_view> words = split(task, "_");
    if (isAmong(words.front(), "event notify profiling") || isAmong(words.back(), "wait record sync") ||
        (words.front() == "wait" && words.size() <= 3))
        return Kind::Marker;
    return task.starts_with("memcpy") || task.starts_with("memset") || isAmong(words.front(), "dma sdma")
               ? Kind::Transfer
               : Kind::Kernel;
}

bool isCollective(std::string_view kernel) {
    if (holdsAnyOf(kernel, {"nccl", "rccl", "hccl"}))
        return true;
    // Inductor names a kernel after every node that it stems from, though it only prepares or uses a collective's data.
    if (kernel.starts_with("triton_") && kernel.find("_fused_") == std::string_view("triton_poi").size())
        return false;
    const Phrase name(outsideBrackets(kernel));
    if (name.hasAnyOf("warpallreduce blockallreduce"))
        return false;
    return name.hasAnyOf("allreduce allgather reducescatter alltoall all2all moea2a a2adispatch a2acombine sendrecv "
                         "collectivepermute collectivebroadcast crossdevicereduce multimem symmetricmemory") ||
           name.hasAnyOf(
               "nccl rccl hccl cncl eccl xccl oneccl msccl nvshmem rocshmem deepep userbuffers quickreduce") ||
           kernel.starts_with("hcom_");
}

} // namespace ts::traces
