/* Completion for bash and zsh: commands, each one's options, and the values that are known. */
#include "manual/manual.h"

#include <string.h>

#include "analysis/costs/metrics.h"

#define EACH_COMMAND(command)                                                                      \
    for (const zp_command *const *each = zp_commands, *command; (command = *each); each++)
#define EACH_OPTION(option)                                                                        \
    for (const zp_option *option = zp_options; option < zp_options + ZP_OPTION_COUNT; option++)

static bool takes_metric(const zp_option *option) {
    return option->value && strcmp(option->value, "METRIC") == 0;
}

static bool has_known_values(const zp_option *option) {
    return option->value && (option->has_choices || takes_metric(option));
}

static void put_values(FILE *out, const zp_option *option) {
    if (takes_metric(option)) {
        for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
            fprintf(out, "%s%s", metric ? " " : "", zp_metrics[metric].name);
    } else {
        for (const char *next = option->value; *next; next++)
            fputc(*next == '|' ? ' ' : *next, out);
    }
}

static void put_bash_commands(FILE *out) {
    EACH_COMMAND(command) fprintf(out, "%s ", command->name);
}

void zp_write_bash_completion(FILE *out) {
    fputs("# shellcheck shell=bash\n_zprof() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
          "    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then\n        choices='",
          out);
    put_bash_commands(out);
    fputs("--help --version'\n    elif [[ $word == -* ]]; then\n"
          "        case ${COMP_WORDS[1]} in\n",
          out);
    EACH_COMMAND(command) {
        fprintf(out, "        %s) choices='", command->name);
        EACH_OPTION(option)
        if (zp_command_shows(command, option)) fprintf(out, "%s ", option->name);
        fputs("' ;;\n", out);
    }
    fputs("        esac\n    else\n        case ${COMP_WORDS[COMP_CWORD - 1]} in\n", out);
    EACH_OPTION(option) {
        if (!has_known_values(option)) continue;
        fprintf(out, "        %s) choices='", option->name);
        put_values(out, option);
        fputs("' ;;\n", out);
    }
    fputs("        esac\n    fi\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
          "}\ncomplete -o default -F _zprof zprof\n",
          out);
}

/* For text in single quotes, where _arguments gives brackets and colons a meaning. */
static void put_zsh_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("[]:\\", *text)) fputc('\\', out);
        if (*text == '\'') fputs("'\\'", out);
        fputc(*text, out);
    }
}

static void put_zsh_option(FILE *out, const zp_option *option) {
    fprintf(out, " \\\n        '*%s%s[", option->name, option->value ? "=" : "");
    put_zsh_text(out, option->help);
    fputc(']', out);
    if (option->value) {
        fputc(':', out);
        put_zsh_text(out, option->value);
        fputs(has_known_values(option) ? ":(" : ":_files", out);
    }
    if (has_known_values(option)) {
        put_values(out, option);
        fputc(')', out);
    }
    fputc('\'', out);
}

void zp_write_zsh_completion(FILE *out) {
    fputs("#compdef zprof\n\nlocal -a commands=(\n", out);
    EACH_COMMAND(command) {
        fprintf(out, "    '%s:", command->name);
        put_zsh_text(out, command->summary);
        fputs("'\n", out);
    }
    fputs(")\nif ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
          "    _describe command commands\n    return\nfi\n"
          "shift words\n((CURRENT--))\ncase $words[1] in\n",
          out);
    EACH_COMMAND(command) {
        fprintf(out, "%s)\n    _arguments", command->name);
        EACH_OPTION(option) if (zp_command_shows(command, option)) put_zsh_option(out, option);
        fputs(" \\\n        '*:file:_files'\n    ;;\n", out);
    }
    fputs("esac\n", out);
}
