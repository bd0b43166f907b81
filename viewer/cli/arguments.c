/* One pass over the words. Every mistake is reported with the nearest thing that would be right. */
#include "cli/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/messages.h"
#include "containers/array.h"

static unsigned groups_of(const zp_command *command) {
    return command->groups | ZP_IN(GENERAL);
}

static int refuse_unknown_option(const zp_command *command, const char *word) {
    const char *attached;
    zp_option_id elsewhere = zp_option_find(word, ~0u, &attached);
    if (elsewhere != ZP_OPTION_COUNT)
        return zp_say_misused("%s is not an option of this command; see 'zprof %s --help'",
                              zp_options[elsewhere].name, command->name);
    const char *meant = zp_option_suggest(word, groups_of(command));
    if (meant) return zp_say_misused("unknown option '%s'; did you mean '%s'?", word, meant);
    return zp_say_misused("unknown option '%s'; see 'zprof %s --help'", word, command->name);
}

static bool is_in_range(const zp_option *option, const char *text) {
    char *end;
    errno = 0;
    long number = strtol(text, &end, 10);
    return !errno && !*end && number >= option->least && number <= option->most;
}

static bool is_a_choice(const zp_option *option, const char *text) {
    for (const char *choice = option->value; *choice; choice += *choice == '|') {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(choice, text, length) == 0) return true;
        choice += length;
    }
    return false;
}

/* Takes the option at **cursor, and its value, leaving the cursor on the last word taken. */
static int take_option(zp_arguments *arguments, zp_option_id id, const char *value,
                       char ***cursor) {
    const zp_option *option = &zp_options[id];
    if (!option->value) {
        if (value) return zp_say_misused("%s takes no value; leave out '=%s'", option->name, value);
        value = "1";
    } else if (!value && (*cursor)[1] && strncmp((*cursor)[1], "--", 2) != 0) {
        value = *++*cursor;
    }
    if (!value || !*value)
        return zp_say_misused("%s needs a value, as in '%s %s'", option->name, option->name,
                              option->value);
    if (option->most && !is_in_range(option, value))
        return zp_say_misused("%s takes a whole number from %ld to %ld, not '%s'", option->name,
                              option->least, option->most, value);
    if (option->value && option->has_choices && !is_a_choice(option, value))
        return zp_say_misused("%s takes one of %s, not '%s'", option->name, option->value, value);
    const char *form = option->check ? option->check(value) : NULL;
    if (form) return zp_say_misused("%s takes %s; not '%s'", option->name, form, value);
    arguments->options[arguments->option_count++] = (zp_given_option){id, value};
    return ZP_EXIT_DONE;
}

static void take_operand(zp_arguments *arguments, char *word) {
    arguments->operands[arguments->operand_count++] = word;
}

static void take_rest(zp_arguments *arguments, char **words) {
    if (arguments->command->role_of) {
        arguments->program_words = words;
        return;
    }
    while (*words) take_operand(arguments, *words++);
}

/* In "PROGRAM -- ARGS" the dashes are ours, as they are after sources. */
static void take_program(zp_arguments *arguments, char **words) {
    if (words[1] && strcmp(words[1], "--") == 0) {
        words[1] = words[0];
        words++;
    }
    arguments->program_words = words;
}

static zp_word_role role_of(const zp_arguments *arguments, const char *word) {
    if (arguments->command->role_of) return arguments->command->role_of(word, arguments);
    return word[0] == '-' && word[1] ? ZP_WORD_UNKNOWN_OPTION : ZP_WORD_OPERAND;
}

static int take_words(zp_arguments *arguments, char **word) {
    for (; *word; word++) {
        if (strcmp(*word, "--") == 0) {
            take_rest(arguments, word + 1);
            break;
        }
        const char *attached;
        zp_option_id id = zp_option_find(*word, groups_of(arguments->command), &attached);
        if (id != ZP_OPTION_COUNT) {
            int status = take_option(arguments, id, attached, &word);
            if (status != ZP_EXIT_DONE) return status;
            continue;
        }
        zp_word_role role = role_of(arguments, *word);
        if (role == ZP_WORD_UNKNOWN_OPTION) return refuse_unknown_option(arguments->command, *word);
        if (role == ZP_WORD_PROGRAM) {
            take_program(arguments, word);
            break;
        }
        take_operand(arguments, *word);
        if (role == ZP_WORD_OPERAND_PAIR && word[1]) take_operand(arguments, *++word);
    }
    return ZP_EXIT_DONE;
}

static int check_operand_count(const zp_arguments *arguments) {
    const zp_command *command = arguments->command;
    if (arguments->operand_count < command->least_operands)
        return zp_say_misused("an argument is missing; usage: zprof %s %s", command->name,
                              command->synopsis);
    if (arguments->operand_count > command->most_operands)
        return zp_say_misused("unexpected argument '%s'; usage: zprof %s %s",
                              arguments->operands[command->most_operands], command->name,
                              command->synopsis);
    return ZP_EXIT_DONE;
}

int zp_arguments_parse(zp_arguments *arguments, const zp_command *command, char **words) {
    size_t count = 0;
    while (words[count]) count++;
    *arguments = (zp_arguments){
        .command = command,
        .options = calloc(count + 1, sizeof *arguments->options),
        .operands = calloc(count + 1, sizeof *arguments->operands),
        .program_words = words + count,
    };
    if (!arguments->options || !arguments->operands) return zp_say_failed("out of memory");

    /* A lone --help is ours; beside other words it is the compiler's. */
    if (command->wraps_compiler && !(count == 1 && strcmp(words[0], "--help") == 0)) {
        arguments->program_words = words;
        return ZP_EXIT_DONE;
    }
    int status = take_words(arguments, words);
    if (status != ZP_EXIT_DONE || zp_arguments_has(arguments, ZP_OPTION_HELP)) return status;
    return check_operand_count(arguments);
}

void zp_arguments_free(zp_arguments *arguments) {
    free(arguments->options);
    free(arguments->operands);
}

bool zp_arguments_has(const zp_arguments *arguments, zp_option_id id) {
    return zp_arguments_text(arguments, id) != NULL;
}

const char *zp_arguments_text(const zp_arguments *arguments, zp_option_id id) {
    for (size_t i = arguments->option_count; i-- > 0;)
        if (arguments->options[i].id == id) return arguments->options[i].value;
    return NULL;
}

char **zp_arguments_all(const zp_arguments *arguments, zp_option_id id) {
    char **values = (char **)zp_allocate(arguments->option_count + 1, sizeof *values);
    for (size_t i = 0, count = 0; i < arguments->option_count; i++)
        if (arguments->options[i].id == id) values[count++] = (char *)arguments->options[i].value;
    return values;
}

long zp_arguments_number(const zp_arguments *arguments, zp_option_id id, long fallback) {
    const char *text = zp_arguments_text(arguments, id);
    return text ? strtol(text, NULL, 10) : fallback;
}

const zp_option *zp_arguments_first_in(const zp_arguments *arguments, unsigned groups) {
    for (size_t i = 0; i < arguments->option_count; i++) {
        const zp_option *option = &zp_options[arguments->options[i].id];
        if (option->groups & groups) return option;
    }
    return NULL;
}
