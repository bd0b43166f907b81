/* A running process as the source of the page's profile. */
#ifndef ZP_COMMANDS_READ_PROFILE_PROCESS_H
#define ZP_COMMANDS_READ_PROFILE_PROCESS_H

#include "analysis/history/range.h"
#include "live/live.h"
#include "web/server/server.h"

typedef struct {
    zp_live *live;
    zp_site_content settings; /* all but the profiles */
    zp_site_profile shown;    /* the caller gives it a first reading, and frees the last */
    zp_range range;           /* each later reading is narrowed to it */
    char state[48];           /* the answer to the last command */
    bool is_final;            /* it shows the profile that the process left */
} zp_profile_process;

zp_profile_source zp_profile_process_source(zp_profile_process *process);

#endif
