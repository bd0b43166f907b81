#include "base/maps.h"

#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>

static const char *skip_field(const char *cursor) {
    while (*cursor && *cursor != ' ') cursor++;
    while (*cursor == ' ') cursor++;
    return cursor;
}

/* start-end permissions offset device inode path */
zp_region zp_region_parse(const char *line) {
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

static void visit_lines(long fd, char *buffer, zp_line_visitor *visit, void *context) {
    for (size_t held = 0;;) {
        long got = zp_syscall(SYS_read, fd, buffer + held, ZP_MAPS_BUFFER_BYTES - held);
        if (got <= 0) return;
        char *line = buffer, *end = buffer + held + got, *newline;
        for (; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
            *newline = '\0';
            if (!visit(line, context)) return;
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
    }
}

static bool visit_file(const char *path, char *buffer, zp_line_visitor *visit, void *context) {
    long fd = zp_open(path, O_RDONLY | O_CLOEXEC, 0);
    if (fd < 0) return false;
    visit_lines(fd, buffer, visit, context);
    zp_syscall(SYS_close, fd);
    return true;
}

bool zp_lines_visit(const char *path, zp_line_visitor *visit, void *context) {
    char *buffer = zp_scratch_take(ZP_MAPS_BUFFER_BYTES);
    if (!buffer) return false;
    bool is_read = visit_file(path, buffer, visit, context);
    zp_scratch_return(buffer, ZP_MAPS_BUFFER_BYTES);
    return is_read;
}

/* The process's own file is empty once its first thread has ended. */
#define MAPS_PATH "/proc/thread-self/maps"

typedef struct {
    zp_region_visitor *visit;
    void *context;
} region_reader;

static bool visit_region(const char *line, void *context) {
    const region_reader *reader = context;
    zp_region region = zp_region_parse(line);
    return reader->visit(&region, reader->context);
}

bool zp_maps_visit_using(char *buffer, zp_region_visitor *visit, void *context) {
    return visit_file(MAPS_PATH, buffer, visit_region, &(region_reader){visit, context});
}

bool zp_maps_visit(zp_region_visitor *visit, void *context) {
    return zp_lines_visit(MAPS_PATH, visit_region, &(region_reader){visit, context});
}
