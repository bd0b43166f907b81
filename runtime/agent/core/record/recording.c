#include "core/record/recording.h"

#include "abi/launch.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#define FULL_BUDGET_BYTES ((size_t)320 << 20)
#define LEAST_BUDGET_BYTES ((size_t)60 << 10)
#define NAME_ATTEMPTS 100

/* A part of the file that is handed out from its start. */
typedef struct {
    size_t start, end, entry_bytes;
    _Atomic size_t next, reserved;
} area;

zp_recording_file zp_recording;
static area tables[ZP_TABLE_COUNT], records;

long zp_recording_reserve(size_t start, size_t end) {
    char *base = (char *)zp_recording.header;
    long result = zp_syscall(SYS_madvise, base + start, end - start, MADV_POPULATE_WRITE);
    if (result != -EINVAL) return result == -EFAULT ? -ENOSPC : result;
    /* Linux before 5.14. */
    long fd = zp_open(zp_recording.path, O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0);
    if (fd < 0) return fd;
    result = zp_syscall(SYS_fallocate, fd, 0, start, end - start);
    zp_syscall(SYS_close, fd);
    return result;
}

static void raise_to(_Atomic size_t *value, size_t least) {
    size_t seen = *value;
    while (seen < least && !atomic_compare_exchange_weak(value, &seen, least)) continue;
}

/* Returns the offset of `size_bytes` that can be written, or 0. */
static size_t take_bytes(area *from, size_t size_bytes) {
    size_t start = from->next;
    do {
        if (size_bytes > from->end - start) return 0;
        size_t reserved = from->reserved;
        if (start + size_bytes > reserved) {
            size_t wanted = zp_round_up(start + size_bytes, ZP_PAGE_BYTES);
            if (zp_recording_reserve(reserved, wanted) < 0) return 0;
            raise_to(&from->reserved, wanted);
        }
    } while (!atomic_compare_exchange_weak(&from->next, &start, start + size_bytes));
    return start;
}

static zp_table *header_of(zp_table_id table) {
    zp_recording_header *header = zp_recording.header;
    return table == ZP_TABLE_NAMES   ? &header->names
           : table == ZP_TABLE_PATHS ? &header->paths
                                     : &header->cells;
}

uint32_t zp_table_take(zp_table_id table, uint32_t count) {
    area *from = &tables[table];
    size_t start = take_bytes(from, count * from->entry_bytes);
    if (!start) return ZP_NO_ENTRY;
    uint32_t first = (uint32_t)((start - from->start) / from->entry_bytes);
    _Atomic uint32_t *shown = &header_of(table)->count;
    uint32_t seen = *shown;
    while (seen < first + count && !atomic_compare_exchange_weak(shown, &seen, first + count))
        continue;
    return first;
}

uint32_t zp_table_count(zp_table_id table) {
    return (uint32_t)((tables[table].next - tables[table].start) / tables[table].entry_bytes);
}

zp_offset zp_records_end(void) {
    return records.next;
}

void *zp_record_new(size_t size_bytes) {
    size_t rounded_bytes = zp_round_up(size_bytes, 16);
    size_t start = take_bytes(&records, rounded_bytes);
    if (!start) return NULL;
    raise_to(&zp_recording.header->records_end, start + rounded_bytes);
    zp_record *record = zp_at_offset(start);
    record->size_bytes = size_bytes;
    return record;
}

void zp_record_publish(zp_list list, zp_record *record) {
    _Atomic zp_offset *head = &zp_recording.header->lists[list];
    record->next = *head;
    while (!atomic_compare_exchange_weak(head, &record->next, zp_offset_of(record))) continue;
}

/* Gives the table `share_bytes` from `*cursor`, or as much as `limit` entries need. */
static void *lay_out_table(zp_table_id table, size_t entry_bytes, size_t limit, size_t share_bytes,
                           size_t *cursor) {
    size_t size_bytes = zp_round_up(zp_smaller(limit * entry_bytes, share_bytes), ZP_PAGE_BYTES);
    size_t start = *cursor;
    *cursor += size_bytes;
    tables[table] = (area){start, *cursor, entry_bytes, start, start};
    *header_of(table) = (zp_table){start, (uint32_t)(size_bytes / entry_bytes), 0};
    return zp_at_offset(start);
}

static long lay_out(void) {
    size_t threads_start = zp_round_up(sizeof(zp_recording_header), 64);
    size_t cursor = zp_round_up(threads_start + (ZP_THREADS_LISTED + 1) * sizeof(zp_thread_entry),
                                ZP_PAGE_BYTES);
    long error = zp_recording_reserve(0, cursor);
    if (error) return error;
    zp_recording_header *header = zp_recording.header;
    header->threads = (zp_table){threads_start, ZP_THREADS_LISTED + 1, 0};
    zp_recording.threads = zp_at_offset(threads_start);

    size_t rest = zp_recording.timeline_start - cursor;
    zp_recording.names =
        lay_out_table(ZP_TABLE_NAMES, sizeof(zp_offset), ZP_NAME_LIMIT, rest / 32, &cursor);
    zp_recording.paths =
        lay_out_table(ZP_TABLE_PATHS, sizeof(zp_path), ZP_PATH_LIMIT, rest / 8, &cursor);
    zp_recording.cells =
        lay_out_table(ZP_TABLE_CELLS, sizeof(zp_cell), ZP_CELL_LIMIT, rest / 2, &cursor);
    records = (area){cursor, zp_recording.timeline_start, 1, cursor, cursor};
    header->records_start = cursor;
    header->records_end = cursor;

    bool has_fixed_entries = zp_table_take(ZP_TABLE_NAMES, 1) != ZP_NO_ENTRY &&
                             zp_table_take(ZP_TABLE_PATHS, ZP_PATH_FIRST_FRAME) != ZP_NO_ENTRY;
    return has_fixed_entries ? 0 : -ENOSPC;
}

/* On these a mapped page can fail after it was reserved, or a sparse file takes its full size. */
static bool is_unfit_file_system(long fd) {
    struct statfs about = {0};
    zp_syscall(SYS_fstatfs, fd, &about);
    switch ((uint32_t)about.f_type) {
    case NFS_SUPER_MAGIC:
    case SMB_SUPER_MAGIC:
    case V9FS_MAGIC:
    case MSDOS_SUPER_MAGIC:
    case 0xff534d42: /* CIFS */
    case 0xfe534d42: /* SMB2 */
    case 0x65735546: /* FUSE */
    case 0x00c36400: /* Ceph */
    case 0x0bd00bd0: /* Lustre */
    case 0x2011bab0: /* exFAT */
        return true;
    default:
        return false;
    }
}

static long open_new_file(const char *folder, const char *output, uint32_t pid) {
    long fd = -EEXIST;
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS && fd == -EEXIST; attempt++) {
        zp_text path = ZP_TEXT(zp_recording.path);
        if (folder) {
            zp_text_add(&path, folder);
            zp_text_add(&path, "/");
        }
        zp_text_add(&path, folder ? zp_base_name(output) : output);
        zp_text_add(&path, ".");
        zp_text_add_number(&path, pid);
        if (attempt) {
            zp_text_add(&path, "-");
            zp_text_add_number(&path, attempt);
        }
        zp_text_add(&path, ZP_RECORDING_SUFFIX);
        if (path.overflowed) return -ENAMETOOLONG;
        fd = zp_open(path.chars, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return fd;
}

static long map_file(long fd) {
    if (is_unfit_file_system(fd)) return -ENOTSUP;
    size_t size_bytes = zp_recording.size_bytes;
    long error = zp_syscall(SYS_flock, fd, LOCK_EX);
    if (!error) error = zp_syscall(SYS_ftruncate, fd, size_bytes);
    if (error) return error;
    zp_recording.header = zp_mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    if (!zp_recording.header) return -ENOMEM;
    /* Else each first touch reads ahead through the holes. */
    zp_syscall(SYS_madvise, zp_recording.header, size_bytes, MADV_RANDOM);
    error = lay_out();
    if (error) zp_syscall(SYS_munmap, zp_recording.header, size_bytes);
    return error;
}

/* A NULL `folder` is the output's own. */
static long create_in(const char *folder, const char *output, uint32_t pid) {
    long fd = open_new_file(folder, output, pid);
    if (fd < 0) return fd;
    long error = map_file(fd);
    if (error) zp_unlink(zp_recording.path);
    zp_syscall(SYS_close, fd);
    return error;
}

long zp_recording_create(const char *output, uint32_t pid, size_t timeline_bytes) {
    size_t budget = zp_smaller(FULL_BUDGET_BYTES, zp_resource_limit(RLIMIT_AS) / 32);
    budget = zp_smaller(budget, zp_resource_limit(RLIMIT_FSIZE)) & ~(ZP_PAGE_BYTES - 1);
    if (budget < LEAST_BUDGET_BYTES) return -EFBIG;
    /* Under a limit, the timeline gets as much address space as the tables, and half the file. */
    timeline_bytes = zp_smaller(timeline_bytes, zp_resource_limit(RLIMIT_AS) / 32);
    timeline_bytes =
        zp_smaller(timeline_bytes, (zp_resource_limit(RLIMIT_FSIZE) - LEAST_BUDGET_BYTES) / 2) &
        ~(ZP_PAGE_BYTES - 1);
    budget =
        zp_smaller(budget, zp_resource_limit(RLIMIT_FSIZE) - timeline_bytes) & ~(ZP_PAGE_BYTES - 1);
    zp_recording.timeline_start = budget;
    zp_recording.size_bytes = budget + timeline_bytes;

    long error = create_in(NULL, output, pid);
    const char *fallbacks[] = {zp_settings.temporary_folder, "/tmp", "/dev/shm"};
    for (size_t i = 0; error && i < sizeof fallbacks / sizeof *fallbacks; i++)
        if (fallbacks[i][0] == '/' && create_in(fallbacks[i], output, pid) == 0) error = 0;
    if (error) {
        zp_recording.header = NULL;
        zp_recording.path[0] = '\0';
        return error;
    }
    zp_recording.header->version = ZP_RECORDING_VERSION;
    zp_recording.header->pid = pid;
    zp_text named = ZP_TEXT(zp_recording.header->output);
    zp_text_add(&named, output);
    return 0;
}

void zp_recording_publish(void) {
    atomic_thread_fence(memory_order_release);
    memcpy(zp_recording.header->magic, ZP_RECORDING_MAGIC, sizeof zp_recording.header->magic);
}

void zp_recording_disown(void) {
    if (!zp_recording.header || !zp_recording.path[0]) return;
    zp_mmap(zp_recording.header, zp_recording.size_bytes, PROT_READ | PROT_WRITE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1);
    zp_recording.path[0] = '\0';
}

void zp_recording_unmap(void) {
    if (zp_recording.header) zp_syscall(SYS_munmap, zp_recording.header, zp_recording.size_bytes);
    zp_recording.header = NULL;
}
