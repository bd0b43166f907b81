#include "arch/maps.h"

#include "arch/text.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

static const char *skip_field(const char *cursor) {
    while (*cursor && *cursor != ' ') cursor++;
    while (*cursor == ' ') cursor++;
    return cursor;
}

/* start-end permissions offset device inode path */
static zp_region parse_region(const char *line) {
    zp_region region = {.start = zp_parse_number(&line, 16)};
    line++;
    region.end = zp_parse_number(&line, 16);
    line = skip_field(line);
    region.readable = line[0] == 'r';
    region.writable = line[1] == 'w';
    region.shared = line[3] == 's';
    for (int field = 0; field < 4; field++) line = skip_field(line);
    region.path = line;
    return region;
}

bool zp_maps_visit(bool (*visit)(const zp_region *region, void *context), void *context) {
    long fd = zp_syscall(SYS_open, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    char buffer[PATH_MAX + 256];
    size_t held = 0;
    for (bool wanted = true; wanted;) {
        long got = zp_syscall(SYS_read, fd, buffer + held, sizeof buffer - held);
        if (got <= 0) break;
        char *line = buffer, *end = buffer + held + got, *newline;
        while (wanted && (newline = memchr(line, '\n', (size_t)(end - line)))) {
            *newline = '\0';
            zp_region region = parse_region(line);
            wanted = visit(&region, context);
            line = newline + 1;
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
    }
    zp_syscall(SYS_close, fd);
    return true;
}
