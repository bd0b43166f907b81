#include "api/phases.h"

#include "abi/launch.h"
#include "base/messages.h"
#include "base/settings.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/process/thread.h"
#include "core/process/tool.h"
#include "core/record/names.h"
#include "core/record/recording.h"

void zp_phase_pause(void) {
    zp_pause_set(true);
}

void zp_phase_resume(void) {
    zp_pause_set(false);
}

/* The recording can be read at any instant, so the other threads run on. */
int zp_phase_dump(const char *path) {
    zp_thread *thread = zp_thread_recording();
    if (!thread || !zp_process_owns_recording()) return -1;
    zp_thread_note_name(thread);
    const char *arguments[] = {"zprof",
                               "finish",
                               ZP_FINISH_FROM_AGENT,
                               ZP_FINISH_QUIET,
                               zp_recording.path,
                               path ? "-o" : NULL,
                               path,
                               NULL};
    long result = zp_tool_run(arguments);
    if (result < 0)
        zp_say("cannot run ", zp_settings.tool, ": ", zp_error_text(result),
               "; no profile was dumped", NULL);
    return result == 0 ? 0 : -1;
}
