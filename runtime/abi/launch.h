/* How a launcher (`zprof run`, or a binary's bootstrap) starts a program under the agent, and how
 * the agent starts `zprof finish`.
 *
 * A launcher puts the agent first in LD_PRELOAD and speaks to it through variables that begin with
 * ZP_PRIVATE_PREFIX. The agent removes them all and restores LD_PRELOAD before any other code runs.
 * A private variable overrides the user's of the same name: _ZPROF_HZ beats ZPROF_HZ. */
#ifndef ZP_ABI_LAUNCH_H
#define ZP_ABI_LAUNCH_H

#define ZP_PUBLIC_PREFIX "ZPROF_"
#define ZP_PRIVATE_PREFIX "_ZPROF_"

/* The program's own entry, whole: "_ZPROF_SAVED=LD_PRELOAD=libfoo.so", or "_ZPROF_SAVED=" if it had
 * none. Every launcher sets it, so a bootstrap that finds it does not execute a second time. */
#define ZP_ENV_SAVED_PRELOAD "_ZPROF_SAVED"
/* The pid of the `zprof run` that will finish its direct child's recording and print the report. */
#define ZP_ENV_PARENT "_ZPROF_PARENT"
/* "1": programs that this one starts get the agent too, and write <program>.<pid>.ecoprof. */
#define ZP_ENV_CHILDREN "_ZPROF_CHILDREN"
/* LD_PRELOAD cannot hold a space or a colon. For such a path a launcher opens the agent, preloads
 * /proc/self/fd/N and gives N here; the agent closes it. */
#define ZP_ENV_AGENT_FD "_ZPROF_AGENT_FD"
/* "1": this program, a debugger's helper, only executes the one to profile. The agent records
 * nothing in it, and changes nothing in its environment but this to "0". */
#define ZP_ENV_GO_BETWEEN "_ZPROF_GO_BETWEEN"
/* "1": perf events must not even be tried. */
#define ZP_ENV_NO_PERF "_ZPROF_NO_PERF"
/* The zprof command. By default it is ../bin/zprof from the agent's own file. */
#define ZP_ENV_TOOL "_ZPROF_TOOL"
/* A program that has only the `finish` command and so starts sooner, from the folder of zprof. */
#define ZP_FINISH_PROGRAM "../lib/zprof/zprof-finish"

/* A static link has no launcher: it defines this string as the path of the zprof command. */
#define ZP_STATIC_TOOL_SYMBOL "zprof_agent_tool"

/* A recording is <output>.<pid>.rec, or <output>.<pid>-<n>.rec when that name is taken. If the
 * output's folder cannot hold it, it has the same base name in the first of $TMPDIR, /tmp and
 * /dev/shm that can; its header still names the output. */
#define ZP_RECORDING_SUFFIX ".rec"

/* The agent runs `zprof finish --from-agent [--quiet] [--before-exec] RECORDING` and waits for it,
 * with only NO_COLOR, TERM and the locale in its environment. That writes the profile, prints the
 * summary to stderr and removes the recording. With --before-exec the exec may still fail, so it
 * prints nothing, and leaves a detached process that removes the recording once its lock is free,
 * or gives up once the header's ending is ZP_ENDING_RUNNING again. */
#define ZP_FINISH_FROM_AGENT "--from-agent"
#define ZP_FINISH_QUIET "--quiet"
#define ZP_FINISH_BEFORE_EXEC "--before-exec"
/* With `--serialize UID -o FILE` it writes that heap snapshot alone, and leaves the recording. */
#define ZP_FINISH_SNAPSHOT "--serialize"

/* On its debug signal the agent runs `zprof ui --toggle --pid PID`, which returns at once. */
#define ZP_UI_TOGGLE "--toggle"

#endif
