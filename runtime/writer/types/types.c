/* Joins a path to the tables of typed sites, from its leaf upwards. A wrapper's site passes the
 * question on to its caller; the first other site answers it, or leaves the type unknown. */
#include "writer/types/types.h"

#include "writer/types/binary_types.h"
#include "writer/types/library_types.h"

/* How far a block is followed: through wrappers, and through a library's own functions. */
enum { MAX_ADDRESSES = 32, MAX_LIBRARY_FRAMES = 4 };

/* What the frames of one address say. Many paths share an address, so each is asked once. */
typedef struct zp_address_type {
    zp_binary *binary;
    zp_typed_site *site; /* that has the type, if one has */
    const char *name, *shown_name;
    uint64_t header_bytes;
    unsigned wrapper_frames, frame_count;
    bool is_dead_end;     /* the block goes where its type cannot be told */
    bool is_library;      /* it has no table, and may or may not pass the block on */
    bool calls_allocator; /* its innermost call is to a declared one */
} address_type;

static void ask_frames(zp_conversion *self, const zp_frame *frames, size_t count, bool is_probed,
                       address_type *answer) {
    zp_pool *pool = &self->recording->pool;
    answer->frame_count = (unsigned)count;
    for (size_t i = count; i-- > 0 && !answer->name && !answer->is_dead_end;) {
        answer->wrapper_frames = (unsigned)(count - 1 - i);
        const zp_function *function = frames[i].function;
        zp_typed_site *site = zp_binary_site(answer->binary, &frames[i]);
        if (!site) {
            answer->name = zp_type_allocated_by(pool, function->names.name);
            if (answer->name || function->is_allocator) continue;
            answer->is_dead_end = is_probed && frames[i].position.file;
            answer->is_library = true;
            continue;
        }
        answer->calls_allocator |= i + 1 == count && site->site.flags & ZP_SITE_CALLS_ALLOCATOR;
        answer->header_bytes += site->site.offset_bytes;
        if (site->site.flags & ZP_SITE_FORWARDS) continue;
        answer->site = site;
        answer->name = site->name;
    }
    if (answer->name) answer->shown_name = zp_type_shown_name(pool, answer->name);
}

static address_type ask_address(zp_conversion *self, const zp_path *path) {
    zp_module *module = zp_module_opened(self, path->module);
    if (!module) return (address_type){.is_dead_end = true};
    uint32_t *number = zp_map_at(&module->typed_addresses, path->address);
    if (!*number) {
        address_type answer = {.binary = module->binary};
        size_t count;
        const zp_frame *frames = zp_binary_resolve(module->binary, path->address, &count);
        ask_frames(self, frames, count, module->record->flags & ZP_MODULE_PROBED, &answer);
        ZP_PUSH(&self->address_types, answer);
        *number = self->address_types.count;
    }
    return self->address_types.items[*number - 1];
}

static address_type ask_path(zp_conversion *self, zp_path_id id) {
    const zp_recording *recording = self->recording;
    uint64_t header_bytes = 0;
    unsigned wrapper_frames = 0, library_frames = 0;
    for (int i = 0; i < MAX_ADDRESSES && id >= ZP_PATH_FIRST_FRAME && id < recording->path_count;
         i++, id = recording->paths[id].parent) {
        address_type answer = ask_address(self, &recording->paths[id]);
        if (answer.is_library && !answer.name && !answer.is_dead_end) {
            library_frames += answer.frame_count;
            if (library_frames > MAX_LIBRARY_FRAMES) break;
            continue;
        }
        if (library_frames && !answer.calls_allocator) break;
        wrapper_frames += library_frames;
        library_frames = 0;
        if (answer.name || answer.is_dead_end) {
            answer.header_bytes += header_bytes;
            answer.wrapper_frames += wrapper_frames;
            return answer;
        }
        header_bytes += answer.header_bytes;
        wrapper_frames += answer.frame_count;
    }
    return (address_type){.wrapper_frames = wrapper_frames};
}

zp_block_type zp_type_of_path(zp_conversion *self, zp_path_id path) {
    address_type answer = ask_path(self, path);
    uint64_t element_bytes = answer.site ? answer.site->site.element_bytes : 0;
    if (answer.name && strcmp(answer.name, "char") == 0) element_bytes = 1;
    return (zp_block_type){answer.shown_name, element_bytes, answer.header_bytes,
                           answer.wrapper_frames};
}

const zp_layout *zp_layout_of_path(zp_conversion *self, zp_path_id path) {
    address_type answer = ask_path(self, path);
    zp_typed_site *site = answer.site;
    if (!site) return NULL;
    if (!site->has_layout)
        site->layout = zp_binary_layout(answer.binary, site->name, site->site.type_line);
    site->has_layout = true;
    return site->layout;
}

bool zp_variable_at(zp_conversion *self, uint32_t module, uint64_t address, bool is_thread_local,
                    zp_variable *variable) {
    zp_module *opened = zp_module_opened(self, module);
    return opened && zp_binary_variable(opened->binary, address, is_thread_local, variable);
}
