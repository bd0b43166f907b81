/* Every command, in the order of the help. To add one, define `const zp_command zp_command_<id>`
 * in <id>.c, in the folder of its subject, and give it a row here. */
#ifndef ZP_COMMANDS_TABLE_H
#define ZP_COMMANDS_TABLE_H

#include "cli/command.h"

/* clang-format off */
#define ZP_COMMANDS(X)                                                                             \
    X(run) X(attach) X(view) X(ui) X(diff) X(check) X(merge) X(allocations)                                  \
    X(heap) X(timeline) X(serve) X(top) X(snapshot) X(console) X(dap)                              \
    X(cc) X(cxx) X(finish) X(symbolize) X(doctor) X(help)
/* clang-format on */

#define ZP_COMMAND_DECLARATION(id) extern const zp_command zp_command_##id;
ZP_COMMANDS(ZP_COMMAND_DECLARATION)

/* Ends with NULL. */
extern const zp_command *const zp_commands[];

/* Returns the command of that name. If there is none, says so and returns NULL. */
const zp_command *zp_command_require(const char *name);

#endif
