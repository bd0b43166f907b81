#include "hooks/shared/libraries.h"

#include <dlfcn.h>
#include <stdatomic.h>

#define BINDING_LIMIT 128

/* Only the stamp changes once it is set, so reading needs no lock. */
typedef struct {
    _Atomic uint64_t stamp; /* `generation` when it was last known to be true */
    const char *const *names;
    uintptr_t start, end; /* of the calling binary */
    zp_library library;
} binding;

static binding bindings[BINDING_LIMIT];
static _Atomic size_t binding_count;
static _Atomic uint64_t generation = 1;

void zp_libraries_forget(void) {
    generation++;
}

static size_t count_bindings(void) {
    return binding_count < BINDING_LIMIT ? binding_count : BINDING_LIMIT;
}

static bool is_same(const binding *a, const binding *b) {
    bool is_equal = a->names == b->names && a->start == b->start && a->end == b->end;
    for (size_t i = 0; is_equal && a->names[i]; i++)
        is_equal = a->library.functions[i].address == b->library.functions[i].address;
    return is_equal;
}

static void remember(const binding *found, uint64_t stamp) {
    for (size_t i = 0; i < count_bindings(); i++) {
        if (!bindings[i].stamp || !is_same(&bindings[i], found)) continue;
        bindings[i].stamp = stamp;
        return;
    }
    size_t index = binding_count++;
    if (index >= BINDING_LIMIT) return;
    bindings[index].names = found->names;
    bindings[index].start = found->start;
    bindings[index].end = found->end;
    bindings[index].library = found->library;
    bindings[index].stamp = stamp;
}

__attribute__((noinline)) static void find(void *caller, const char *const *names,
                                           zp_library *library) {
    uint64_t stamp = generation;
    struct dl_find_object binary;
    if (_dl_find_object(caller, &binary) != 0) binary = (struct dl_find_object){0};
    const struct link_map *definer = zp_symbol_definer(names[0], binary.dlfo_link_map);
    *library = (zp_library){0};
    if (!definer) return;
    for (size_t i = 0; names[i]; i++) library->functions[i] = zp_symbol_in(definer, names[i]);
    library->is_caller = definer == binary.dlfo_link_map;
    library->shows_own_calls = zp_symbol_is_referenced_in(definer, names[0]);
    if (binary.dlfo_link_map)
        remember(&(binding){0, names, (uintptr_t)binary.dlfo_map_start,
                            (uintptr_t)binary.dlfo_map_end, *library},
                 stamp);
}

const zp_library *zp_library_of(void *caller, const char *const *names, zp_library *spare) {
    uint64_t stamp = generation;
    for (const binding *known = bindings, *end = known + count_bindings(); known < end; known++)
        if (known->stamp == stamp && known->names == names && (uintptr_t)caller >= known->start &&
            (uintptr_t)caller < known->end)
            return &known->library;
    find(caller, names, spare);
    return spare;
}
