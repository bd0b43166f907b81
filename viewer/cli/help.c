/* Plain text in two columns, at most 100 wide. */
#include "cli/help.h"

enum { OPTION_COLUMN_WIDTH = 30 };

static void print_examples(FILE *out, const zp_example *example) {
    fputs("\nExamples:\n", out);
    for (; example->line; example++)
        fprintf(out, "  %s\n      %s\n", example->line, example->effect);
}

void zp_help_print_overview(FILE *out, const zp_command *const *commands) {
    static const zp_example first_steps[] = {
        {"zprof run app.c -- ARGS", "build, run and report"},
        {"zprof run ./app ARGS", "profile a program that is already built"},
        {"zprof cc --profile -O2 app.c -o app && ./app", "build a program that profiles itself"},
        {"zprof view --text app.ecoprof", "read the profile again, in more detail"},
        {0},
    };
    fputs("zprof shows which lines of a C or C++ program cost time and memory.\n\n"
          "Usage: zprof COMMAND [OPTIONS]\n\nCommands:\n",
          out);
    for (; *commands; commands++)
        fprintf(out, "  %-13s%s\n", (*commands)->name, (*commands)->summary);
    print_examples(out, first_steps);
    fputs("\n'zprof COMMAND --help' describes a command; 'zprof --version' prints the version.\n",
          out);
}

static void print_option(FILE *out, const zp_option *option) {
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    width += fprintf(out, "%s %s", option->name, option->value ? option->value : "");
    int padding = width < OPTION_COLUMN_WIDTH ? OPTION_COLUMN_WIDTH - width : 1;
    fprintf(out, "%*s%s\n", padding, "", option->help);
}

static void print_group(FILE *out, zp_group_id group) {
    fprintf(out, "\n%s:\n", zp_group_headings[group]);
    for (zp_option_id id = 0; id < ZP_OPTION_COUNT; id++)
        if (zp_options[id].help && (zp_options[id].groups & (1u << group)))
            print_option(out, &zp_options[id]);
}

void zp_help_print_command(FILE *out, const zp_command *command) {
    fprintf(out, "Usage: zprof %s %s\n\n%s", command->name, command->synopsis,
            command->description);
    for (zp_group_id group = 0; group < ZP_GROUP_COUNT; group++)
        if ((command->groups | ZP_IN(GENERAL)) & (1u << group)) print_group(out, group);
    print_examples(out, command->examples);
}
