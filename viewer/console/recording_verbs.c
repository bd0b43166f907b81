/* The verbs that switch a process's recording, and time it. */
#include <stdio.h>

#include "console/verbs.h"
#include "live/clock.h"

bool zp_verb_status(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    const zp_target *process = &console->live->process;
    zp_target_state state = zp_target_state_of(process);
    if (state == ZP_TARGET_HAS_ENDED) return zp_target_explain_end(process, error);
    printf("process %d is %s%s\n", process->pid, zp_live_describe(state),
           zp_live_describe_mode(process));
    return true;
}

static bool send_order(zp_console *console, zp_order order, ecoprof_error *error) {
    return zp_target_send(&console->live->process, &order, error) &&
           zp_verb_status(console, NULL, error);
}

bool zp_verb_start(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    return send_order(console, (zp_order){.kind = ZP_ORDER_START}, error);
}

bool zp_verb_stop(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    return send_order(console, (zp_order){.kind = ZP_ORDER_STOP}, error);
}

bool zp_verb_exact(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    return send_order(console, (zp_order){.kind = ZP_ORDER_EXACT}, error);
}

bool zp_verb_light(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    return send_order(console, (zp_order){.kind = ZP_ORDER_LIGHT}, error);
}

bool zp_verb_reset(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    if (!zp_live_reset(console->live, error)) return false;
    puts("reports now count from here");
    return true;
}

bool zp_verb_wait(zp_console *console, char **words, ecoprof_error *error) {
    int64_t duration_ns;
    if (!zp_duration_parse(words[0], &duration_ns))
        return ecoprof_fail(error, "cannot wait '%s'; " ZP_DURATION_ADVICE, words[0]);
    return zp_live_wait(console->live, duration_ns, error);
}
