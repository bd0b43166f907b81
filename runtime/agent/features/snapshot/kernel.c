#include "features/snapshot/kernel.h"

#include "base/text.h"

#include <fcntl.h>
#include <string.h>

#define RING_NAME "anon_inode:[io_uring]"
#define EPOLL_NAME "anon_inode:[eventpoll]"

static void add_word(zp_kernel_words *found, uintptr_t word) {
    if (word < ZP_PAGE_BYTES || word >> ZP_ADDRESS_BITS) return;
    if (found->count < ZP_KERNEL_WORD_LIMIT) found->words[found->count] = word;
    found->count++;
}

static void add_number_after(zp_kernel_words *found, const char *line, const char *label,
                             unsigned base) {
    const char *number = strstr(line, label);
    if (!number) return;
    for (number += strlen(label); *number == ' ';) number++;
    add_word(found, zp_parse_number(&number, base));
}

static bool read_epoll_line(const char *line, void *found) {
    add_number_after(found, line, " data:", 16);
    return true;
}

/* A registered buffer is "0: 0x7f12a000/4096". */
static bool read_ring_line(const char *line, void *found) {
    add_number_after(found, line, ": 0x", 16);
    add_number_after(found, line, "user_data=", 10);
    return true;
}

/* "signal: 14/00007f12a000" */
static bool read_timer_line(const char *line, void *found) {
    if (zp_after_prefix(line, "signal:")) add_number_after(found, line, "/", 16);
    return true;
}

static const char *path_for(zp_text path, const char *folder, uint64_t fd) {
    zp_text_add(&path, folder);
    zp_text_add_number(&path, fd);
    return path.chars;
}

static void read_descriptor(zp_kernel_words *found, uint64_t fd) {
    char path[64], name[sizeof EPOLL_NAME + 1] = "";
    if (zp_syscall(SYS_fcntl, fd, F_GETFD) < 0) return;
    zp_syscall(SYS_readlinkat, AT_FDCWD, path_for(ZP_TEXT(path), "/proc/thread-self/fd/", fd), name,
               sizeof name - 1);
    bool is_epoll = strcmp(name, EPOLL_NAME) == 0, is_ring = strcmp(name, RING_NAME) == 0;
    found->has_rings |= is_ring;
    if (is_epoll || is_ring)
        zp_lines_visit(path_for(ZP_TEXT(path), "/proc/thread-self/fdinfo/", fd),
                       is_epoll ? read_epoll_line : read_ring_line, found);
}

static bool read_table_size(const char *line, void *count) {
    const char *number = zp_after_prefix(line, "FDSize:\t");
    if (number) *(uint64_t *)count = zp_parse_number(&number, 10);
    return !number;
}

void zp_kernel_words_read(zp_kernel_words *found) {
    found->count = 0;
    found->has_rings = false;
    uint64_t fd_count = 0;
    zp_lines_visit("/proc/thread-self/status", read_table_size, &fd_count);
    for (uint64_t fd = 0; fd < fd_count; fd++) read_descriptor(found, fd);
    zp_lines_visit("/proc/self/timers", read_timer_line, found);
}

void zp_kernel_words_add_ring(zp_kernel_words *found, const zp_region *region) {
    if (strcmp(region->path, RING_NAME) != 0 && !zp_after_prefix(region->path, "/[aio]")) return;
    found->has_rings = true;
    for (uintptr_t page = region->start; page < region->end && zp_is_readable(page);
         page += ZP_PAGE_BYTES)
        for (size_t i = 0; i < ZP_PAGE_BYTES / sizeof page; i++)
            add_word(found, ((const uintptr_t *)page)[i]);
}
