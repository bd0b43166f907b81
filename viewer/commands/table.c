/* The command table as data, and advice for a first word that is not in it. */
#include "commands/table.h"

#include <string.h>
#include <unistd.h>

#include "cli/messages.h"
#include "cli/spelling.h"

#define COMMAND_ADDRESS(id) &zp_command_##id,
const zp_command *const zp_commands[] = {ZP_COMMANDS(COMMAND_ADDRESS) NULL};

const zp_command *zp_command_require(const char *name) {
    zp_spelling spelling = {.typed = name};
    for (const zp_command *const *command = zp_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) return *command;
        zp_spelling_consider(&spelling, (*command)->name);
    }
    if (name[0] == '-')
        zp_say("a command must come before '%s'; see 'zprof --help'", name);
    else if (spelling.closest)
        zp_say("unknown command '%s'; did you mean '%s'?", name, spelling.closest);
    else if (access(name, F_OK) == 0)
        zp_say("unknown command '%s'; did you mean 'zprof %s %s'?", name,
               strstr(name, ".ecoprof") ? "view" : "run", name);
    else
        zp_say("unknown command '%s'; see 'zprof --help'", name);
    return NULL;
}
