#include "arch/maps.h"

#include "arch/memory.h"
#include "arch/text.h"

#include <fcntl.h>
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

static void visit_lines(long fd, char *buffer, zp_region_visitor *visit, void *context) {
    for (size_t held = 0;;) {
        long got = zp_syscall(SYS_read, fd, buffer + held, ZP_MAPS_BUFFER_BYTES - held);
        if (got <= 0) return;
        char *line = buffer, *end = buffer + held + got, *newline;
        for (; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
            *newline = '\0';
            zp_region region = parse_region(line);
            if (!visit(&region, context)) return;
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
    }
}

bool zp_maps_visit_using(char *buffer, zp_region_visitor *visit, void *context) {
    /* The process's own file is empty once its first thread has ended. */
    long fd = zp_syscall(SYS_open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    visit_lines(fd, buffer, visit, context);
    zp_syscall(SYS_close, fd);
    return true;
}

bool zp_maps_visit(zp_region_visitor *visit, void *context) {
    char *buffer = zp_scratch_take(ZP_MAPS_BUFFER_BYTES);
    if (!buffer) return false;
    bool is_read = zp_maps_visit_using(buffer, visit, context);
    zp_scratch_return(buffer, ZP_MAPS_BUFFER_BYTES);
    return is_read;
}
