/* Path arithmetic, and reads that cannot block or fault. */
#include "writer/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

char *zp_file_folder(zp_pool *pool, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return zp_pool_text(pool, ".", 1);
    return zp_pool_text(pool, path, slash == path ? 1 : (size_t)(slash - path));
}

static void remove_dot_steps(char *path) {
    char *floor = path + (*path == '/'), *out = floor;
    for (const char *step = floor; *step;) {
        size_t length = strcspn(step, "/"), taken = length + (step[length] == '/');
        bool is_parent = length == 2 && step[0] == '.' && step[1] == '.';
        if (is_parent && out > floor) {
            for (out--; out > floor && out[-1] != '/';) out--;
        } else if (length > 1 || (length == 1 && *step != '.')) {
            out = (char *)memmove(out, step, taken) + taken;
            if (is_parent) floor = out;
        }
        step += taken;
    }
    *out = '\0';
}

char *zp_file_resolve(zp_pool *pool, const char *folder, const char *path) {
    char *joined = *path != '/' && folder && *folder ? zp_pool_format(pool, "%s/%s", folder, path)
                                                     : zp_pool_text(pool, path, strlen(path));
    /* After a symbolic link, as in /bin/../lib, only the file system knows where ".." leads. */
    char real[PATH_MAX];
    if (*joined == '/' && strstr(joined, "/../") && realpath(joined, real))
        return zp_pool_text(pool, real, strlen(real));
    remove_dot_steps(joined);
    return joined;
}

int zp_file_open(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return -1;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return -1;
    }
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

bool zp_file_read(int fd, uint64_t offset, void *buffer, size_t size_bytes) {
    /* A running process writes its recording through memory, so reads must keep their order. */
    atomic_thread_fence(memory_order_acquire);
    for (size_t done = 0; done < size_bytes;) {
        ssize_t got = pread(fd, (char *)buffer + done, size_bytes - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) done += (size_t)got;
    }
    return true;
}
