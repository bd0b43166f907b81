#include "lifecycle/output.h"

#include "abi/launch.h"
#include "base/settings.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define PROFILE_SUFFIX ".ecoprof"
#define ANCESTOR_LIMIT 64
#define CLAIM_TAG (UINT64_C(1) << 62)
#define CLAIM_PID_BITS 22

bool zp_is_followed_child(void) {
    return zp_settings.follows_children && zp_syscall(SYS_getppid) != zp_settings.finishing_pid;
}

static void add_default_name(zp_text *path) {
    zp_text_add(path, zp_base_name(zp_settings.executable));
    zp_text_add(path, PROFILE_SUFFIX);
}

static void add_with_pid(zp_text *path, const char *pattern, uint32_t pid) {
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2) {
        zp_text_add_part(path, pattern, (size_t)(mark - pattern));
        zp_text_add_number(path, pid);
    }
    zp_text_add(path, pattern);
}

static void cut_to(zp_text *path, size_t length) {
    path->chars[path->length = length] = '\0';
}

static void insert_pid(zp_text *path, uint32_t pid) {
    size_t suffix_length = strlen(PROFILE_SUFFIX);
    if (path->length > suffix_length &&
        strcmp(path->chars + path->length - suffix_length, PROFILE_SUFFIX) == 0)
        cut_to(path, path->length - suffix_length);
    zp_text_add(path, ".");
    zp_text_add_number(path, pid);
    zp_text_add(path, PROFILE_SUFFIX);
}

static uint64_t parent_of(uint64_t pid) {
    char name[64], status[128];
    zp_text path = ZP_TEXT(name);
    zp_text_add(&path, "/proc/");
    zp_text_add_number(&path, pid);
    zp_text_add(&path, "/stat");
    zp_read_file(name, status, sizeof status);
    const char *fields = strrchr(status, ')');
    if (!fields || strlen(fields) < strlen(") S 1")) return 0;
    fields += strlen(") S ");
    return zp_parse_number(&fields, 10);
}

/* An ancestor that will write this profile has its recording beside it. */
static bool is_ancestors(zp_text *path) {
    size_t length = path->length;
    bool found = false;
    uint64_t pid = (uint64_t)zp_syscall(SYS_getppid);
    for (unsigned step = 0; pid && !found && step < ANCESTOR_LIMIT; step++, pid = parent_of(pid)) {
        zp_text_add(path, ".");
        zp_text_add_number(path, pid);
        zp_text_add(path, ZP_RECORDING_SUFFIX);
        found = zp_syscall(SYS_faccessat, AT_FDCWD, path->chars, F_OK) == 0;
        cut_to(path, length);
    }
    return found;
}

static uint64_t claim_on(const zp_text *path) {
    return CLAIM_TAG | (zp_text_digest(path->chars, path->length) >> 32) << CLAIM_PID_BITS;
}

/* An ancestor may have ended before its descendant starts, so it also leaves a claim in the limit
 * on file locks. Linux ignores that limit, and unlike a variable it reaches every descendant and
 * is not in the program's way. Returns false if another process's claim on the path is there. */
static bool claim(const zp_text *path, uint32_t pid) {
    struct rlimit limit = {0};
    zp_syscall(SYS_prlimit64, 0, RLIMIT_LOCKS, NULL, &limit);
    uint64_t holder = limit.rlim_cur ^ claim_on(path);
    if (holder >> CLAIM_PID_BITS == 0) return holder == pid;
    if (limit.rlim_cur < CLAIM_TAG) return true; /* the user's own limit */
    limit.rlim_cur = claim_on(path) | pid;
    zp_syscall(SYS_prlimit64, 0, RLIMIT_LOCKS, &limit, NULL);
    return true;
}

void zp_output_name(zp_text *path, uint32_t pid, bool is_forked) {
    const char *pattern = zp_settings.output;
    if (pattern[0] != '/') {
        /* The working folder may have been deleted, and then it has no name. */
        zp_text_add(path, zp_settings.directory[0] == '/' ? zp_settings.directory : "/tmp");
        if (path->length > 1) zp_text_add(path, "/");
    }
    while (zp_after_prefix(pattern, "./")) pattern += 2;
    /* The name of a folder that exists is no pattern. */
    size_t start = path->length;
    zp_text_add_part(path, pattern, (size_t)(zp_base_name(pattern) - pattern));
    if (zp_syscall(SYS_faccessat, AT_FDCWD, path->chars, F_OK) == 0)
        pattern = zp_base_name(pattern);
    else
        cut_to(path, start);
    add_with_pid(path, pattern, pid);
    if (strstr(pattern, "%p") || zp_settings.is_attached) return;

    bool is_followed = zp_is_followed_child();
    if (is_followed) cut_to(path, (size_t)(zp_base_name(path->chars) - path->chars));
    if (!zp_base_name(path->chars)[0]) add_default_name(path);
    if (is_forked || is_followed || is_ancestors(path) || !claim(path, pid)) insert_pid(path, pid);
}
