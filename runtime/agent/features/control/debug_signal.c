#include "features/control/debug_signal.h"

#include "abi/launch.h"
#include "base/messages.h"
#include "base/settings.h"
#include "base/text.h"
#include "core/process/process.h"
#include "core/process/tool.h"
#include "core/record/names.h"
#include "core/signal/chosen.h"
#include "core/signal/system_call.h"

#include <errno.h>
#include <limits.h>

static int debug_signal;
/* Each is an option for `zprof ui`, or empty. */
static char host_option[300], port_option[32], token_option[PATH_MAX];

static void toggle_server(void) {
    char pid[24];
    zp_text text = ZP_TEXT(pid);
    zp_text_add_number(&text, (uint64_t)zp_syscall(SYS_getpid));
    const char *arguments[9] = {"zprof", "ui", ZP_UI_TOGGLE, "--pid", pid};
    const char **next = arguments + 5;
    if (host_option[0]) *next++ = host_option;
    if (port_option[0]) *next++ = port_option;
    if (token_option[0]) *next = token_option;
    long result = zp_tool_run(arguments);
    if (result < 0)
        zp_say("cannot run ", zp_settings.tool, ": ", zp_error_text(result),
               "; use `zprof ui --pid ", pid, "`", NULL);
}

static void on_debug_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    int host_errno = errno;
    if (zp_process_records() && zp_process_owns_recording()) toggle_server();
    zp_system_call_restart(context, &(zp_system_call){0});
    errno = host_errno;
}

static void copy_option(zp_text option, const char *prefix, const char *setting) {
    const char *value = zp_setting(setting);
    if (!value || !*value) return;
    zp_text_add(&option, prefix);
    zp_text_add(&option, value);
}

void zp_debug_signal_arm(void) {
    if (!zp_setting_is_on("DEBUG_SIGNAL")) return;
    const char *name = zp_setting("DEBUG_SIGNAL"), *other = zp_setting("SNAPSHOT_SIGNAL");
    int number = zp_signal_named(name);
    copy_option(ZP_TEXT(host_option), "--host=", "HOST");
    copy_option(ZP_TEXT(port_option), "--port=", "PORT");
    copy_option(ZP_TEXT(token_option), "--token-file=", "TOKEN_FILE");
    if (number && other && number == zp_signal_named(other))
        zp_say("the debug signal ", name, " is the snapshot signal too; choose another", NULL);
    else if (!zp_signal_listen(number, on_debug_signal))
        zp_say("the debug signal ", name,
               " is not one that zprof can take; choose one such as USR2", NULL);
    else
        debug_signal = number;
}

void zp_debug_signal_end(uintptr_t sp) {
    (void)sp;
    if (debug_signal && !zp_signal_is_heard(debug_signal, on_debug_signal))
        zp_record_note("the program set its own action for the debug signal, which then started no "
                       "server; choose a signal that it does not use");
}
