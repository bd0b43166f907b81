/* Parses the process ids and durations that the live commands take. */
#include "actions/live_arguments.h"

#include <stdlib.h>
#include <string.h>

#include "cli/messages.h"
#include "live/clock.h"

#define MOST_PID_DIGITS 9

bool zp_word_is_pid(const char *word) {
    size_t digits = strspn(word, "0123456789");
    return digits > 0 && digits <= MOST_PID_DIGITS && !word[digits] && word[0] != '0';
}

int zp_live_from(const char *pid, zp_live *live) {
    if (!zp_word_is_pid(pid))
        return zp_say_misused("'%s' is not a pid; `zprof top` lists the profiled processes", pid);
    ecoprof_error error;
    return zp_live_open(live, (pid_t)strtol(pid, NULL, 10), &error)
               ? ZP_EXIT_DONE
               : zp_say_failed("%s", error.message);
}

int zp_duration_from(const zp_arguments *arguments, zp_option_id id, int64_t *duration_ns) {
    const char *text = zp_arguments_text(arguments, id);
    if (!text || zp_duration_parse(text, duration_ns)) return ZP_EXIT_DONE;
    return zp_say_misused("%s cannot be '%s'; " ZP_DURATION_ADVICE, zp_options[id].name, text);
}
