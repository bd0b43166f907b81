/* What a command is: how the help describes it, which words it takes, and the function that does
 * it. Each one is a constant in its own file under commands/. */
#ifndef ZP_CLI_COMMAND_H
#define ZP_CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "cli/options.h"

typedef struct zp_command zp_command;

typedef struct {
    zp_option_id id;
    const char *value; /* "1" for a flag */
} zp_given_option;

/* A parsed command line. Its strings are argv's. */
typedef struct {
    const zp_command *command;
    zp_given_option *options; /* in the order given, repeats included */
    size_t option_count;
    char **operands; /* ends with NULL */
    size_t operand_count;
    char **program_words; /* for a command that runs a program: the rest, untouched, to a NULL */
} zp_arguments;

typedef struct {
    const char *line; /* as typed, "zprof" included */
    const char *effect;
} zp_example;

/* What a word that is none of zprof's options means to a command that runs a program. */
typedef enum {
    ZP_WORD_UNKNOWN_OPTION,
    ZP_WORD_OPERAND,
    ZP_WORD_OPERAND_PAIR, /* it and the next word are operands, as in "-I include" */
    ZP_WORD_PROGRAM,      /* it and all after it are program_words, as are those after "--" */
} zp_word_role;

#define ZP_ANY_NUMBER ((size_t)-1)

struct zp_command {
    const char *name;
    const char *synopsis;       /* what follows the name in the usage line */
    const char *summary;        /* one line, for the list of commands */
    const char *description;    /* lines of at most 100 columns, each ending in a newline */
    const zp_example *examples; /* ends with {0} */
    unsigned groups;            /* the option groups that it takes, besides GENERAL */
    size_t least_operands, most_operands;
    bool wraps_compiler; /* nothing is parsed: every word is in program_words */
    /* NULL unless it runs a program. `before` holds the words so far. */
    zp_word_role (*role_of)(const char *word, const zp_arguments *before);
    int (*run)(const zp_arguments *arguments); /* returns the exit status */
};

#endif
