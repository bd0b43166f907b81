#include "analysis/advice/copy_proofs.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"
#include "output/figures.h"

#define KNOWN_DOUBTS (2 * ZP_DOUBT_TEMPLATE - 1)

zp_copy_proofs zp_copy_proofs_read(const ecoprof *profile) {
    const ecoprof_table *table = ecoprof_find_table(profile, "copy_proofs");
    const int64_t *columns[] = {
        ecoprof_find_column(table, "frame", ECOPROF_FRAME),
        ecoprof_find_column(table, "kind", ECOPROF_NUMBER),
        ecoprof_find_column(table, "doubts", ECOPROF_NUMBER),
        ecoprof_find_column(table, "name", ECOPROF_STRING),
        ecoprof_find_column(table, "symbol", ECOPROF_STRING),
        ecoprof_find_column(table, "callee", ECOPROF_STRING),
        ecoprof_find_column(table, "unseen", ECOPROF_STRING),
        ecoprof_find_column(table, "line", ECOPROF_NUMBER),
        ecoprof_find_column(table, "column", ECOPROF_NUMBER),
        ecoprof_find_column(table, "number", ECOPROF_NUMBER),
        ecoprof_find_column(table, "any_caller", ECOPROF_NUMBER),
    };
    zp_copy_proofs proofs = {0};
    for (size_t i = 0; i < ZP_COUNT_OF(columns); i++)
        if (!columns[i]) return proofs;
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t in[ZP_COUNT_OF(columns)];
        for (size_t i = 0; i < ZP_COUNT_OF(columns); i++) in[i] = (uint32_t)columns[i][row];
        /* A doubt that a later zprof has found could not be told to the user. */
        if (in[0] && in[1] < ZP_PROOF_KINDS && !(in[2] & ~KNOWN_DOUBTS))
            ZP_PUSH(&proofs, (zp_copy_proof){in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7],
                                             in[8], in[9], in[10]});
    }
    return proofs;
}

static bool is_declared_auto(const ecoprof *profile, const zp_copy_proof *proof) {
    const ecoprof_frame *frame = &profile->frames.items[proof->frame];
    const char *line = ecoprof_find_source(profile, frame->file, proof->line);
    char *declaration = zp_format("auto %s", ecoprof_text(profile, proof->name));
    bool is_so = line && strstr(line, declaration);
    free(declaration);
    return is_so;
}

static char *change_of(const ecoprof *profile, const zp_copy_proof *proof, const char *times) {
    const char *name = ecoprof_text(profile, proof->name);
    if (proof->kind == ZP_PROOF_MOVE)
        return zp_format("`%s` is copied %s and not used again: %swrite `std::move(%s)`", name,
                         times, proof->doubts & ZP_DOUBT_CONST ? "drop its `const` and " : "",
                         name);
    const char *state = proof->doubts & ZP_DOUBT_LOOKUP ? "only looked into" : "never changed";
    if (proof->kind == ZP_PROOF_ARGUMENT) {
        char *callee = zp_name_shorten(ecoprof_text(profile, proof->callee), 0);
        char *parameter =
            *name ? zp_format("`%s`", name) : zp_format("Parameter %u", proof->number + 1);
        char *change = zp_format("%s of `%s` is copied %s and %s: take it by `const &`", parameter,
                                 callee, times, state);
        free(parameter);
        free(callee);
        return change;
    }
    if (!*name)
        return zp_format("This is copied %s and %s: bind it with `const auto &`", times, state);
    if (is_declared_auto(profile, proof))
        return zp_format("`%s` is copied %s and %s: write `const auto &%s`", name, times, state,
                         name);
    return zp_format("`%s` is copied %s and %s: declare it as `const &`", name, times, state);
}

static void append(char **text, const char *sentence) {
    char *longer = zp_format("%s %s", *text, sentence);
    free(*text);
    *text = longer;
}

static void append_unseen(const ecoprof *profile, const zp_copy_proof *proof, char **text) {
    char *name = zp_name_shorten(ecoprof_text(profile, proof->unseen), 0);
    char *sentence =
        zp_format("Not proved: check that %s%s%s has no hidden effect on it.", *name ? "`" : "",
                  *name ? name : "what is called meanwhile", *name ? "`" : "");
    append(text, sentence);
    free(sentence);
    free(name);
}

char *zp_copy_proof_advice(const ecoprof *profile, const zp_copy_proof *proof, int64_t copies) {
    static const struct {
        unsigned doubt;
        const char *sentence;
    } conditions[] = {
        {ZP_DOUBT_LOOKUP, "`[]` added no key in this run; use `at()`, which cannot."},
        {ZP_DOUBT_ALIAS, "Not proved: check that no caller lets its source be changed meanwhile, "
                         "under another name."},
        {ZP_DOUBT_NOT_CONST, "A function that reads it must become `const` too."},
        {ZP_DOUBT_SHARED, "What it shares may then be destroyed earlier."},
        {ZP_DOUBT_TEMPLATE, "It is in a template: check its other instances."},
    };
    char *times = copies == 1 ? zp_format("once") : zp_format("%s times", zp_count(copies).text);
    char *change = change_of(profile, proof, times), *text = zp_format("%s.", change);
    for (size_t i = 0; i < ZP_COUNT_OF(conditions); i++)
        if (proof->doubts & conditions[i].doubt) append(&text, conditions[i].sentence);
    if (proof->doubts & ZP_DOUBT_UNSEEN) append_unseen(profile, proof, &text);
    if (proof->kind == ZP_PROOF_ARGUMENT && !proof->holds_for_any_caller &&
        !(proof->doubts & ZP_DOUBT_ALIAS))
        append(&text, "Check its other callers.");
    free(times);
    free(change);
    return text;
}
