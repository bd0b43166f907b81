#include "driver/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES 65536

static bool fail(int cause, ecoprof_error *error) {
    return ecoprof_fail(error, "cannot give each run the same input: %s; redirect it from a file",
                        strerror(cause));
}

bool zp_replay_open(zp_replay *replay, ecoprof_error *error) {
    *replay = (zp_replay){.start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    replay->source_fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (replay->source_fd < 0) return fail(errno, error);
    replay->kept = tmpfile();
    if (replay->kept) return fcntl(fileno(replay->kept), F_SETFD, FD_CLOEXEC) == 0;
    fail(errno, error);
    close(replay->source_fd);
    return false;
}

void zp_replay_close(zp_replay *replay) {
    if (!replay->kept) return;
    dup2(replay->source_fd, STDIN_FILENO);
    close(replay->source_fd);
    fclose(replay->kept);
}

/* Returns false once the run is over. */
static bool wait_for(const zp_replay *replay, int fd, short event) {
    struct pollfd watched[] = {{fd, event, 0}, {replay->stop_fd, POLLIN, 0}};
    while (poll(watched, 2, -1) < 0) continue;
    return !watched[1].revents;
}

/* Returns false at the end of the input or of the run. */
static bool keep_more(zp_replay *replay, char *chunk) {
    if (!wait_for(replay, replay->source_fd, POLLIN)) return false;
    ssize_t size = read(replay->source_fd, chunk, CHUNK_BYTES);
    if (size <= 0) return size < 0 && errno == EAGAIN;
    errno = ENOSPC; /* what a short write means */
    if (pwrite(fileno(replay->kept), chunk, (size_t)size, replay->kept_bytes) != size) {
        replay->failure = errno;
        return false;
    }
    replay->kept_bytes += size;
    return true;
}

static void *feed(void *context) {
    zp_replay *replay = context;
    char chunk[CHUNK_BYTES];
    for (off_t fed = 0; (fed < replay->kept_bytes || keep_more(replay, chunk)) &&
                        wait_for(replay, replay->run_fd, POLLOUT);) {
        ssize_t size = pread(fileno(replay->kept), chunk, sizeof chunk, fed);
        if (size > 0) size = write(replay->run_fd, chunk, (size_t)size);
        if (size > 0) fed += size;
        if (size >= 0 || errno == EAGAIN) continue;
        replay->failure = errno;
        break;
    }
    close(replay->run_fd);
    return NULL;
}

/* The thread takes no signal, since those are for the program. */
static int start_feeder(zp_replay *replay) {
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int cause = pthread_create(&replay->feeder, NULL, feed, replay);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return cause;
}

bool zp_replay_begin(zp_replay *replay, ecoprof_error *error) {
    if (replay->start >= 0) lseek(STDIN_FILENO, replay->start, SEEK_SET);
    if (!replay->kept) return true;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail(errno, error);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    replay->run_fd = ends[1];
    fcntl(replay->run_fd, F_SETFL, O_NONBLOCK);
    replay->stop_fd = eventfd(0, EFD_CLOEXEC);
    int cause = replay->stop_fd < 0 ? errno : start_feeder(replay);
    if (!cause) return true;
    close(replay->run_fd);
    if (replay->stop_fd >= 0) close(replay->stop_fd);
    return fail(cause, error);
}

bool zp_replay_end(zp_replay *replay, ecoprof_error *error) {
    if (!replay->kept) return true;
    eventfd_write(replay->stop_fd, 1);
    pthread_join(replay->feeder, NULL);
    close(replay->stop_fd);
    return !replay->failure || fail(replay->failure, error);
}
