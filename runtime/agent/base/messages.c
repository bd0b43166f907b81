#include "base/messages.h"

#include "base/text.h"

#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat original_stderr;

void zp_messages_start(void) {
    zp_syscall(SYS_fstat, STDERR_FILENO, &original_stderr);
}

bool zp_stderr_is_original(void) {
    struct stat now = {0};
    return zp_syscall(SYS_fstat, STDERR_FILENO, &now) == 0 &&
           now.st_dev == original_stderr.st_dev && now.st_ino == original_stderr.st_ino;
}

/* A write to a closed pipe, or past RLIMIT_FSIZE, raises a signal that would kill the program. */
static void write_harmlessly(const char *chars, size_t length) {
    uint64_t fatal = ZP_SIGNAL_BIT(SIGPIPE) | ZP_SIGNAL_BIT(SIGXFSZ);
    uint64_t mask = zp_change_signal_mask(SIG_BLOCK, fatal);
    if (zp_syscall(SYS_write, STDERR_FILENO, chars, length) < 0) {
        const struct timespec no_wait = {0};
        zp_syscall(SYS_rt_sigtimedwait, &fatal, NULL, &no_wait, sizeof fatal);
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
}

void zp_say(const char *part, ...) {
    if (!zp_stderr_is_original()) return;
    char line[1024];
    zp_text text = zp_text_in(line, sizeof line - 1);
    zp_text_add(&text, "zprof: ");
    va_list parts;
    va_start(parts, part);
    for (; part; part = va_arg(parts, const char *)) zp_text_add(&text, part);
    va_end(parts);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == 0x7f) line[i] = '?';
    line[text.length] = '\n';
    write_harmlessly(line, text.length + 1);
}

const char *zp_error_text(long error) {
    const char *text = strerrordesc_np((int)-error);
    return text ? text : "unknown error";
}
