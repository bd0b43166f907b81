/* `reuse`: a buffer that is allocated and freed in each turn of a loop.
 *
 * The source must show that the buffer ends with its block: a local container that is never handed
 * on, or a pointer that the same block always frees. The run must agree, in that such blocks never
 * piled up. The loop is either around that block, or in a caller. */
#include <math.h>

#include "analysis/advice/storage.h"
#include "analysis/calls/lines.h"
#include "containers/strings.h"

/* For each block that would remain. */
#define LEAST_TURNS 16
/* Below this, a buffer that outlives its function is more trouble than it is worth. */
#define LEAST_BYTES_BETWEEN_CALLS 256

static bool has_word(const zp_body *body, zp_stretch statement, const char *const *words) {
    for (; *words; words++)
        if (memmem(body->text + statement.start, statement.end - statement.start, *words,
                   strlen(*words)))
            return true;
    return false;
}

/* Whether this use of the variable may give its storage away or replace it. One that is copied into
 * a container should rather be moved there. */
static bool may_part_with_storage(const zp_body *body, size_t at, size_t length) {
    static const char *const members[] = {".swap", ".shrink_to_fit", NULL};
    static const char *const takers[] = {"move",     "MOVE",      "forward", "swap",
                                         "exchange", "push_back", "emplace", "insert",
                                         "return",   "co_yield",  NULL};
    size_t next = zp_body_skip_blanks(body, at + length);
    const char *after = body->text + next;
    for (const char *const *member = members; *member; member++)
        if (zp_starts_with(after, *member)) return true;
    if (*after == '.' || *after == '[') return false;
    if (*after == '=' && after[1] != '=') return true;
    return has_word(body, (zp_stretch){zp_body_statement(body, at).start, at}, takers);
}

/* Each of these two returns the part of the function in which the buffer lives, or none. */

static zp_stretch life_of_container(const zp_buffer_use *buffer) {
    const zp_body *body = &buffer->body;
    if (!buffer->declaration) return (zp_stretch){0};
    zp_stretch life = {buffer->declaration, zp_body_block_end(body, buffer->declaration)};
    size_t length = strlen(buffer->name);
    if (body->text[zp_body_skip_blanks(body, life.start + length)] == '=') return (zp_stretch){0};
    for (size_t at = life.start;
         (at = zp_body_find(body, (zp_stretch){at + 1, life.end}, buffer->name));)
        if (may_part_with_storage(body, at, length)) return (zp_stretch){0};
    return life;
}

static bool is_release(const zp_body *body, size_t at) {
    size_t start = zp_body_statement(body, at).start;
    char *before = zp_format("%.*s", (int)(at - start), body->text + start);
    char *bracket = strchr(before, '(');
    bool is_delete = zp_starts_with(before, "delete") && strchr(before, '[');
    bool is_plain_call = bracket && bracket == strrchr(before, '(') && !strchr(before, '=');
    if (bracket) *bracket = '\0';
    bool releases = is_delete || (is_plain_call && strcasestr(before, "free"));
    free(before);
    return releases;
}

static zp_stretch life_of_block(const zp_buffer_use *buffer) {
    const zp_body *body = &buffer->body;
    char *assigned = zp_body_assigned(body);
    bool is_plain = assigned && strcmp(assigned, buffer->name) == 0;
    free(assigned);
    if (!is_plain) return (zp_stretch){0};
    zp_stretch statement = zp_body_statement(body, body->place);
    size_t end = zp_body_block_end(body, statement.end), length = strlen(buffer->name);
    for (size_t at = statement.end;
         (at = zp_body_find(body, (zp_stretch){at + 1, end}, buffer->name));) {
        const char *after = body->text + zp_body_skip_blanks(body, at + length);
        if (*after == '=' && after[1] != '=') break;
        size_t start = zp_body_statement(body, at).start;
        if ((*after == ')' || *after == ';') && is_release(body, at) &&
            zp_body_block_end(body, start) == end)
            return (zp_stretch){body->place, at};
    }
    return (zp_stretch){0};
}

/* What the callers above a buffer's function are like. */
typedef struct {
    bool is_recursive;
    bool may_repeat;    /* a caller is in a loop, or its source is not known */
    ecoprof_id in_loop; /* the nearest frame that is */
} callers;

static bool is_in_loop(const ecoprof *profile, const ecoprof_frame *frame, bool *is_known) {
    zp_body body = zp_body_of(profile, frame);
    *is_known = body.text != NULL;
    bool repeats = body.text && zp_body_loop(&body, 0, body.place).start;
    free(body.text);
    return repeats;
}

/* The stack of the function that makes the call. */
static ecoprof_id stack_of_caller(const ecoprof *profile, ecoprof_id stack, ecoprof_id frame) {
    while (stack && profile->stacks.items[stack].frame != frame)
        stack = profile->stacks.items[stack].parent;
    return stack;
}

/* An outer call would be using the buffer that an inner one wants. */
static bool is_recursive(const ecoprof *profile, ecoprof_id stack, const zp_storage_call *call) {
    size_t count = 0;
    for (; stack; stack = profile->stacks.items[stack].parent)
        count +=
            zp_stack_frame(profile, stack)->function == profile->frames.items[call->frame].function;
    return count > 1;
}

/* The loop is looked for on the path that allocates most. */
static callers callers_of(const zp_storage *storage, const zp_storage_call *call) {
    const ecoprof *profile = storage->advisor->profile;
    const zp_advisor *advisor = storage->advisor;
    callers found = {0};
    ecoprof_id busiest = call->first_stack;
    ZP_FOR_STACKS(stack, storage, call) {
        found.is_recursive = found.is_recursive || is_recursive(profile, stack, call);
        if (zp_advisor_cost(advisor, stack).allocs > zp_advisor_cost(advisor, busiest).allocs)
            busiest = stack;
    }
    ecoprof_id stack = stack_of_caller(profile, busiest, call->frame);
    while (!found.in_loop && (stack = profile->stacks.items[stack].parent)) {
        bool is_known;
        if (is_in_loop(profile, zp_stack_frame(profile, stack), &is_known))
            found.in_loop = profile->stacks.items[stack].frame;
        found.may_repeat |= found.in_loop || !is_known;
    }
    return found;
}

/* A buffer that is kept still grows through its classes once, on each path and thread. */
static bool comes_and_goes(const zp_histogram *histogram) {
    double held = 0, rows = (double)histogram->row_count;
    for (size_t i = 0; i <= ZP_UNKNOWN_SIZE; i++) {
        const zp_size_class *sums = &histogram->classes[i];
        if (sums->reallocs) return false;
        if (sums->bytes > 0)
            held += fmax((double)sums->live_blocks,
                         (double)sums->peak_bytes * (double)sums->allocs / (double)sums->bytes);
    }
    return held <= 2 * rows && (double)histogram->allocs >= LEAST_TURNS * rows;
}

static bool is_of_one_class(const zp_histogram *histogram) {
    zp_size_range range;
    return zp_range_of_histogram(histogram, &range) && range.most_bytes <= 2 * range.least_bytes;
}

/* Returns NULL if no loop is known. */
static char *remedy_for(const zp_storage *storage, const zp_buffer_use *buffer, zp_stretch life,
                        const zp_histogram *histogram) {
    const ecoprof *profile = storage->advisor->profile;
    const zp_storage_call *call = &storage->calls.items[buffer->main_call];
    zp_stretch loop = zp_body_loop(&buffer->body, 0, life.start);
    if (!loop.start && histogram->bytes / histogram->allocs < LEAST_BYTES_BETWEEN_CALLS)
        return NULL;
    callers above = callers_of(storage, call);
    if (above.is_recursive || (!loop.start && !above.in_loop)) return NULL;
    bool is_block = call->store == ZP_STORE_BLOCK;
    const char *how = !is_block                    ? " and refill it"
                      : is_of_one_class(histogram) ? ""
                                                   : ", large enough for all";
    if (loop.start)
        return zp_format(
            "turn of the loop at line %u: %s before the loop%s.%s",
            zp_body_line(&buffer->body, loop.start), is_block ? "allocate it once" : "declare it",
            how, above.may_repeat ? " If the loop is short, keep it between calls too." : "");
    const ecoprof_frame *frame = &profile->frames.items[above.in_loop];
    char *place = zp_place(profile, frame->function, frame->file, frame->line);
    char *text =
        zp_format("call, which a loop repeats at %s: keep one between calls%s.", place, how);
    free(place);
    return text;
}

static void claim_call(const zp_storage *storage, const zp_storage_call *call,
                       zp_claimant *claimant, double share) {
    ZP_FOR_STACKS(stack, storage, call)
    zp_claim_shares(claimant, stack, (zp_shares){share, share, share});
}

/* A block is freed by a call of its own, and a container at its name or its closing brace. */
static void claim_release(const zp_storage *storage, const zp_buffer_use *buffer, zp_stretch life,
                          zp_claimant *claimant) {
    const ecoprof_frame *frames = storage->advisor->profile->frames.items;
    const zp_storage_call *main_call = &storage->calls.items[buffer->main_call];
    uint32_t line = zp_body_line(&buffer->body, life.end);
    for (size_t id = 1; id < storage->calls.count; id++) {
        const zp_storage_call *call = &storage->calls.items[id];
        if (!call->costs.allocs && call->store == main_call->store &&
            (call->store == ZP_STORE_BLOCK || call->effect == ZP_CALL_DESTROYS) &&
            frames[call->frame].function == frames[main_call->frame].function &&
            frames[call->frame].line == line)
            claim_call(storage, call, claimant, 1);
    }
}

bool zp_advise_reuse(const zp_storage *storage, const zp_buffer_use *buffer) {
    const zp_storage_call *main_call = &storage->calls.items[buffer->main_call];
    if (!buffer->name || main_call->store == ZP_STORE_TABLE) return false;
    zp_stretch life =
        main_call->store == ZP_STORE_BLOCK ? life_of_block(buffer) : life_of_container(buffer);
    zp_histogram histogram = {0};
    ZP_FOR_CALLS(call, storage, buffer)
    zp_histogram_add(&histogram, &storage->sizes, call - storage->calls.items);
    if (!life.end || !histogram.allocs || !comes_and_goes(&histogram)) return false;
    char *remedy = remedy_for(storage, buffer, life, &histogram);
    if (!remedy) return false;

    zp_advice advice = {
        .kind = ZP_ADVICE_REUSE,
        .place = main_call->place,
        .text = zp_format("`%s` is allocated and freed in each %s%s", buffer->name, remedy,
                          histogram.has_many_threads ? " Each thread needs its own." : ""),
        .rests_on_run = true};
    free(remedy);
    zp_claimant claimant = {storage->advisor, .advice = zp_advice_add(storage->advisor, advice)};
    double share = 1 - (double)histogram.row_count / (double)histogram.allocs;
    ZP_FOR_CALLS(call, storage, buffer) claim_call(storage, call, &claimant, share);
    claim_release(storage, buffer, life, &claimant);
    return true;
}
