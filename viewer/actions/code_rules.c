/* The variables come first, so that an option overrides them. */
#include "actions/code_rules.h"

#include "containers/strings.h"

static const struct {
    zp_option_id option;
    zp_rule_kind kind;
    const char *variable, *separators;
} sources[] = {
    {ZP_OPTION_LIBRARY, ZP_RULE_LIBRARY, "ZPROF_LIBRARY", ":"},
    {ZP_OPTION_OWN, ZP_RULE_OWN, "ZPROF_OWN", ":"},
    {ZP_OPTION_WRAPPER, ZP_RULE_WRAPPER, "ZPROF_WRAPPER", ""},
};

void zp_code_rules_from(const zp_arguments *arguments, zp_filters *filters) {
    static ZP_ARRAY(zp_code_rule) rules;
    static zp_strings values;
    rules.count = 0;
    zp_strings_free(&values);
    for (size_t i = 0; i < ZP_COUNT_OF(sources); i++) {
        const char *value = getenv(sources[i].variable);
        if (!value) continue;
        char *rest = zp_format("%s", value);
        ZP_PUSH(&values, rest);
        for (const char *pattern; (pattern = strsep(&rest, sources[i].separators));)
            if (*pattern) ZP_PUSH(&rules, (zp_code_rule){sources[i].kind, pattern});
    }
    for (size_t given = 0; given < arguments->option_count; given++)
        for (size_t i = 0; i < ZP_COUNT_OF(sources); i++)
            if (arguments->options[given].id == sources[i].option)
                ZP_PUSH(&rules, (zp_code_rule){sources[i].kind, arguments->options[given].value});
    filters->rules = rules.items;
    filters->rule_count = rules.count;
}
