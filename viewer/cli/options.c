/* The option table as data, and look-up in it. */
#include "cli/options.h"

#include <stdio.h>
#include <string.h>

#include "abi/launch.h"
#include "cli/spelling.h"
#include "cli/value_checks.h"

#define OPTION_ROW(id, option_name, option_groups, ...)                                            \
    [ZP_OPTION_##id] = {.name = option_name, .groups = option_groups, .help = __VA_ARGS__},
const zp_option zp_options[ZP_OPTION_COUNT] = {ZP_OPTIONS(OPTION_ROW)};

#define GROUP_HEADING(id, heading) heading,
const char *const zp_group_headings[ZP_GROUP_COUNT] = {ZP_OPTION_GROUPS(GROUP_HEADING)};

static bool is_spelled(const zp_option *option, const char *word, size_t length) {
    if (length == 2 && word[0] == '-' && word[1] == option->letter) return true;
    return strncmp(option->name, word, length) == 0 && option->name[length] == '\0';
}

zp_option_id zp_option_find(const char *word, unsigned groups, const char **attached) {
    size_t length = strcspn(word, "=");
    *attached = word[length] ? word + length + 1 : NULL;
    zp_option_id id = 0;
    while (id < ZP_OPTION_COUNT &&
           !((zp_options[id].groups & groups) && is_spelled(&zp_options[id], word, length)))
        id++;
    return id;
}

const char *zp_option_suggest(const char *word, unsigned groups) {
    char name[ZP_SPELLING_LIMIT];
    word += strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    zp_spelling spelling = {.typed = name};
    for (zp_option_id id = 0; id < ZP_OPTION_COUNT; id++)
        if ((zp_options[id].groups & groups) && zp_options[id].help)
            zp_spelling_consider(&spelling, zp_options[id].name + strlen("--"));
    return spelling.closest ? spelling.closest - strlen("--") : NULL;
}
