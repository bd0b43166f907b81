/* Follows each stack from the user's call down into the library, in one pass over the stacks. */
#include "analysis/advice/storage.h"

#include <math.h>

#include "containers/map.h"
#include "containers/strings.h"

/* A call with less than this share of both the allocations and the time is in no buffer. */
#define LEAST_SHARE 0.0005
/* A `reserve` that saves less than this of a buffer's allocations gives way to `reuse`. */
#define GOOD_RESERVE_SHARE 0.75

#define ALLOCATING (ZP_STACK_IN_ALLOCATOR | ZP_STACK_IN_WRAPPER | ZP_STACK_UNDER_WRAPPER)

/* Where a stack is, under its call. */
enum { GROWING = 1, MOVING = 2, IN_ALLOCATOR = 4 };

typedef struct {
    zp_storage *storage;
    const zp_selection *mine;
    const ecoprof *profile;
    zp_library_call *functions; /* by id, filled on first use */
    bool *is_known, *users_frames;
    uint8_t *phases; /* by stack */
    zp_map call_ids; /* by the caller's frame and the function called */
} finder;

static const zp_library_call *library_call_at(finder *self, ecoprof_id stack) {
    ecoprof_id id = zp_stack_frame(self->profile, stack)->function;
    if (!self->is_known[id])
        self->functions[id] = zp_library_call_named(
            ecoprof_text(self->profile, self->profile->functions.items[id].name));
    self->is_known[id] = true;
    return &self->functions[id];
}

static bool is_allocating(const finder *self, ecoprof_id stack) {
    return self->mine->frame_marks[self->profile->stacks.items[stack].frame] & ALLOCATING;
}

static bool is_users(const finder *self, ecoprof_id stack) {
    return self->users_frames[self->profile->stacks.items[stack].frame];
}

/* The user's own allocators and wrappers count as a library's. For free(). */
static bool *find_users_frames(const zp_selection *mine) {
    const ecoprof *profile = mine->profile;
    bool *is_own = zp_allocate(profile->frames.count, sizeof *is_own);
    for (size_t id = 1; id < profile->frames.count; id++)
        is_own[id] = mine->is_own[profile->frames.items[id].function] &&
                     !(mine->frame_marks[id] & ALLOCATING);
    return is_own;
}

static uint32_t call_from(finder *self, ecoprof_id caller, ecoprof_id function,
                          zp_storage_call call) {
    call.frame = self->profile->stacks.items[caller].frame;
    call.place = self->storage->advisor->clauses.of_stack[caller];
    if (!call.place || self->mine->shown[caller] != caller) return 0;
    uint32_t *id = zp_map_at(&self->call_ids, zp_key_pair(call.frame, function));
    if (!*id) {
        *id = self->storage->calls.count;
        ZP_PUSH(&self->storage->calls, call);
    }
    return *id;
}

/* The call that starts with the stack's last frame, or 0. */
static uint32_t call_starting_at(finder *self, ecoprof_id stack) {
    ecoprof_id caller = self->profile->stacks.items[stack].parent;
    ecoprof_id function = zp_stack_frame(self->profile, stack)->function;
    if (!caller || is_users(self, stack)) return 0;
    const zp_library_call *called = library_call_at(self, stack);
    if (called->is_inserter) {
        while (caller && !is_users(self, caller))
            caller = self->profile->stacks.items[caller].parent;
        zp_storage_call call = {
            .store = ZP_STORE_VECTOR, .effect = ZP_CALL_ADDS_ONE, .member = "back_inserter"};
        return caller ? call_from(self, caller, function, call) : 0;
    }
    if (!is_users(self, caller)) return 0;
    zp_storage_call call = {
        .store = called->store, .effect = called->effect, .member = called->member};
    if (is_allocating(self, stack) && !called->effect)
        call = (zp_storage_call){.store = ZP_STORE_BLOCK, .effect = ZP_CALL_ADDS};
    return call.effect ? call_from(self, caller, function, call) : 0;
}

/* Takes `*phase` on by the stack's last frame. Returns false where the stack leaves the call. */
static bool goes_on(finder *self, ecoprof_id stack, zp_store store, uint8_t *phase) {
    if (*phase & MOVING) return true;
    if (is_users(self, stack)) return false;
    if (store == ZP_STORE_BLOCK) {
        *phase |= IN_ALLOCATOR;
        return true;
    }
    const zp_library_call *called = library_call_at(self, stack);
    if (called->constructs) return false;
    if (called->grows) *phase |= GROWING;
    if (self->mine->marks[stack] & ALLOCATING) *phase |= IN_ALLOCATOR;
    if (*phase & IN_ALLOCATOR || called->store == store || called->allocates ||
        called->is_inserter || store == ZP_STORE_TABLE)
        return true;
    *phase |= MOVING;
    return *phase & GROWING && called->moves;
}

/* A table allocates its nodes too, and any container does the work that it is called for. */
static bool is_for_storage(zp_store store, unsigned phase) {
    return phase & GROWING || (phase & IN_ALLOCATOR && store != ZP_STORE_TABLE);
}

static void add_costs(zp_storage *storage, zp_storage_call *call, ecoprof_id stack) {
    zp_saving costs = zp_advisor_cost(storage->advisor, stack);
    if (!costs.allocs && !costs.cpu_ns) return;
    call->costs.allocs += costs.allocs;
    call->costs.cpu_ns += costs.cpu_ns;
    storage->next_stacks[stack] = call->first_stack;
    call->first_stack = stack;
}

static void find_calls(finder *self) {
    zp_storage *storage = self->storage;
    uint32_t *calls = storage->storage.of_stack;
    size_t count = self->profile->stacks.count;
    for (ecoprof_id stack = 1; stack < count; stack++) {
        ecoprof_id parent = self->profile->stacks.items[stack].parent;
        if (!calls[parent] && is_users(self, stack)) continue;
        uint32_t id = call_starting_at(self, stack);
        bool is_moving = self->phases[parent] & MOVING && calls[parent];
        if (!id || is_moving) {
            id = calls[parent];
            self->phases[stack] = id ? self->phases[parent] : 0;
        }
        if (id && goes_on(self, stack, storage->calls.items[id].store, &self->phases[stack]))
            calls[stack] = id;
    }
    for (ecoprof_id stack = 1; stack < count; stack++) {
        if (!calls[stack]) continue;
        zp_storage_call *call = &storage->calls.items[calls[stack]];
        bool belongs = is_for_storage(call->store, self->phases[stack]);
        if (belongs) add_costs(storage, call, stack);
        if (!belongs || self->phases[stack] & MOVING) calls[stack] = 0;
    }
    storage->storage.count = storage->calls.count;
}

char *zp_storage_name(const zp_storage_call *call, const zp_body *body) {
    if (!body->text) return NULL;
    if (call->store == ZP_STORE_BLOCK)
        return zp_body_argument(body, "realloc")
                   ?: zp_body_argument(body, "reallocarray") ?: zp_body_assigned(body);
    if (call->effect == ZP_CALL_CONSTRUCTS) return zp_body_constructed(body);
    if (!call->member) return NULL;
    /* The library's operator+= jumps to its append, and so leaves no frame. */
    if (strcmp(call->member, "append") == 0)
        return zp_body_object(body, call->member) ?: zp_body_object(body, "+=");
    return strcmp(call->member, "back_inserter") == 0 ? zp_body_argument(body, call->member)
                                                      : zp_body_object(body, call->member);
}

static bool matters(const zp_storage *storage, const zp_storage_call *call) {
    zp_saving total = storage->advisor->total;
    return call->costs.allocs > 0 && call->effect != ZP_CALL_DESTROYS &&
           ((double)call->costs.allocs >= LEAST_SHARE * (double)total.allocs ||
            (double)call->costs.cpu_ns > LEAST_SHARE * (double)total.cpu_ns);
}

/* Calls on a container share a buffer if they name it alike. Others do if they share a clause. */
static uint64_t key_of(const ecoprof *profile, const zp_storage_call *call,
                       const zp_buffer_use *buffer) {
    bool is_named = buffer->name && call->store != ZP_STORE_BLOCK;
    const uint64_t parts[] = {profile->frames.items[call->frame].function, call->store,
                              is_named ? zp_hash_text(buffer->name) : call->place,
                              buffer->declaration};
    return zp_hash_bytes(parts, sizeof parts);
}

static void free_buffer(zp_buffer_use *buffer) {
    free(buffer->name);
    free(buffer->body.text);
}

static void join_buffer(zp_storage *storage, zp_buffer_use *buffer, zp_buffer_use *added) {
    zp_storage_call *calls = storage->calls.items;
    uint32_t id = added->main_call;
    calls[id].next_call = buffer->first_call;
    bool is_main = calls[id].costs.allocs > calls[buffer->main_call].costs.allocs;
    free_buffer(is_main ? buffer : added);
    if (is_main) *buffer = *added;
    buffer->first_call = id;
}

static void find_buffers(zp_storage *storage) {
    const ecoprof *profile = storage->advisor->profile;
    zp_map numbers = {0};
    for (uint32_t id = 1; id < storage->calls.count; id++) {
        const zp_storage_call *call = &storage->calls.items[id];
        if (!matters(storage, call)) continue;
        zp_buffer_use buffer = {.first_call = id,
                                .main_call = id,
                                .body = zp_body_of(profile, &profile->frames.items[call->frame])};
        buffer.name = zp_storage_name(call, &buffer.body);
        if (buffer.name && call->store != ZP_STORE_BLOCK)
            buffer.declaration = zp_body_local(&buffer.body, buffer.name);
        uint32_t *number = zp_map_at(&numbers, key_of(profile, call, &buffer));
        if (*number) {
            join_buffer(storage, &storage->buffers.items[*number - 1], &buffer);
        } else {
            ZP_PUSH(&storage->buffers, buffer);
            *number = storage->buffers.count;
        }
    }
    zp_map_free(&numbers);
}

static zp_storage find_storage(zp_advisor *advisor) {
    const ecoprof *profile = advisor->profile;
    size_t count = profile->stacks.count;
    zp_storage storage = {advisor, .storage.of_stack = zp_allocate(count, sizeof(uint32_t)),
                          .next_stacks = zp_allocate(count, sizeof *storage.next_stacks)};
    ZP_PUSH(&storage.calls, (zp_storage_call){0});
    finder self = {&storage,
                   advisor->mine,
                   profile,
                   zp_allocate(profile->functions.count, sizeof *self.functions),
                   zp_allocate(profile->functions.count, sizeof *self.is_known),
                   find_users_frames(advisor->mine),
                   .phases = zp_allocate(count, sizeof *self.phases)};
    find_calls(&self);
    free(self.functions);
    free(self.is_known);
    free(self.users_frames);
    free(self.phases);
    zp_map_free(&self.call_ids);
    find_buffers(&storage);
    storage.peak_bytes = zp_peak_bytes(advisor->mine);
    storage.sizes = zp_sizes_by(advisor->mine, &storage.storage);
    return storage;
}

void zp_find_storage_advice(zp_advisor *advisor) {
    if (!zp_metric_is_recorded(advisor->profile, ZP_METRIC_ALLOCS)) return;
    zp_storage storage = find_storage(advisor);
    for (size_t i = 0; i < storage.buffers.count; i++) {
        zp_buffer_use *buffer = &storage.buffers.items[i];
        if (!zp_advise_reserve(&storage, buffer, GOOD_RESERVE_SHARE) &&
            !zp_advise_reuse(&storage, buffer))
            zp_advise_reserve(&storage, buffer, 0);
        free_buffer(buffer);
    }
    zp_advise_shrink(&storage);
    free(storage.calls.items);
    free(storage.buffers.items);
    free(storage.storage.of_stack);
    free(storage.next_stacks);
    zp_sizes_free(&storage.sizes);
}

char *zp_storage_subject(const char *name, zp_store store) {
    static const char *const nouns[] = {[ZP_STORE_VECTOR] = "vector",
                                        [ZP_STORE_STRING] = "string",
                                        [ZP_STORE_TABLE] = "hash table",
                                        [ZP_STORE_BLOCK] = "block"};
    if (!name) return zp_format("A %s here", nouns[store]);
    bool is_pointer = zp_ends_with(name, "->");
    return zp_format("`%s%.*s`", is_pointer ? "*" : "", (int)strlen(name) - 2 * is_pointer, name);
}

char *zp_storage_member(const char *name, const char *code) {
    return zp_format("`%s%s%s`", name ?: "", name && !zp_ends_with(name, "->") ? "." : "", code);
}

static int64_t whole_gain(double *sum, double added) {
    double before = round(*sum);
    *sum += added;
    return (int64_t)(round(*sum) - before);
}

void zp_claim_shares(zp_claimant *claimant, ecoprof_id stack, zp_shares shares) {
    zp_saving costs = zp_advisor_cost(claimant->advisor, stack);
    zp_advice_claim(claimant->advisor, claimant->advice, stack,
                    (zp_saving){whole_gain(&claimant->allocs, shares.allocs * (double)costs.allocs),
                                whole_gain(&claimant->bytes, shares.bytes * (double)costs.bytes),
                                whole_gain(&claimant->cpu_ns, shares.cpu * (double)costs.cpu_ns)});
}
