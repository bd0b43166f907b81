/* `reserve`: storage that grows step by step.
 *
 * A container at least doubles when it grows, so it allocates once in each size class on its way.
 * Its line's histogram is then a *ladder*, where each *rung* counts the containers that came so
 * far:
 *
 *   size     4    8   16   32   64
 *   allocs  900  900  900  700  100
 *
 * These are 900 containers. Most reach 32, and reserving that saves 2,500 allocations.
 *
 * Blocks of many sizes that each grow once could look the same. So a ladder counts only if its
 * sizes double exactly, or if the source shows a loop that adds to one local container. For realloc
 * there is no such doubt, since the agent sees the old block. */
#include <inttypes.h>
#include <math.h>

#include "analysis/advice/storage.h"
#include "containers/strings.h"

/* For each container, on average. Fewer could be outweighed by containers that stay empty. */
#define LEAST_SAVED_STEPS 1.5
/* The same for strings, which allocate nothing while they are short and so may mostly be unseen,
 * and for an array that the program grows itself, of which only the sizes are known. */
#define LEAST_SAVED_STEPS_IN_DOUBT 3
/* A larger first block may add this share to the heap's peak, and in any case these bytes. */
#define MOST_PEAK_GROWTH 0.05
#define HARMLESS_BYTES 262144
/* From this size on a block is fresh memory, whose page faults only move elsewhere. */
#define FRESH_BYTES 131072

typedef struct {
    size_t size_class;
    double allocs, bytes;
    double arrivals; /* the containers that came into this class */
    double ends;     /* and those that went no further */
    double peak_bytes;
    bool is_one_size;
} rung;

typedef struct {
    rung rungs[ZP_SIZE_CLASSES];
    size_t count;
    double containers;
} ladder;

/* What reserving up to one rung would do. */
typedef struct {
    size_t steps, size_class;
    int64_t capacity_bytes;
    double saved_allocs, saved_bytes;
    double moved_share; /* of the moving of elements, that it would spare */
} plan;

static double mean_of(const rung *step) {
    return step->bytes / step->allocs;
}

/* A block that is still live, or was freed before the next allocation, made way for no other. */
static ladder ladder_of(const zp_histogram *histogram) {
    ladder made = {0};
    for (size_t i = 0; i < ZP_SIZE_CLASSES; i++) {
        const zp_size_class *sums = &histogram->classes[i];
        if (sums->allocs <= 0 || sums->bytes <= 0) continue;
        int64_t shrunk = sums->reallocs - (sums->allocs - sums->by_growth[ZP_NOT_GROWN]);
        made.rungs[made.count++] = (rung){
            .size_class = i,
            .allocs = (double)sums->allocs,
            .bytes = (double)sums->bytes,
            .arrivals = (double)(sums->allocs - sums->by_growth[ZP_GROWN_WITHIN_CLASS] - shrunk),
            .ends = (double)(sums->temp_allocs + sums->live_blocks),
            .peak_bytes = (double)sums->peak_bytes,
            .is_one_size = sums->bytes % sums->allocs == 0,
        };
    }
    for (size_t i = 0; i < made.count; i++) {
        rung *step = &made.rungs[i];
        double onward = i + 1 < made.count ? step[1].arrivals : 0;
        step->ends = fmin(fmax(step->ends, step->arrivals - onward), step->arrivals);
        made.containers += step->ends;
    }
    return made;
}

/* A string has one more byte, and a table takes a prime number of buckets. */
static bool doubles_exactly(const ladder *steps, size_t count, zp_store store) {
    const double most_for_tables = 2.6, slack = 1.02;
    for (const rung *step = steps->rungs + 1; step < steps->rungs + count; step++) {
        double excess = mean_of(step) - 2 * mean_of(step - 1);
        bool doubles = store == ZP_STORE_TABLE
                           ? excess >= 0 && mean_of(step) <= most_for_tables * mean_of(step - 1)
                           : excess == 0 || (store == ZP_STORE_STRING && excess == -1);
        if (!doubles || !step->is_one_size || step->arrivals > slack * step[-1].arrivals + 1)
            return false;
    }
    return steps->rungs[0].is_one_size;
}

static int64_t capacity_of(const rung *step) {
    return step->is_one_size ? llround(mean_of(step)) : zp_class_most_bytes(step->size_class);
}

static double peak_growth(const ladder *steps, size_t count) {
    double bytes = 0, capacity = (double)capacity_of(&steps->rungs[count - 1]);
    for (const rung *step = steps->rungs; step < steps->rungs + count; step++)
        bytes += fmin(step->peak_bytes / mean_of(step), step->ends) * (capacity - mean_of(step));
    return bytes;
}

/* Up to the highest rung that half of the containers reach. The ladder is not empty. */
static plan plan_for(const zp_storage *storage, const ladder *steps) {
    double most_growth = fmax(MOST_PEAK_GROWTH * (double)storage->peak_bytes, HARMLESS_BYTES);
    size_t count = steps->count;
    while (count > 1 && (2 * steps->rungs[count - 1].arrivals < steps->containers ||
                         peak_growth(steps, count) > most_growth))
        count--;
    const rung *last = &steps->rungs[count - 1];
    plan made = {count, last->size_class, capacity_of(last), .saved_allocs = -steps->containers};
    double all_bytes = 0;
    for (size_t i = 0; i < steps->count; i++) {
        all_bytes += steps->rungs[i].bytes;
        if (i >= count) continue;
        made.saved_allocs += steps->rungs[i].allocs;
        made.saved_bytes += steps->rungs[i].bytes;
    }
    double first_bytes = steps->rungs[0].bytes;
    made.moved_share = count > 1 ? (made.saved_bytes - first_bytes) / (all_bytes - first_bytes) : 0;
    made.saved_bytes = fmax(made.saved_bytes - steps->containers * (double)made.capacity_bytes, 0);
    return made;
}

static bool takes_part(const zp_storage_call *call) {
    return call->effect <= ZP_CALL_RESERVES;
}

static void give(const zp_storage *storage, const zp_buffer_use *buffer, zp_advice advice,
                 const zp_histogram *histogram, const plan *chosen) {
    advice.kind = ZP_ADVICE_RESERVE;
    advice.place = storage->calls.items[buffer->main_call].place;
    zp_claimant claimant = {storage->advisor, .advice = zp_advice_add(storage->advisor, advice)};
    double allocs = fmin(chosen->saved_allocs / (double)histogram->allocs, 1);
    double time = chosen->capacity_bytes >= FRESH_BYTES ? 0.5 : 1, moved = chosen->moved_share;
    zp_shares of_storage = {allocs, chosen->saved_bytes / (double)histogram->bytes, allocs * time};
    zp_shares of_moving = {moved, moved, moved * time};
    ZP_FOR_CALLS(call, storage, buffer) {
        if (!takes_part(call)) continue;
        ZP_FOR_STACKS(stack, storage, call)
        zp_claim_shares(&claimant, stack,
                        storage->storage.of_stack[stack] ? of_storage : of_moving);
    }
}

/* Containers */

/* `use` is what follows a vector's name. */
static bool keeps_capacity_small(const char *use) {
    static const char *const uses[] = {".push_back", ".emplace_back", ".size",
                                       ".empty",     ".back",         "["};
    for (size_t i = 0; i < ZP_COUNT_OF(uses); i++)
        if (zp_starts_with(use, uses[i])) return true;
    return false;
}

/* Whether it is a local that starts empty and without storage, so that its first block holds one
 * element. */
static bool starts_with_one(const zp_storage *storage, const zp_buffer_use *buffer) {
    ZP_FOR_CALLS(call, storage, buffer) {
        if (call->effect != ZP_CALL_ADDS_ONE) return false;
    }
    const zp_body *body = &buffer->body;
    if (!buffer->declaration) return false;
    size_t end = buffer->declaration + strlen(buffer->name);
    if (!strchr(";,", body->text[zp_body_skip_blanks(body, end)])) return false;
    for (size_t at = end;
         (at = zp_body_find(body, (zp_stretch){at + 1, body->place}, buffer->name));)
        if (!keeps_capacity_small(body->text + at + strlen(buffer->name))) return false;
    return true;
}

/* Returns 0 if the size of an element is not known. */
static int64_t elements_in(const zp_storage *storage, const zp_buffer_use *buffer,
                           const zp_histogram *histogram, const ladder *steps, int64_t bytes) {
    zp_store store = storage->calls.items[buffer->main_call].store;
    if (store == ZP_STORE_TABLE) return bytes / (int64_t)sizeof(uint64_t);
    if (store == ZP_STORE_STRING) return histogram->element_bytes == 1 ? bytes - 1 : 0;
    if (histogram->element_bytes) return bytes / histogram->element_bytes;
    bool is_first_known = steps->rungs[0].is_one_size && starts_with_one(storage, buffer);
    return is_first_known ? bytes / capacity_of(&steps->rungs[0]) : 0;
}

static char *reserve_call(const char *name, int64_t elements, int64_t bytes) {
    if (elements) return zp_format("reserve(%" PRId64 ")", elements);
    if (!name || zp_ends_with(name, "->")) return zp_format("reserve");
    return zp_format("reserve(%" PRId64 " / sizeof %s[0])", bytes, name);
}

static char *container_text(const zp_buffer_use *buffer, zp_store store, const plan *chosen,
                            int64_t elements, bool may_stay_small) {
    char *subject = zp_storage_subject(buffer->name, store);
    char *code = reserve_call(buffer->name, elements, chosen->capacity_bytes);
    char *call = zp_storage_member(buffer->name, code);
    const char *unit = !elements ? "bytes" : store == ZP_STORE_STRING ? "characters" : "elements";
    const char *exception =
        store == ZP_STORE_STRING ? ", unless it will stay short" : ", unless it will stay empty";
    char *text = zp_format("%s grows %zu times, to room for %" PRId64 " %s: call %s first%s.",
                           subject, chosen->steps, elements ?: chosen->capacity_bytes, unit, call,
                           may_stay_small ? exception : "");
    free(call);
    free(code);
    free(subject);
    return text;
}

static bool advise_container(const zp_storage *storage, const zp_buffer_use *buffer,
                             const zp_histogram *histogram, const ladder *steps, plan chosen) {
    const double notable_share = 0.05;
    const zp_body *body = &buffer->body;
    const zp_storage_call *call = &storage->calls.items[buffer->main_call];
    bool is_string = call->store == ZP_STORE_STRING;
    double least_steps = is_string ? LEAST_SAVED_STEPS_IN_DOUBT : LEAST_SAVED_STEPS;
    if (call->effect > ZP_CALL_ADDS || chosen.saved_allocs < least_steps * steps->containers)
        return false;
    bool is_filled_by_loop =
        buffer->declaration && zp_body_loop(body, buffer->declaration, body->place).start;
    if (!is_filled_by_loop && !doubles_exactly(steps, chosen.steps, call->store)) return false;
    int64_t elements = elements_in(storage, buffer, histogram, steps, chosen.capacity_bytes);
    bool may_stay_small = is_string || (!buffer->declaration && steps->containers > 1) ||
                          steps->rungs[0].ends > notable_share * steps->containers;
    char *text = container_text(buffer, call->store, &chosen, elements, may_stay_small);
    give(storage, buffer, (zp_advice){.text = text, .elements = elements, .rests_on_run = true},
         histogram, &chosen);
    return true;
}

/* Blocks */

static void advise_on_block(const zp_storage *storage, const zp_buffer_use *buffer,
                            const zp_histogram *histogram, const plan *chosen, char *rest) {
    /* Without realloc, the name is only that of the next block. */
    bool is_named = histogram->classes[chosen->size_class].reallocs > 0;
    char *subject = zp_storage_subject(is_named ? buffer->name : NULL, ZP_STORE_BLOCK);
    zp_advice advice = {.text = zp_format("%s %s", subject, rest),
                        .elements = chosen->capacity_bytes / (histogram->element_bytes ?: 1),
                        .rests_on_run = true};
    give(storage, buffer, advice, histogram, chosen);
    free(subject);
    free(rest);
}

/* Doubling leaves one reallocation for each class, whatever the final size is. */
static void advise_doubling(const zp_storage *storage, const zp_buffer_use *buffer,
                            const zp_histogram *histogram, double blocks, plan chosen) {
    chosen.saved_allocs = chosen.saved_bytes = 0;
    chosen.capacity_bytes = zp_class_most_bytes(chosen.size_class);
    for (size_t i = 0; i < ZP_SIZE_CLASSES; i++) {
        const zp_size_class *sums = &histogram->classes[i];
        double within = (double)sums->by_growth[ZP_GROWN_WITHIN_CLASS];
        chosen.saved_allocs += within;
        if (within > 0) chosen.saved_bytes += within * (double)sums->bytes / (double)sums->allocs;
    }
    advise_on_block(storage, buffer, histogram, &chosen,
                    zp_format("grows in about %.0f small steps: keep a capacity, and double it "
                              "when it is full.",
                              (double)histogram->allocs / blocks));
}

/* Without debug information, a container's code may be inlined into any function. */
static bool may_grow_an_array(const ecoprof *profile, const zp_storage_call *call) {
    static const char *const words[] = {"grow",   "resize",  "realloc", "expand",
                                        "extend", "enlarge", "reserve", "rehash",
                                        "push",   "append",  "ensure"};
    const ecoprof_frame *frame = &profile->frames.items[call->frame];
    const ecoprof_function *function = &profile->functions.items[frame->function];
    for (size_t i = 0; i < ZP_COUNT_OF(words); i++)
        if (strcasestr(ecoprof_text(profile, function->name), words[i])) return true;
    return !frame->file;
}

static bool advise_block(const zp_storage *storage, const zp_buffer_use *buffer,
                         const zp_histogram *histogram, ladder *steps) {
    double grown[ZP_GROWTHS] = {0};
    for (size_t i = 0; i < ZP_SIZE_CLASSES; i++)
        for (size_t k = 0; k < ZP_GROWTHS; k++)
            grown[k] += (double)histogram->classes[i].by_growth[k];
    bool is_reallocated = grown[ZP_NOT_GROWN] < (double)histogram->allocs;
    if (is_reallocated) {
        /* Where a block grows within its first class, the ladder has it twice. */
        double begun = fmax(grown[ZP_GROWN_FIRST], grown[ZP_NOT_GROWN]);
        steps->containers = fmax(begun, steps->containers - grown[ZP_GROWN_FIRST]);
        steps->containers = fmax(steps->containers, 1);
    }
    plan chosen = plan_for(storage, steps);
    if (2 * grown[ZP_GROWN_WITHIN_CLASS] > (double)histogram->allocs) {
        advise_doubling(storage, buffer, histogram, steps->containers, chosen);
        return true;
    }
    if (is_reallocated) {
        /* The first block may come from another line, and then every step here is saved. */
        chosen.saved_allocs = 0;
        for (size_t i = 0; i <= chosen.size_class; i++)
            chosen.saved_allocs += (double)(histogram->classes[i].allocs -
                                            histogram->classes[i].by_growth[ZP_NOT_GROWN]);
    } else if (!doubles_exactly(steps, chosen.steps, ZP_STORE_BLOCK) ||
               !may_grow_an_array(storage->advisor->profile,
                                  &storage->calls.items[buffer->main_call])) {
        return false;
    }
    double saved_steps = chosen.saved_allocs / steps->containers;
    if (saved_steps < (is_reallocated ? LEAST_SAVED_STEPS : LEAST_SAVED_STEPS_IN_DOUBT))
        return false;
    advise_on_block(storage, buffer, histogram, &chosen,
                    zp_format("grows about %.0f times, to %" PRId64
                              " bytes: start it with that much room.",
                              saved_steps, chosen.capacity_bytes));
    return true;
}

bool zp_advise_reserve(const zp_storage *storage, const zp_buffer_use *buffer, double least_share) {
    zp_histogram histogram = {0};
    ZP_FOR_CALLS(call, storage, buffer) {
        if (takes_part(call))
            zp_histogram_add(&histogram, &storage->sizes, call - storage->calls.items);
    }
    /* Light mode hardly ever samples the lower rungs. */
    if (histogram.is_estimate || histogram.classes[ZP_UNKNOWN_SIZE].allocs) return false;
    ladder steps = ladder_of(&histogram);
    if (!steps.count || histogram.bytes <= 0) return false;
    if (storage->calls.items[buffer->main_call].store == ZP_STORE_BLOCK)
        return advise_block(storage, buffer, &histogram, &steps);
    if (steps.containers < 1) return false;
    plan chosen = plan_for(storage, &steps);
    return chosen.saved_allocs >= least_share * (double)histogram.allocs &&
           advise_container(storage, buffer, &histogram, &steps, chosen);
}
