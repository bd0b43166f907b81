/* Checks of the kernel, the C library, the working folder and the resource limits. */
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "containers/array.h"
#include "doctor/checks.h"

#define MEGABYTE ((rlim_t)1 << 20)

zp_finding zp_check_glibc(void) {
    const char *version = gnu_get_libc_version();
    return zp_finding_make(strverscmp(version, "2.35") >= 0 ? ZP_HEALTH_GOOD : ZP_HEALTH_BROKEN,
                           "zprof needs 2.35 or later; use a newer distribution or container", "%s",
                           version);
}

static bool kernel_takes_advice(int advice) {
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    void *page = mmap(NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return false;
    bool is_taken = madvise(page, page_bytes, advice) == 0;
    munmap(page, page_bytes);
    return is_taken;
}

zp_finding zp_check_kernel(void) {
    struct utsname system;
    uname(&system);
    if (access("/proc/self/maps", R_OK) != 0)
        return zp_finding_make(ZP_HEALTH_BROKEN, "mount it", "/proc is missing");
    if (!kernel_takes_advice(MADV_WIPEONFORK))
        return zp_finding_make(
            ZP_HEALTH_LIMITED, "use Linux 4.14 or later, outside gVisor",
            "%s has no MADV_WIPEONFORK, so a fork that bypasses libc is counted with its parent",
            system.release);
    if (!kernel_takes_advice(MADV_POPULATE_WRITE))
        return zp_finding_make(
            ZP_HEALTH_LIMITED, "use Linux 5.14 or later",
            "%s has no MADV_POPULATE_WRITE, by which a recording grows on demand", system.release);
    return zp_finding_make(ZP_HEALTH_GOOD, NULL, "%s", system.release);
}

static char *debug_file_for(const unsigned char *build_id, size_t size) {
    char digits[2 * 64 + 1] = "";
    for (size_t i = 0; i < size && 2 * i + 2 < sizeof digits; i++)
        snprintf(digits + 2 * i, 3, "%02x", build_id[i]);
    return zp_format("/usr/lib/debug/.build-id/%.2s/%s.debug", digits, digits + 2);
}

static size_t padded(size_t note_bytes) {
    return (note_bytes + 3) & ~(size_t)3;
}

/* Sets the `char *` at `result` to the path that libc's debug file would have. */
static int find_libc_debug_file(struct dl_phdr_info *module, size_t size, void *result) {
    (void)size;
    if (!strstr(module->dlpi_name, "/libc.so")) return 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE) continue;
        const unsigned char *notes = (const unsigned char *)(module->dlpi_addr + segment->p_vaddr);
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
            at += sizeof *note + padded(note->n_namesz);
            if (note->n_type == NT_GNU_BUILD_ID) {
                *(char **)result = debug_file_for(notes + at, note->n_descsz);
                return 1;
            }
            at += padded(note->n_descsz);
        }
    }
    return 1;
}

zp_finding zp_check_libc_symbols(void) {
    char *path = NULL;
    dl_iterate_phdr(find_libc_debug_file, (void *)&path);
    bool is_installed = path && access(path, R_OK) == 0;
    free(path);
    if (is_installed) return zp_finding_make(ZP_HEALTH_GOOD, NULL, "installed for libc");
    return zp_finding_make(
        ZP_HEALTH_LIMITED, "install libc6-dbg (Debian) or glibc-debuginfo (Fedora)",
        "none for libc, so its inner functions, such as memcpy's, have no names");
}

/* Does to a file what the agent does to a recording. Returns 0 or an errno. */
static int try_recording_here(void) {
    char name[] = ".zprof-doctor-XXXXXX";
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd < 0) return errno;
    unlink(name);
    int cause = flock(fd, LOCK_EX) == 0 ? 0 : errno;
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        cause = errno;
    else
        munmap(page, 1);
    close(fd);
    return cause;
}

zp_finding zp_check_folder(void) {
    const char *remedy = "name a file elsewhere with -o or ZPROF_OUTPUT";
    int cause = try_recording_here();
    struct statfs disk;
    if (!cause && statfs(".", &disk) != 0) cause = errno;
    if (cause)
        return zp_finding_make(ZP_HEALTH_LIMITED, remedy, "cannot record here (%s)",
                               strerror(cause));
    if (disk.f_type == NFS_SUPER_MAGIC)
        return zp_finding_make(ZP_HEALTH_LIMITED, "keep TMPDIR on a local disk",
                               "is on NFS, so recordings go to the temporary folder");
    unsigned long long free_mb = disk.f_bavail * (unsigned long long)disk.f_bsize / MEGABYTE;
    return zp_finding_make(free_mb >= 100 ? ZP_HEALTH_GOOD : ZP_HEALTH_LIMITED, remedy,
                           "is writable, with %llu MB free", free_mb);
}

zp_finding zp_check_limits(void) {
    static const struct {
        int resource;
        rlim_t wanted;
        const char *remedy, *effect;
    } limits[] = {
        {RLIMIT_FSIZE, 1024 * MEGABYTE, "raise ulimit -f", "file size may cut a recording short"},
        {RLIMIT_AS, 4096 * MEGABYTE, "raise ulimit -v", "memory may leave blocks untracked"},
        {RLIMIT_SIGPENDING, 256, "raise ulimit -i", "pending signals may leave threads unsampled"},
        {RLIMIT_NOFILE, 16, "raise ulimit -n", "open files may keep perf events from starting"},
        {RLIMIT_MEMLOCK, MEGABYTE / 16, "raise ulimit -l",
         "locked memory may leave threads without perf events"},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(limits); i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur < limits[i].wanted)
            return zp_finding_make(ZP_HEALTH_LIMITED, limits[i].remedy, "the limit on %s",
                                   limits[i].effect);
    }
    return zp_finding_make(ZP_HEALTH_GOOD, NULL, "none is low enough to matter");
}
