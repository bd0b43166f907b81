/* Each line is "START SIZE NAME", with the numbers in hexadecimal. Anyone can write in /tmp, and
 * files outlive their processes, so only one that this process could have written is believed. */
#include "writer/stacks/jit_map.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "writer/base/files.h"

/* A file's time comes from a coarser clock than the recording's. */
#define CLOCK_SLACK_NS UINT64_C(20000000)
#define MAX_MAP_BYTES (1 << 30)

static void add_lines(zp_jit_map *map, char *text) {
    /* A last line without its newline is still being written. */
    for (char *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = '\0';
        char *after_start, *name;
        uint64_t start = strtoull(text, &after_start, 16),
                 size_bytes = strtoull(after_start, &name, 16);
        if (*after_start != ' ' || *name != ' ') continue;
        name += strspn(name, " ");
        if (*name) zp_address_ranges_add(&map->ranges, start, start + size_bytes, (uintptr_t)name);
    }
    zp_address_ranges_sort(&map->ranges);
}

static const char *judge(const struct stat *status, const zp_recording *recording) {
    if (!S_ISREG(status->st_mode) || status->st_nlink != 1) return "is not a plain file";
    if (status->st_uid != recording->owner) return "belongs to another user";
    if (zp_file_modified_ns(status) + CLOCK_SLACK_NS < recording->header.start_unix_ns)
        return "is older than the process";
    return status->st_size > MAX_MAP_BYTES ? "is too large" : NULL;
}

static void read_map(zp_jit_map *map, zp_recording *recording) {
    map->is_read = true;
    const char *path = zp_pool_format(&recording->pool, "/tmp/perf-%u.map", recording->header.pid);
    struct stat status;
    if (lstat(path, &status) != 0 || (map->refusal = judge(&status, recording))) return;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0) return;
    if (fstat(fd, &status) == 0 && !(map->refusal = judge(&status, recording))) {
        char *text = zp_pool_zeroed(&recording->pool, (size_t)status.st_size + 1);
        if (zp_file_read(fd, 0, text, (size_t)status.st_size)) add_lines(map, text);
    }
    close(fd);
}

const char *zp_jit_map_find(zp_jit_map *map, zp_recording *recording, uint64_t address) {
    if (!map->is_read) read_map(map, recording);
    const zp_address_range *last = zp_address_ranges_find(&map->ranges, address);
    if (!last) return NULL;
    /* Where code has been replaced, the newest line wins. */
    const zp_address_range *ranges = map->ranges.items;
    uint64_t newest = 0;
    for (size_t i = last - ranges + 1; i-- > 0 && ranges[i].reach > address;)
        if (address < ranges[i].high && ranges[i].value > newest) newest = ranges[i].value;
    return (const char *)newest;
}
