/* zprof help: the same text as --help, for those who try this spelling first. */
#include "cli/help.h"
#include "cli/messages.h"
#include "commands/table.h"

static int help(const zp_arguments *arguments) {
    if (arguments->operand_count == 0) {
        zp_help_print_overview(stdout, zp_commands);
        return ZP_EXIT_DONE;
    }
    const zp_command *command = zp_command_require(arguments->operands[0]);
    if (!command) return ZP_EXIT_USAGE;
    zp_help_print_command(stdout, command);
    return ZP_EXIT_DONE;
}

const zp_command zp_command_help = {
    .name = "help",
    .synopsis = "[COMMAND]",
    .summary = "describe a command",
    .description = "Lists the commands, or describes one with its options and examples.\n",
    .examples = (const zp_example[]){{"zprof help run", "the same as 'zprof run --help'"}, {0}},
    .most_operands = 1,
    .run = help,
};
