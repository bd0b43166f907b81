/* The server holds a lock on a range of the recording whose length is its pid. So only those who
 * may open the recording can find it, and a server that dies leaves nothing stale. */
#include "live/toggle.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Byte 0 is for the senders of commands. */
enum { TURN_BYTE = 1, SERVER_RANGE_START = 2 };

bool zp_toggle_detach(ecoprof_error *error) {
    pid_t child = fork();
    if (child < 0)
        return ecoprof_fail(error, "cannot start the server: %s; raise ulimit -u", strerror(errno));
    if (child > 0) _exit(0);
    setsid();
    return true;
}

static int lock_range(int fd, int command, short type, off_t start, off_t length) {
    return fcntl(fd, command, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

zp_toggle_outcome zp_toggle_server(const zp_live *live, ecoprof_error *error) {
    const char *path = live->process.recording.path;
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    struct flock server = {.l_type = F_WRLCK, .l_start = SERVER_RANGE_START, .l_len = 1};
    if (fd < 0 || lock_range(fd, F_OFD_SETLKW, F_WRLCK, TURN_BYTE, 1) != 0 ||
        fcntl(fd, F_OFD_GETLK, &server) != 0) {
        ecoprof_fail(error, "cannot lock %s: %s; run `zprof ui --pid %d` as its owner", path,
                     strerror(errno), live->process.pid);
        if (fd >= 0) close(fd);
        return ZP_TOGGLE_FAILED;
    }
    bool is_serving = server.l_type != F_UNLCK;
    if (is_serving && server.l_len > 1) kill((pid_t)server.l_len, SIGTERM);
    /* This waits until a server that was told to stop has done so. */
    lock_range(fd, F_OFD_SETLKW, F_WRLCK, SERVER_RANGE_START, getpid());
    if (is_serving) {
        close(fd);
        return ZP_TOGGLE_STOPPED;
    }
    lock_range(fd, F_OFD_SETLK, F_UNLCK, TURN_BYTE, 1);
    return ZP_TOGGLE_SERVE;
}
