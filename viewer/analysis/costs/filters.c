/* Matches the filters' regular expressions. Each is run once against each function, thread or
 * string, never against each stack, of which there may be millions. */
#include "analysis/costs/filters.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "containers/map.h"
#include "containers/strings.h"

#define SYNTAX (REG_EXTENDED | REG_NOSUB)

static bool check_pattern(const char *option, const char *pattern, ecoprof_error *error) {
    if (!pattern) return true;
    regex_t expression;
    int code = regcomp(&expression, pattern, SYNTAX);
    if (code == 0) {
        regfree(&expression);
        return true;
    }
    char reason[128];
    regerror(code, &expression, reason, sizeof reason);
    return ecoprof_fail(error,
                        "%s '%s' is not a regular expression (%s); put \\ before any of ()[]{}*+?|",
                        option, pattern, reason);
}

bool zp_filters_check(const zp_filters *filters, ecoprof_error *error) {
    for (size_t i = 0; i < filters->rule_count; i++)
        if (filters->rules[i].kind == ZP_RULE_WRAPPER &&
            !check_pattern("--wrapper", filters->rules[i].pattern, error))
            return false;
    return check_pattern("--focus", filters->focus, error) &&
           check_pattern("--ignore", filters->ignore, error) &&
           check_pattern("--thread", filters->thread, error) &&
           check_pattern("--route", filters->route, error);
}

bool zp_filters_narrow(const zp_filters *filters) {
    return filters->focus || filters->ignore || filters->thread || filters->route;
}

typedef ecoprof_string name_getter(const ecoprof *profile, ecoprof_id id);

static bool *match(const ecoprof *profile, const char *pattern, size_t count, name_getter *name) {
    if (!pattern) return NULL;
    bool *matches = zp_allocate(count, sizeof *matches);
    regex_t expression;
    if (regcomp(&expression, pattern, SYNTAX) != 0) return matches;
    for (ecoprof_id id = 1; id < count; id++)
        matches[id] = !regexec(&expression, ecoprof_text(profile, name(profile, id)), 0, NULL, 0);
    regfree(&expression);
    return matches;
}

static ecoprof_string function_name(const ecoprof *profile, ecoprof_id id) {
    return profile->functions.items[id].name;
}

static ecoprof_string thread_name(const ecoprof *profile, ecoprof_id id) {
    return profile->threads.items[id].name;
}

static ecoprof_string string_itself(const ecoprof *profile, ecoprof_id id) {
    (void)profile;
    return id;
}

bool *zp_match_functions(const ecoprof *profile, const char *pattern) {
    return match(profile, pattern, profile->functions.count, function_name);
}

bool *zp_match_threads(const ecoprof *profile, const char *pattern) {
    bool *matches = match(profile, pattern, profile->threads.count, thread_name);
    for (ecoprof_id id = 1; pattern && id < profile->threads.count; id++) {
        char tid[16];
        snprintf(tid, sizeof tid, "%u", profile->threads.items[id].tid);
        matches[id] |= strcmp(tid, pattern) == 0;
    }
    return matches;
}

bool *zp_match_strings(const ecoprof *profile, const char *pattern) {
    return match(profile, pattern, profile->strings.count, string_itself);
}

bool zp_glob_matches_path(const char *glob, const char *path) {
    char *plain = zp_format("%s", glob + (zp_starts_with(glob, "./") ? strlen("./") : 0));
    if (zp_ends_with(plain, "/")) plain[strlen(plain) - 1] = '\0';
    const char *tail = path;
    while (tail && fnmatch(plain, tail, FNM_LEADING_DIR) != 0)
        tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL;
    free(plain);
    return tail != NULL;
}

/* `known` maps each path that was tried to 1 plus the answer. */
static bool matches_path(const ecoprof *profile, const char *glob, ecoprof_string path,
                         zp_map *known) {
    if (!path) return false;
    uint32_t *answer = zp_map_at(known, path);
    if (!*answer) *answer = 1 + zp_glob_matches_path(glob, ecoprof_text(profile, path));
    return *answer == 2;
}

zp_code_match *zp_match_code(const ecoprof *profile, const char *glob) {
    zp_code_match *matches = zp_allocate(profile->functions.count, sizeof *matches);
    zp_map known = {0};
    for (size_t id = 1; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        if (matches_path(profile, glob, function->file, &known))
            matches[id] = ZP_MATCHES_SOURCE;
        else if (matches_path(profile, glob, profile->modules.items[function->module].path, &known))
            matches[id] = ZP_MATCHES_BINARY;
    }
    zp_map_free(&known);
    return matches;
}

/* Frees `matches`. */
static bool is_miss(bool *matches, size_t count) {
    bool missed = matches && !memchr(matches, true, count);
    free(matches);
    return missed;
}

static bool misses_routes(const ecoprof *profile, const char *pattern) {
    const ecoprof_table *spans = ecoprof_find_table(profile, "spans");
    const int64_t *routes = ecoprof_find_column(spans, "route", ECOPROF_STRING);
    bool *matches = zp_match_strings(profile, pattern), is_found = false;
    for (size_t row = 0; routes && row < spans->row_count; row++) is_found |= matches[routes[row]];
    free(matches);
    return !is_found;
}

static char *describe_miss(const ecoprof *profile, zp_code_rule rule) {
    size_t count = profile->functions.count;
    if (rule.kind == ZP_RULE_WRAPPER)
        return is_miss(zp_match_functions(profile, rule.pattern), count)
                   ? zp_format("no function matches --wrapper '%s'; --text lists them",
                               rule.pattern)
                   : NULL;
    zp_code_match *matches = zp_match_code(profile, rule.pattern);
    bool is_found = false;
    for (size_t id = 1; id < count; id++) is_found |= matches[id] != ZP_MATCHES_NOTHING;
    free(matches);
    if (is_found) return NULL;
    return zp_format("no source file or binary matches %s '%s'; --json has their paths",
                     rule.kind == ZP_RULE_OWN ? "--own" : "--library", rule.pattern);
}

char *zp_filters_miss(const ecoprof *profile, const zp_filters *filters) {
    if (is_miss(zp_match_functions(profile, filters->focus), profile->functions.count))
        return zp_format("no function matches --focus '%s'; --text lists them", filters->focus);
    if (is_miss(zp_match_functions(profile, filters->ignore), profile->functions.count))
        return zp_format("no function matches --ignore '%s'; --text lists them", filters->ignore);
    if (is_miss(zp_match_threads(profile, filters->thread), profile->threads.count))
        return zp_format("no thread matches --thread '%s'; --text lists them", filters->thread);
    if (filters->route && misses_routes(profile, filters->route))
        return zp_format("no route matches --route '%s'; --requests lists them", filters->route);
    char *miss = NULL;
    for (size_t i = 0; !miss && i < filters->rule_count; i++)
        miss = describe_miss(profile, filters->rules[i]);
    return miss;
}
