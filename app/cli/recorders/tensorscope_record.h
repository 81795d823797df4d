/* Records the buffers of a C, C++ or CUDA program for `tensorscope compare`. It needs C99 and POSIX.
 *
 *     tensorscope_dump dump;
 *     const int64_t shape[] = {tokens, width};
 *     tensorscope_open(&dump, "dump");
 *     tensorscope_record(&dump, "layers.0.mlp", "F32", 2, shape, values);
 *     dump.step++; // before the next forward pass
 *
 * Each function returns 0, or else says on standard error what went wrong and returns -1. Each buffer is written at
 * once, so a run that dies keeps what came before. Give each thread or process a dump with a rank of its own.
 */
#ifndef TENSORSCOPE_RECORD_H
#define TENSORSCOPE_RECORD_H

#include <dirent.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct tensorscope_dump {
    char folder[2048];
    int rank;
    /* The forward pass, from 0. */
    int step;
    int count;
} tensorscope_dump;

static inline int tensorscope_fail(const char* subject, const char* cause) {
    fprintf(stderr, "tensorscope: %s: %s\n", subject, cause);
    return -1;
}

/* Makes the folder. It refuses one that already holds a dump of this rank. */
static inline int tensorscope_open_rank(tensorscope_dump* dump, const char* folder, int rank) {
    char tag[32];
    int is_used = 0;
    memset(dump, 0, sizeof *dump);
    if (strlen(folder) >= sizeof dump->folder)
        return tensorscope_fail(folder, "the path is too long");
    DIR* listing = mkdir(folder, 0777) == 0 || errno == EEXIST ? opendir(folder) : NULL;
    if (!listing)
        return tensorscope_fail(folder, strerror(errno));
    snprintf(tag, sizeof tag, "___rank=%d___", rank);
    for (const struct dirent* entry = readdir(listing); entry; entry = readdir(listing))
        is_used = is_used || strstr(entry->d_name, tag);
    closedir(listing);
    if (is_used)
        return tensorscope_fail(folder, "it already holds a dump: delete it or choose another");
    strcpy(dump->folder, folder);
    dump->rank = rank;
    return 0;
}

static inline int tensorscope_open(tensorscope_dump* dump, const char* folder) {
    return tensorscope_open_rank(dump, folder, 0);
}

/* The size of a buffer, or -1 for an unknown dtype or a negative extent. */
static inline int64_t tensorscope_bytes(const char* dtype, int dimensions, const int64_t* shape) {
    static const char* const names[] = {"F64", "I64", "U64", "F32", "I32",  "U32",     "F16",    "BF16",
                                        "I16", "U16", "I8",  "U8",  "BOOL", "F8_E4M3", "F8_E5M2"};
    static const int sizes[] = {8, 8, 8, 4, 4, 4, 2, 2, 2, 2, 1, 1, 1, 1, 1};
    int64_t bytes = -1;
    for (size_t at = 0; at < sizeof sizes / sizeof *sizes; ++at)
        bytes = strcmp(dtype, names[at]) == 0 ? sizes[at] : bytes;
    for (int axis = 0; axis < dimensions && bytes >= 0; ++axis)
        bytes = shape[axis] < 0 ? -1 : bytes * shape[axis];
    return bytes;
}

/* Records row-major values in host memory. The dtype is one of the names in tensorscope_bytes. */
static inline int tensorscope_record(tensorscope_dump* dump, const char* name, const char* dtype, int dimensions,
                                     const int64_t* shape, const void* values) {
    char header[4096], label[101] = "", path[2304], unfinished[2304];
    const int64_t bytes = tensorscope_bytes(dtype, dimensions, shape);
    if (!dump->folder[0])
        return tensorscope_fail(name, "the dump is not open");
    if (bytes < 0)
        return tensorscope_fail(name, "the dtype is not one such as F32, BF16 or I32, or an extent is negative");
    if (!name[0] || strlen(name) > 500 || dimensions > 16)
        return tensorscope_fail(name, "a name has 1 to 500 bytes, and a shape at most 16 dimensions");

    /* A safetensors file of one tensor. Its header has the name in full, and the file's name only a safe start. */
    char* end = header + sprintf(header, "{\"");
    for (size_t at = 0; name[at]; ++at) {
        const unsigned char c = (unsigned char)name[at];
        end += sprintf(end, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
        if (at + 1 < sizeof label)
            label[at] = c < ' ' || c > '~' || strchr("/\\=", c) ? '-' : name[at];
    }
    end += sprintf(end, "\":{\"dtype\":\"%s\",\"shape\":[", dtype);
    for (int axis = 0; axis < dimensions; ++axis)
        end += sprintf(end, axis > 0 ? ",%lld" : "%lld", (long long)shape[axis]);
    end += sprintf(end, "],\"data_offsets\":[0,%lld]}}", (long long)bytes);
    const uint64_t length = (uint64_t)(end - header);

    snprintf(path, sizeof path, "%s/step=%d___rank=%d___dump_index=%d___name=%s.safetensors", dump->folder, dump->step,
             dump->rank, ++dump->count, label);
    snprintf(unfinished, sizeof unfinished, "%s/.rank%d.%d", dump->folder, dump->rank, dump->count);
    FILE* file = fopen(unfinished, "wb");
    if (!file)
        return tensorscope_fail(path, strerror(errno));
    const int is_written = fwrite(&length, sizeof length, 1, file) == 1 && fwrite(header, length, 1, file) == 1 &&
                           (bytes == 0 || fwrite(values, (size_t)bytes, 1, file) == 1);
    if (fclose(file) == 0 && is_written && rename(unfinished, path) == 0)
        return 0;
    tensorscope_fail(path, strerror(errno));
    remove(unfinished);
    return -1;
}

#ifdef CUDART_VERSION
/* The same for values in a GPU's memory. It first waits for all the work of the device. */
static inline int tensorscope_record_cuda(tensorscope_dump* dump, const char* name, const char* dtype, int dimensions,
                                          const int64_t* shape, const void* values) {
    const int64_t bytes = tensorscope_bytes(dtype, dimensions, shape);
    if (bytes <= 0)
        return tensorscope_record(dump, name, dtype, dimensions, shape, NULL);
    void* copy = malloc((size_t)bytes);
    if (!copy)
        return tensorscope_fail(name, "there is no memory for a copy");
    cudaError_t status = cudaDeviceSynchronize();
    if (status == cudaSuccess)
        status = cudaMemcpy(copy, values, (size_t)bytes, cudaMemcpyDefault);
    const int result = status == cudaSuccess ? tensorscope_record(dump, name, dtype, dimensions, shape, copy)
                                             : tensorscope_fail(name, cudaGetErrorString(status));
    free(copy);
    return result;
}
#endif

#endif
