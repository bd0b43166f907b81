/* What the text of a function shows: its loops, its local variables, and what a call is made on.
 *
 * The reader knows only brackets, words and a few keywords, so it suits advice and not a patch.
 * Where it cannot tell, it finds nothing. Positions are offsets in `text`. */
#ifndef ZP_ANALYSIS_SOURCE_BODY_H
#define ZP_ANALYSIS_SOURCE_BODY_H

#include <ecoprof.h>

typedef struct {
    size_t start, end; /* both are 0 if there is none */
} zp_stretch;

typedef struct {
    char *text;          /* for free(); comments, literals and directives are blank */
    uint32_t first_line; /* of the text */
    size_t place;        /* where the frame is */
} zp_body;

/* The function that `frame` is in. Its text is NULL if the profile lacks the source. */
zp_body zp_body_of(const ecoprof *profile, const ecoprof_frame *frame);

uint32_t zp_body_line(const zp_body *body, size_t at);

/* The statement around `at`, without its semicolon. */
zp_stretch zp_body_statement(const zp_body *body, size_t at);

/* The brace that closes the block around `at`, or 0. */
size_t zp_body_block_end(const zp_body *body, size_t at);

/* The outermost loop that starts at `from` or later and repeats `at`. */
zp_stretch zp_body_loop(const zp_body *body, size_t from, size_t at);

/* The first use of the variable or function `word` in the stretch, or 0. A member is none. */
size_t zp_body_find(const zp_body *body, zp_stretch within, const char *word);

/* The first position from `at` on that is not blank. */
size_t zp_body_skip_blanks(const zp_body *body, size_t at);

/* Where `name` is declared, if at the frame's place it is a local object, and so neither static, a
 * parameter, a reference nor a pointer; or 0. */
size_t zp_body_local(const zp_body *body, const char *name);

/* These return a text for free(), or NULL. Each is about the statement at the frame's place. */

/* The object that `member` is used on: "rows[i]" for "push_back" or "+=". It keeps a last "->". */
char *zp_body_object(const zp_body *body, const char *member);
/* The first argument of a function whose name ends with `function`. */
char *zp_body_argument(const zp_body *body, const char *function);
/* The plain variable that it declares with arguments, as in "T name(n)", or assigns to. */
char *zp_body_constructed(const zp_body *body);
char *zp_body_assigned(const zp_body *body);

#endif
