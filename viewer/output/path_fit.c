/* Steps are taken in order of need while they fit: the last, those where another path parts from
 * this one, and then the rest from the end. Each run of steps that is left out becomes "…". Before
 * a name is cut, it loses what says least: its namespaces, or a binary's name that was just shown.
 */
#include "output/path_fit.h"

#include <stdint.h>

#include "analysis/source/names.h"
#include "containers/strings.h"
#include "terminal/text.h"

#define HOLDS " -> "
#define CALLS " > "
#define NO_STEP SIZE_MAX
#define GAP "…"
/* With fewer, one more step is worth more than the namespaces. */
#define FEWEST_WHOLE_STEPS 3

typedef struct {
    zp_strings steps;
    const char *separator;
    bool *is_kept;
    size_t width;
} cutting;

/* A template's arguments may end in " > " too. */
static zp_strings split(const char *path, const char *separator) {
    zp_strings steps = {0};
    const char *start = path;
    for (const char *at = path; (at = strstr(at, separator)); at++) {
        size_t length = at - start;
        const char *operator_word = memmem(start, length, "operator", strlen("operator"));
        int open = 0;
        for (const char *in = start; in < (operator_word ? operator_word : at); in++)
            open += (*in == '<') - (*in == '>');
        if (at < start || open > 0) continue;
        ZP_PUSH(&steps, zp_format("%.*s", (int)length, start));
        start = at + strlen(separator);
    }
    ZP_PUSH(&steps, zp_format("%s", start));
    return steps;
}

/* "+0x40" for "git+0x40" after "git+0x20". */
static const char *without_repeated_binary(const char *step, const char *before) {
    const char *offset = strstr(step, "+0x");
    return offset && strncmp(step, before, offset + strlen("+0x") - step) == 0 ? offset : step;
}

static char *join(const cutting *self) {
    char *text = zp_format("%s", "");
    const char *before = "";
    bool is_in_gap = false;
    for (size_t i = 0; i < self->steps.count; i++) {
        const char *step = self->is_kept[i] ? self->steps.items[i] : GAP;
        bool was_in_gap = is_in_gap;
        is_in_gap = strcmp(step, GAP) == 0;
        if (is_in_gap && was_in_gap) continue;
        char *longer = zp_format("%s%s%s", text, i ? self->separator : "",
                                 without_repeated_binary(step, before));
        if (!is_in_gap) before = step;
        free(text);
        text = longer;
    }
    return text;
}

static bool keep_if_it_fits(cutting *self, size_t step) {
    if (step == NO_STEP) return false;
    if (self->is_kept[step]) return true;
    self->is_kept[step] = true;
    char *text = join(self);
    self->is_kept[step] = zp_text_width(text) <= self->width;
    free(text);
    return self->is_kept[step];
}

/* The first of this path's steps that the other lacks, counted from the start or from the end. */
static size_t parting_step(const cutting *self, const zp_strings *other, bool from_end) {
    size_t count = self->steps.count;
    for (size_t i = 0; i < count; i++) {
        size_t own = from_end ? count - 1 - i : i;
        if (i == other->count ||
            strcmp(self->steps.items[own], other->items[from_end ? other->count - 1 - i : i]) != 0)
            return own;
    }
    return NO_STEP;
}

/* Flags, for free(), the steps at which another path parts from this one. */
static bool *find_partings(const cutting *self, const char *const *others, size_t count) {
    bool *is_parting = zp_allocate(self->steps.count, sizeof *is_parting);
    for (size_t i = 0; i < count; i++) {
        if (!others[i]) continue;
        zp_strings other = split(others[i], self->separator);
        size_t step = parting_step(self, &other, true);
        if (step != NO_STEP) is_parting[step] = true;
        /* A holder's path is read from its root. */
        step = strcmp(self->separator, HOLDS) == 0 ? parting_step(self, &other, false) : NO_STEP;
        if (step != NO_STEP) is_parting[step] = true;
        zp_strings_free(&other);
    }
    return is_parting;
}

static bool is_lost_by_plain_cut(const cutting *self, const bool *is_parting) {
    size_t used = 1 + strlen(self->separator);
    for (size_t step = self->steps.count; step-- > 0; used += strlen(self->separator)) {
        used += zp_text_width(self->steps.items[step]);
        if (is_parting[step] && used > self->width) return true;
    }
    return false;
}

/* Whether the last `last_count` steps fit, together with the farthest parting. */
static bool has_room(cutting *self, const bool *is_parting, size_t last_count) {
    size_t count = self->steps.count, farthest = 0;
    while (farthest + 1 < count && !is_parting[farthest]) farthest++;
    for (size_t step = 0; step < count; step++)
        self->is_kept[step] = step == farthest || step + last_count >= count;
    char *text = join(self);
    bool fits = zp_text_width(text) <= self->width;
    free(text);
    memset(self->is_kept, 0, count * sizeof *self->is_kept);
    return fits;
}

/* Each step keeps its last scope, which is usually its class. */
static void drop_namespaces(cutting *self) {
    for (size_t i = 0; i < self->steps.count; i++) {
        char *step = self->steps.items[i];
        char *scopes = zp_format("%.*s", (int)(zp_name_last_part(step) - step), step);
        size_t outer = zp_name_last_part(scopes) - scopes;
        free(scopes);
        if (outer) memmove(step, step + outer + 2, strlen(step + outer + 2) + 1);
    }
}

/* Where names are too long for two to fit, the start of each gives way. */
static void shorten_steps(cutting *self) {
    size_t gaps = 2 * (1 + strlen(self->separator)) + strlen(self->separator);
    if (self->width <= 2 * gaps) return;
    for (size_t i = 0; i < self->steps.count; i++) {
        char *shorter = zp_text_keep_end(self->steps.items[i], (self->width - gaps) / 2);
        free(self->steps.items[i]);
        self->steps.items[i] = shorter;
    }
}

char *zp_path_fit(const char *path, const char *const *others, size_t other_count, size_t width) {
    const char *separator = strstr(path, HOLDS) ? HOLDS : CALLS;
    cutting self = {split(path, separator), separator, .width = width};
    size_t count = self.steps.count;
    self.is_kept = zp_allocate(count, sizeof *self.is_kept);
    bool *is_parting = find_partings(&self, others, count > 1 ? other_count : 0);
    char *text = NULL;
    if (count > 1 && !has_room(&self, is_parting, FEWEST_WHOLE_STEPS)) drop_namespaces(&self);
    bool needs_partings = is_lost_by_plain_cut(&self, is_parting);
    if (needs_partings && !has_room(&self, is_parting, 1)) shorten_steps(&self);
    if (keep_if_it_fits(&self, count - 1)) {
        /* The farthest parting is from the path that is most like this one. */
        for (size_t step = 0; needs_partings && step < count; step++)
            if (is_parting[step]) keep_if_it_fits(&self, step);
        for (size_t step = count; step > 0 && keep_if_it_fits(&self, step - 1);) step--;
        text = join(&self);
    }
    free(is_parting);
    free(self.is_kept);
    zp_strings_free(&self.steps);
    return text;
}
