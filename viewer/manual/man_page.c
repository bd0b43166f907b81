/* zprof(1), in roff. */
#include "manual/manual.h"

#include "analysis/costs/metrics.h"

static void put_text(FILE *out, const char *text) {
    for (const char *next = text; *next; next++) {
        bool starts_line = next == text || next[-1] == '\n';
        if (starts_line && *next == '.') fputs("\\&", out);
        if (*next == '-')
            fputs("\\-", out);
        else if (*next == '\\')
            fputs("\\e", out);
        else if (*next == '\'')
            fputs("\\(aq", out);
        else
            fputc(*next, out);
    }
}

static void put_item(FILE *out, const char *term, const char *value, const char *meaning) {
    fputs(".TP\n\\fB", out);
    put_text(out, term);
    fputs(value ? "\\fR \\fI" : "", out);
    put_text(out, value ? value : "");
    fputs("\\fR\n", out);
    put_text(out, meaning);
    fputc('\n', out);
}

static void put_command(FILE *out, const zp_command *command) {
    fprintf(out, ".SS zprof %s\n\\fBzprof %s\\fR ", command->name, command->name);
    put_text(out, command->synopsis);
    fputs("\n.PP\n", out);
    put_text(out, command->description);
    const char *separator = ".PP\nOptions: ";
    for (zp_group_id group = 0; group < ZP_GROUP_COUNT; group++) {
        if (!(command->groups & 1u << group)) continue;
        fprintf(out, "%s%s", separator, zp_group_headings[group]);
        separator = ", ";
    }
    if (command->groups) fputs(".\n", out);
    for (const zp_example *example = command->examples; example->line; example++)
        put_item(out, example->line, NULL, example->effect);
}

static void put_options(FILE *out, zp_group_id group) {
    fprintf(out, ".SS %s\n", zp_group_headings[group]);
    for (const zp_option *option = zp_options; option < zp_options + ZP_OPTION_COUNT; option++) {
        if (!option->help || !(option->groups & 1u << group)) continue;
        char term[64] = {'-', option->letter, ',', ' '};
        size_t start = option->letter ? 4 : 0;
        snprintf(term + start, sizeof term - start, "%s", option->name);
        put_item(out, term, option->value, option->help);
    }
}

static void put_environment(FILE *out) {
    fputs(".SH ENVIRONMENT\nThese steer a program that was built for profiling.\n", out);
    put_item(out, "ZPROF", NULL, "'off' records nothing; 'paused' waits to be switched on");
    put_item(out, "ZPROF_OUTPUT", NULL, "the profile's path, where %p is the pid");
    for (const zp_option *option = zp_options; option < zp_options + ZP_OPTION_COUNT; option++) {
        if (!option->variable || option == &zp_options[ZP_OPTION_CHILDREN]) continue;
        char name[64];
        snprintf(name, sizeof name, "ZPROF_%s%s", option->variable, option->value ? "" : "=1");
        put_item(out, name, NULL, option->help);
    }
    fputs(".PP\nThese steer a build.\n", out);
    put_item(out, "ZPROF_FLAGS", NULL, "build options for the plugin");
    put_item(out, "ZPROF_CC, ZPROF_CXX", NULL, "the clang that zprof runs");
}

void zp_write_man_page(FILE *out) {
    fputs(".TH ZPROF 1 \"\" \"zprof " ZPROF_VERSION "\"\n.ad l\n"
          ".SH NAME\nzprof \\- a profiler for C and C++\n"
          ".SH SYNOPSIS\n.B zprof\n.IR COMMAND \" [\" OPTIONS ]\n.br\n"
          ".B clang \\-O2 \\-g \\-fpass\\-plugin=zprof.so\n.I SOURCES\n"
          ".SH DESCRIPTION\nzprof shows which lines of a program cost time and memory.\n"
          "A program that was compiled with its plugin, or started by\n.BR \"zprof run\" ,\n"
          "writes\n.IR PROGRAM .ecoprof,\nwhich\n.B zprof view\nreads.\n.SH COMMANDS\n",
          out);
    for (const zp_command *const *command = zp_commands; *command; command++)
        put_command(out, *command);
    fputs(".SH OPTIONS\n", out);
    for (zp_group_id group = 0; group < ZP_GROUP_COUNT; group++) put_options(out, group);
    fputs(".SH METRICS\n", out);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        put_text(out, zp_metrics[metric].name);
        fputs(metric + 1 < ZP_METRIC_COUNT ? ",\n" : ".\n", out);
    }
    put_environment(out);
    fputs(".SH EXIT STATUS\n0 when done, 1 on failure, 2 for wrong usage.\n"
          "A command that runs a program ends as the program did.\n"
          ".SH SEE ALSO\nThe manual in\n.IR share/doc/zprof ;\n.BR clang (1),\n.BR perf (1).\n",
          out);
}
