/* The ways to end: exit, and those that run no exit handlers: _exit, daemon and the exec family. */
#include "base/text.h"
#include "core/process/process.h"
#include "core/signal/signal.h"
#include "features/snapshot/triggers.h"
#include "hooks/hook.h"
#include "lifecycle/ending.h"
#include "lifecycle/limits.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOOK_EXIT(name)                                                                            \
    ZP_HOOK(void, name, (int status)) {                                                            \
        zp_end(ZP_ENDING_IMMEDIATE_EXIT, status);                                                  \
        ZP_NEXT(name)(status);                                                                     \
    }

HOOK_EXIT(_exit)
HOOK_EXIT(_Exit)

ZP_HOOK(void, exit, (int status)) {
    zp_snapshot_call_exit(status, ZP_NEXT(exit));
}

/* libc's daemon ends the parent by a call that no hook sees, so a child with nothing to record
 * takes that part. */
ZP_HOOK(int, daemon, (int keeps_folder, int keeps_streams)) {
    pid_t child = zp_process_owns_recording() ? fork() : 0;
    if (child > 0) zp_hook__exit(0);
    return child < 0 ? -1 : ZP_NEXT(daemon)(keeps_folder, keeps_streams);
}

/* Shells try each folder of PATH in turn, so a profile is written only for a file that is there. */
static bool is_executable(int folder, const char *path) {
    return zp_syscall(SYS_faccessat, folder, path, X_OK) == 0;
}

static bool is_on_path(const char *file) {
    if (strchr(file, '/')) return is_executable(AT_FDCWD, file);
    const char *folders = getenv("PATH");
    for (const char *start = folders ? folders : "/bin:/usr/bin", *end;; start = end + 1) {
        end = strchrnul(start, ':');
        char candidate[PATH_MAX];
        zp_text path = ZP_TEXT(candidate);
        zp_text_add_part(&path, start, (size_t)(end - start));
        if (path.length) zp_text_add(&path, "/");
        zp_text_add(&path, file);
        if (is_executable(AT_FDCWD, candidate)) return true;
        if (!*end) return false;
    }
}

/* The next program inherits the real signal mask, so that must be the one the program asked for. */
#define HOOK_EXEC(name, parameters, arguments, is_likely)                                          \
    ZP_HOOK(int, name, parameters) {                                                               \
        if (is_likely) {                                                                           \
            zp_end_before_exec();                                                                  \
            zp_limits_before_exec();                                                               \
        }                                                                                          \
        bool is_held = zp_signal_begin_wait(false);                                                \
        int result = ZP_NEXT(name) arguments;                                                      \
        if (is_held) zp_signal_end_wait();                                                         \
        zp_resume_after_failed_exec();                                                             \
        return result;                                                                             \
    }

typedef char *const *strings;

HOOK_EXEC(execve, (const char *path, strings argv, strings envp), (path, argv, envp),
          is_executable(AT_FDCWD, path))
HOOK_EXEC(execvpe, (const char *file, strings argv, strings envp), (file, argv, envp),
          is_on_path(file))
HOOK_EXEC(fexecve, (int fd, strings argv, strings envp), (fd, argv, envp), true)
HOOK_EXEC(execveat, (int folder, const char *path, strings argv, strings envp, int flags),
          (folder, path, argv, envp, flags), !path[0] || is_executable(folder, path))

ZP_REPLACE(int, execv, (const char *path, strings argv)) {
    return zp_hook_execve(path, argv, environ);
}

ZP_REPLACE(int, execvp, (const char *file, strings argv)) {
    return zp_hook_execvpe(file, argv, environ);
}

typedef int exec_function(const char *, strings, strings);

static int execute_list(exec_function *execute, const char *path, char *first, va_list rest,
                        bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *argument = first; argument; count++) argument = va_arg(counted, char *);
    strings envp = has_environment ? va_arg(counted, strings) : environ;
    va_end(counted);

    char *argv[count];
    argv[0] = first;
    for (size_t i = 1; i < count; i++) argv[i] = va_arg(rest, char *);
    return execute(path, argv, envp);
}

#define HOOK_EXEC_LIST(name, execute, has_environment)                                             \
    ZP_REPLACE(int, name, (const char *path, char *first, ...)) {                                  \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(execute, path, first, rest, has_environment);                    \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

HOOK_EXEC_LIST(execl, zp_hook_execve, false)
HOOK_EXEC_LIST(execle, zp_hook_execve, true)
HOOK_EXEC_LIST(execlp, zp_hook_execvpe, false)
