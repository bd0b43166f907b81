/* Modules, and the profile's frames for each distinct address in them. */
#include <stdio.h>

#include "writer/base/files.h"
#include "writer/stacks/conversion.h"
#include "writer/symbols/debug_file.h"
#include "writer/symbols/rust_names.h"

void zp_module_add(zp_conversion *self, const zp_module_record *record) {
    const char *name = zp_base_name(record->path);
    zp_module module = {
        .record = record,
        .is_c_runtime = zp_starts_with(name, "libc.so") || zp_starts_with(name, "ld-linux"),
        .is_cxx_runtime = zp_starts_with(name, "libstdc++.") || zp_starts_with(name, "libc++."),
    };
    ZP_PUSH(&self->modules, module);
    *zp_map_at(&self->module_indexes, record->id) = self->modules.count;
}

void zp_convert_modules(zp_conversion *self) {
    zp_records records =
        zp_recording_records(self->recording, ZP_LIST_MODULES, offsetof(zp_module_record, path));
    for (size_t i = 0; i < records.count; i++)
        zp_module_add(self, (const zp_module_record *)records.items[i]);
    free((void *)records.items);

    records = zp_recording_records(self->recording, ZP_LIST_IMAGES, sizeof(zp_image_record));
    for (size_t i = 0; i < records.count; i++) {
        const zp_image_record *image = (const zp_image_record *)records.items[i];
        uint32_t number = zp_map_get(&self->module_indexes, image->module);
        if (number)
            self->modules.items[number - 1].image =
                (zp_byte_view){image->bytes, image->record.size_bytes - sizeof *image};
    }
    free((void *)records.items);
}

/* A program from a package keeps most of its code in system libraries. If those were charged to
 * their callers, the summary would show little but main. */
static bool serves_installed_program(const zp_conversion *self, const zp_module *library) {
    const char *name = zp_base_name(library->record->path);
    if (library->is_c_runtime || library->is_cxx_runtime || zp_starts_with(name, "libm.so") ||
        zp_starts_with(name, "libgcc_s.") || library->record->flags & ZP_MODULE_VDSO)
        return false;
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module_record *record = self->modules.items[i].record;
        if (record->flags == ZP_MODULE_EXECUTABLE)
            return zp_starts_with(record->path, "/usr/bin/") ||
                   zp_starts_with(record->path, "/usr/sbin/") ||
                   zp_path_is_system_library(record->path);
    }
    return false;
}

static void open_module(zp_conversion *self, zp_module *module) {
    const zp_module_record *record = module->record;
    bool has_build_id = record->build_id_bytes <= sizeof record->build_id;
    zp_binary_identity identity = {
        .path = record->path,
        .build_id = {record->build_id, has_build_id ? record->build_id_bytes : 0},
        .image = module->image,
        .file_bytes = record->file_bytes,
        .file_modified_ns = record->file_modified_ns,
        .is_executable = record->flags & ZP_MODULE_EXECUTABLE,
        .is_probed = record->flags & ZP_MODULE_PROBED,
        .is_vdso = record->flags & ZP_MODULE_VDSO,
        .serves_installed_program = serves_installed_program(self, module),
    };
    zp_pool *pool = &self->recording->pool;
    if (identity.is_executable && self->options->executable_fd > 0)
        identity.spare_paths[0] =
            zp_pool_format(pool, "/proc/self/fd/%d", self->options->executable_fd);
    if (identity.is_executable && self->recording->is_locked)
        identity.spare_paths[1] = zp_pool_format(pool, "/proc/%u/exe", self->recording->header.pid);
    /* A recording that is reached through another process's root names that process's files. */
    const char *path = self->recording->path, *root = self->options->root;
    const char *rest = path && zp_starts_with(path, "/proc/") ? strstr(path, "/root/") : NULL;
    if (!root && rest) root = zp_pool_format(pool, "%.*s/root", (int)(rest - path), path);
    if (root) identity.spare_paths[2] = zp_pool_format(pool, "%s%s", root, record->path);
    identity.root = root;
    module->binary = zp_symbolizer_open(self->symbolizer, &identity);

    ecoprof_module described = {.path = ecoprof_add_string(self->profile, record->path)};
    described.build_id =
        ecoprof_add_string(self->profile, zp_build_id_text(pool, identity.build_id));
    module->id = ecoprof_add_module(self->profile, described);
}

zp_module *zp_module_opened(zp_conversion *self, uint32_t id) {
    uint32_t number = id == ZP_MODULE_NONE ? 0 : zp_map_get(&self->module_indexes, id);
    zp_module *module = number ? &self->modules.items[number - 1] : NULL;
    if (module && !module->binary) open_module(self, module);
    return module;
}

static ecoprof_id add_function(zp_conversion *self, zp_module *module, const zp_function *from) {
    uint32_t *known = zp_map_at(&self->function_ids, (uintptr_t)from);
    if (*known) return *known;
    ecoprof *profile = self->profile;
    ecoprof_function function = {.line = from->line, .module = module->id};
    function.name = ecoprof_add_string(profile, from->names.name);
    function.full_name = ecoprof_add_string(profile, from->names.full_name);
    function.linkage_name = ecoprof_add_string(profile, from->names.linkage_name);
    function.file = ecoprof_add_string(profile, from->file);
    function.flags = from->is_allocator ? ECOPROF_FUNCTION_ALLOCATOR
                     : from->is_user    ? ECOPROF_FUNCTION_USER | from->traits
                                        : 0;
    module->has_user_code |= from->is_user;
    module->has_user_lines |= from->is_user && from->file;
    return *known = ecoprof_add_function(profile, function);
}

/* In a static link, only names tell libc's frames. */
static bool starts_program(const zp_module *module, const char *name) {
    static const char *const names[] = {"_start",
                                        "_fini",
                                        "call_init",
                                        "call_fini",
                                        "exit",
                                        "__run_exit_handlers",
                                        "__cxa_finalize",
                                        "__do_global_dtors_aux",
                                        "__call_tls_dtors",
                                        "start_thread",
                                        "thread_start",
                                        "clone",
                                        "clone3",
                                        "__clone3"};
    for (size_t i = 0; i < ZP_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return module->is_c_runtime || zp_starts_with(name, "__libc_");
}

static bool starts_thread(const zp_module *module, const zp_function *function) {
    const char *name = function->names.name;
    if (zp_rust_is_library(&function->names, function->file)) return true;
    return !function->is_user && (module->is_cxx_runtime || zp_name_is_reserved(name) ||
                                  strcmp(name, "execute_native_thread_routine") == 0);
}

static void add_site(zp_conversion *self, zp_module *module, uint64_t address) {
    if (!module->binary) open_module(self, module);
    size_t count;
    const zp_frame *frames = zp_binary_resolve(module->binary, address, &count);
    for (size_t i = 0; i < count; i++) {
        const zp_frame *from = &frames[i];
        ecoprof_frame frame = {.function = add_function(self, module, from->function),
                               .line = from->position.line,
                               .column = from->position.column,
                               .inlined = i > 0};
        if (zp_binary_awaits_lines(module->binary) && address <= UINT32_MAX)
            frame.address = (uint32_t)address;
        /* The symbolizer keeps one copy of each file's name, so its address will do as a key. */
        uint32_t *file = zp_map_at(&self->file_ids, (uintptr_t)from->position.file);
        if (!*file) *file = ecoprof_add_string(self->profile, from->position.file);
        frame.file = *file;
        zp_site_frame site = {
            .frame = ecoprof_add_frame(self->profile, frame),
            .is_last = i + 1 == count,
            .starts_program =
                !from->function->is_user && starts_program(module, from->function->names.name),
            .starts_rust = zp_starts_with(from->function->names.name, "std::rt::lang_start"),
            .may_continue = from->may_continue,
            .is_part = from->may_continue && !from->function->is_region,
            .starts_thread = starts_thread(module, from->function),
        };
        ZP_PUSH(&self->site_frames, site);
    }
}

ecoprof_id zp_frame_named(zp_conversion *self, const char *name, uint32_t flags) {
    ecoprof_function function = {.name = ecoprof_add_string(self->profile, name), .flags = flags};
    ecoprof_frame frame = {.function = ecoprof_add_function(self->profile, function)};
    return ecoprof_add_frame(self->profile, frame);
}

/* V8 marks its own stubs by these kinds. Any other name is taken to be the program's. */
static ecoprof_id frame_of_jit_code(zp_conversion *self, uint64_t address) {
    static const char *const stubs[] = {"Builtin:", "BytecodeHandler:", "Handler:", "Stub:"};
    const char *name = zp_jit_map_find(&self->jit_map, self->recording, address);
    if (!name) return zp_frame_named(self, "[unknown code]", ECOPROF_FUNCTION_SYNTHETIC);
    bool is_runtime = strstr(name, " node:");
    for (size_t i = 0; i < ZP_COUNT_OF(stubs); i++) is_runtime |= zp_starts_with(name, stubs[i]);
    return zp_frame_named(self, name, is_runtime ? 0 : ECOPROF_FUNCTION_USER);
}

const zp_site_frame *zp_frames_of_address(zp_conversion *self, uint32_t module, uint64_t address) {
    uint32_t number = module == ZP_MODULE_NONE ? 0 : zp_map_get(&self->module_indexes, module);
    if (!number) {
        if (module != ZP_MODULE_NONE) self->recording->damage_count++;
        self->unknown.frame = frame_of_jit_code(self, address);
        self->unknown.is_last = true;
        return &self->unknown;
    }
    zp_module *owner = &self->modules.items[number - 1];
    uint32_t *first = zp_map_at(&owner->sites, address);
    if (!*first) {
        *first = 1 + self->site_frames.count;
        add_site(self, owner, address);
    }
    return &self->site_frames.items[*first - 1];
}
