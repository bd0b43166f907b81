#include "libc/symbols.h"

#include "abi/attach.h"
#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#define VERSION_HIDDEN 0x8000
#define NEEDED_DEPTH_LIMIT 3
#define AGENT_SYMBOL_LIMIT 512
#define FILTER_SIZE 8192

/* The linker defines it, at the agent's own ELF header. */
ZP_INTERNAL const char __ehdr_start[];

/* The binaries up to this one are in every scope, and stay. */
static const struct link_map *last_from_start;
static bool is_late;

/* For each of a late agent's symbols: its hook, and the function that the program had. */
static struct {
    void *hook, *real;
    bool is_wanted;
} diversions[AGENT_SYMBOL_LIMIT];

typedef struct {
    uintptr_t bias;
    const Elf64_Sym *symbols;
    const char *strings;
    const uint32_t *gnu_hash, *hash;
    const uint16_t *versions;
    const Elf64_Rela *relocations[2];
    size_t relocation_bytes[2];
    uintptr_t read_only_start, read_only_end;
} dynamic_tables;

typedef struct {
    const char *name;
    zp_symbol_scope scope;
    bool has_passed_agent;
    zp_symbol found;
    const void *original;
} search;

static void read_dynamic(const Elf64_Dyn *entry, dynamic_tables *tables) {
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the bias in place, unless the section is read-only. */
        uintptr_t value = entry->d_un.d_ptr;
        const void *address = (const void *)(value < tables->bias ? value + tables->bias : value);
        if (entry->d_tag == DT_SYMTAB) tables->symbols = address;
        if (entry->d_tag == DT_STRTAB) tables->strings = address;
        if (entry->d_tag == DT_GNU_HASH) tables->gnu_hash = address;
        if (entry->d_tag == DT_HASH) tables->hash = address;
        if (entry->d_tag == DT_VERSYM) tables->versions = address;
        if (entry->d_tag == DT_RELA) tables->relocations[0] = address;
        if (entry->d_tag == DT_RELASZ) tables->relocation_bytes[0] = value;
        if (entry->d_tag == DT_JMPREL) tables->relocations[1] = address;
        if (entry->d_tag == DT_PLTRELSZ) tables->relocation_bytes[1] = value;
    }
}

static bool read_tables(const struct dl_phdr_info *binary, dynamic_tables *tables) {
    *tables = (dynamic_tables){.bias = binary->dlpi_addr};
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
        uintptr_t start = tables->bias + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC) read_dynamic((const Elf64_Dyn *)start, tables);
        if (segment->p_type == PT_GNU_RELRO) {
            tables->read_only_start = start & ~(ZP_PAGE_BYTES - 1);
            tables->read_only_end = (start + segment->p_memsz) & ~(ZP_PAGE_BYTES - 1);
        }
    }
    return tables->symbols && tables->strings;
}

/* Returns false for a binary that the search does not cover. */
static bool enter_binary(const struct dl_phdr_info *binary, search *wanted,
                         dynamic_tables *tables) {
    bool is_agent = binary->dlpi_addr == (uintptr_t)__ehdr_start;
    bool is_after = wanted->has_passed_agent;
    wanted->has_passed_agent |= is_agent || is_late;
    return !is_agent && is_after == (wanted->scope == ZP_AFTER_AGENT) &&
           !zp_after_prefix(binary->dlpi_name, "linux-vdso") && read_tables(binary, tables);
}

static bool defines(const dynamic_tables *tables, uint32_t index, const char *name) {
    const Elf64_Sym *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(tables->strings + symbol->st_name, name) == 0 &&
           !(tables->versions && tables->versions[index] & VERSION_HIDDEN);
}

static void *address_of(const dynamic_tables *tables, uint32_t index) {
    void *address = (void *)(tables->bias + tables->symbols[index].st_value);
    for (size_t i = 0; is_late && i < AGENT_SYMBOL_LIMIT; i++)
        if (diversions[i].hook == address) return diversions[i].real;
    return address;
}

static const uint32_t *buckets_of(const uint32_t *gnu_hash) {
    return gnu_hash + 4 + (size_t)gnu_hash[2] * 2;
}

/* The symbols of one bucket are neighbours, and the last has this bit. */
static bool ends_bucket(const uint32_t *gnu_hash, uint32_t index) {
    return buckets_of(gnu_hash)[gnu_hash[0] + index - gnu_hash[1]] & 1;
}

/* Returns the symbol's index, or 0. */
static uint32_t find_index(const dynamic_tables *tables, const char *name) {
    const uint32_t *table = tables->gnu_hash;
    if (!table) {
        for (uint32_t index = 1; tables->hash && index < tables->hash[1]; index++)
            if (defines(tables, index, name)) return index;
        return 0;
    }
    uint32_t hash = 5381, bucket_count = table[0], first_hashed = table[1];
    for (const char *next = name; *next; next++) hash = hash * 33 + (unsigned char)*next;
    const uint32_t *buckets = buckets_of(table), *chain = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chain[index - first_hashed];
        if ((link | 1) == (hash | 1) && defines(tables, index, name)) return index;
        if (link & 1) break;
    }
    return 0;
}

static int find_in_binary(struct dl_phdr_info *binary, size_t size, void *context) {
    (void)size;
    search *wanted = context;
    dynamic_tables tables = {0};
    uint32_t index = enter_binary(binary, wanted, &tables) ? find_index(&tables, wanted->name) : 0;
    if (!index) return 0;
    const Elf64_Sym *symbol = &tables.symbols[index];
    void *address = address_of(&tables, index);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) address = ((void *(*)(void))address)();
    wanted->found = (zp_symbol){address, zp_base_name(binary->dlpi_name), symbol->st_size};
    return 1;
}

zp_symbol zp_symbol_find(const char *name, zp_symbol_scope scope) {
    search wanted = {.name = name, .scope = scope, .found.binary = ""};
    dl_iterate_phdr(find_in_binary, &wanted);
    return wanted.found;
}

static void write_reference(const dynamic_tables *tables, uintptr_t address, void *target) {
    if (*(void **)address == target) return;
    uintptr_t page = address & ~(ZP_PAGE_BYTES - 1);
    bool is_read_only = page >= tables->read_only_start && page < tables->read_only_end;
    if (is_read_only && zp_syscall(SYS_mprotect, page, ZP_PAGE_BYTES, PROT_READ | PROT_WRITE) < 0)
        return;
    *(void **)address = target;
    if (is_read_only) zp_syscall(SYS_mprotect, page, ZP_PAGE_BYTES, PROT_READ);
}

/* `target_for` gives the new target of a reference to a name, or NULL to leave it. A variable
 * counts as a reference only while it still holds `original`. */
static void rewrite_references(const dynamic_tables *tables,
                               void *(*target_for)(const char *name, const void *context),
                               const void *context, const void *original) {
    for (size_t list = 0; list < 2; list++) {
        const Elf64_Rela *relocation = tables->relocations[list];
        size_t count = relocation ? tables->relocation_bytes[list] / sizeof *relocation : 0;
        for (; count--; relocation++) {
            uint64_t type = ELF64_R_TYPE(relocation->r_info);
            void *const *word = (void *const *)(tables->bias + relocation->r_offset);
            if (type != ZP_RELOCATION_OF_CALL && type != ZP_RELOCATION_OF_ADDRESS &&
                !(original && type == ZP_RELOCATION_OF_VARIABLE && *word == original))
                continue;
            const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
            void *target = target_for(tables->strings + symbol->st_name, context);
            if (target) write_reference(tables, (uintptr_t)word, target);
        }
    }
}

static void *target_if_wanted(const char *name, const void *context) {
    const search *wanted = context;
    return strcmp(name, wanted->name) == 0 ? wanted->found.address : NULL;
}

static int redirect_in_binary(struct dl_phdr_info *binary, size_t size, void *wanted) {
    (void)size;
    dynamic_tables tables;
    if (enter_binary(binary, wanted, &tables))
        rewrite_references(&tables, target_if_wanted, wanted, ((search *)wanted)->original);
    return 0;
}

void zp_symbol_redirect(const char *name, zp_symbol_scope scope, const void *original,
                        void *target) {
    search wanted = {.name = name, .scope = scope, .found.address = target, .original = original};
    dl_iterate_phdr(redirect_in_binary, &wanted);
}

static dynamic_tables tables_of(const struct link_map *binary) {
    dynamic_tables tables = {.bias = binary->l_addr};
    if (binary->l_ld) read_dynamic(binary->l_ld, &tables);
    return tables.symbols && tables.strings ? tables : (dynamic_tables){0};
}

zp_symbol zp_symbol_in(const struct link_map *binary, const char *name) {
    dynamic_tables tables = tables_of(binary);
    bool is_agent = binary->l_addr == (uintptr_t)__ehdr_start;
    uint32_t index = tables.symbols && !is_agent ? find_index(&tables, name) : 0;
    if (!index) return (zp_symbol){.binary = ""};
    return (zp_symbol){address_of(&tables, index), zp_base_name(binary->l_name),
                       tables.symbols[index].st_size};
}

bool zp_symbol_is_referenced_in(const struct link_map *binary, const char *name) {
    dynamic_tables tables = tables_of(binary);
    uint32_t index = tables.symbols ? find_index(&tables, name) : 0;
    for (size_t list = 0; index && list < 2; list++) {
        const Elf64_Rela *relocation = tables.relocations[list];
        size_t count = relocation ? tables.relocation_bytes[list] / sizeof *relocation : 0;
        for (; count--; relocation++)
            if (ELF64_R_SYM(relocation->r_info) == index) return true;
    }
    return false;
}

static const struct link_map *binary_named(const char *name) {
    const struct link_map *binary = _r_debug.r_map;
    while (binary && strcmp(zp_base_name(binary->l_name), zp_base_name(name)) != 0)
        binary = binary->l_next;
    return binary;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than NEEDED_DEPTH_LIMIT */
static const struct link_map *definer_at_depth(const struct link_map *binary, const char *name,
                                               unsigned depth) {
    if (!binary) return NULL;
    if (!depth) return zp_symbol_in(binary, name).address ? binary : NULL;
    const char *strings = tables_of(binary).strings;
    const struct link_map *found = NULL;
    for (const Elf64_Dyn *entry = binary->l_ld; strings && !found && entry->d_tag; entry++)
        if (entry->d_tag == DT_NEEDED)
            found = definer_at_depth(binary_named(strings + entry->d_un.d_val), name, depth - 1);
    return found;
}

typedef struct {
    const char *name;
    const struct link_map *caller, *found;
} definer_search;

/* It is a callback only to run under the loader's lock. */
static int find_definer(struct dl_phdr_info *unused, size_t size, void *context) {
    (void)unused, (void)size;
    definer_search *wanted = context;
    const struct link_map *first = _r_debug.r_map;
    bool is_from_start = true;
    for (; first && !zp_symbol_in(first, wanted->name).address; first = first->l_next)
        is_from_start &= first != last_from_start;
    for (unsigned depth = 0; first && !is_from_start && depth <= NEEDED_DEPTH_LIMIT; depth++)
        if ((wanted->found = definer_at_depth(wanted->caller, wanted->name, depth))) return 1;
    wanted->found = first;
    return 1;
}

const struct link_map *zp_symbol_definer(const char *name, const struct link_map *caller) {
    definer_search wanted = {name, caller, NULL};
    dl_iterate_phdr(find_definer, &wanted);
    return wanted.found;
}

static void *function_in(const char *name, const void *context) {
    const dynamic_tables *tables = context;
    const Elf64_Sym *symbol = &tables->symbols[find_index(tables, name)];
    bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
    return is_function ? address_of(tables, (uint32_t)(symbol - tables->symbols)) : NULL;
}

static bool read_own_tables(dynamic_tables *tables) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)__ehdr_start;
    const struct dl_phdr_info agent = {.dlpi_addr = (uintptr_t)header,
                                       .dlpi_phdr =
                                           (const Elf64_Phdr *)(__ehdr_start + header->e_phoff),
                                       .dlpi_phnum = header->e_phnum};
    return read_tables(&agent, tables);
}

void zp_symbols_bind_to_libc(void) {
    const struct link_map *map = last_from_start = _r_debug.r_map;
    while (last_from_start && last_from_start->l_next) last_from_start = last_from_start->l_next;
    while (map && !zp_after_prefix(zp_base_name(map->l_name), "libc.so")) map = map->l_next;
    dynamic_tables own, libc = {.bias = map ? map->l_addr : 0};
    if (map) read_dynamic(map->l_ld, &libc);
    if (libc.symbols && libc.strings && read_own_tables(&own))
        rewrite_references(&own, function_in, &libc, NULL);
}

bool zp_symbols_find_lateness(void) {
    const struct link_map *map = _r_debug.r_map;
    while (map && map->l_addr != (uintptr_t)__ehdr_start) map = map->l_next;
    return is_late = map && zp_after_prefix(zp_base_name(map->l_name), ZP_ATTACH_FILE_PREFIX);
}

typedef struct {
    dynamic_tables own;
    bool (*is_wanted)(const char *name);
    bool may_be_diverted[FILTER_SIZE]; /* by a hash of the address, to spare most names a look-up */
} diverting;

static size_t filter_index(const void *address) {
    return (uintptr_t)address / 16 % FILTER_SIZE;
}

/* The kernel adds 0 to the word, and says so if it cannot. */
static bool is_writable(uintptr_t address) {
    int unused = 0;
    return zp_syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
                      FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/* The page of `address` has `protection`, which it keeps. */
static void replace_word(uintptr_t address, uintptr_t old, uintptr_t new, int protection) {
    uintptr_t page = address & ~(ZP_PAGE_BYTES - 1);
    if (address % sizeof old || *(const uintptr_t *)address != old) return;
    bool is_protected = !(protection & PROT_WRITE);
    if (is_protected ? zp_syscall(SYS_mprotect, page, ZP_PAGE_BYTES, protection | PROT_WRITE) < 0
                     : !is_writable(address))
        return;
    atomic_compare_exchange_strong((_Atomic uintptr_t *)address, &old, new);
    if (is_protected) zp_syscall(SYS_mprotect, page, ZP_PAGE_BYTES, protection);
}

/* The word at `address` is a function's address less `bias`. */
static void divert_word(uintptr_t address, uintptr_t bias, uint32_t hook_index, int protection) {
    uintptr_t hook = (uintptr_t)diversions[hook_index].hook - bias;
    uintptr_t real = (uintptr_t)diversions[hook_index].real - bias;
    bool is_wanted = diversions[hook_index].is_wanted;
    if (diversions[hook_index].real)
        replace_word(address, is_wanted ? real : hook, is_wanted ? hook : real, protection);
}

static int protection_at(const struct dl_phdr_info *binary, uintptr_t address) {
    int protection = PROT_READ;
    for (const Elf64_Phdr *segment = binary->dlpi_phdr;
         segment < binary->dlpi_phdr + binary->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            address - binary->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    return protection;
}

/* A name may have several versions, and those that are the same function all change. */
static void divert_definitions(const struct dl_phdr_info *binary, const dynamic_tables *tables,
                               const dynamic_tables *own) {
    const uint32_t *table = tables->gnu_hash;
    for (uint32_t hook = 0; hook < AGENT_SYMBOL_LIMIT; hook++) {
        if (!diversions[hook].real) continue;
        const char *name = own->strings + own->symbols[hook].st_name;
        uint32_t first = find_index(tables, name), last = first;
        if (!first) continue;
        while (table && first > table[1] && !ends_bucket(table, first - 1)) first--;
        while (table && !ends_bucket(table, last)) last++;
        for (const Elf64_Sym *symbol = &tables->symbols[first]; symbol <= &tables->symbols[last];
             symbol++)
            if (strcmp(tables->strings + symbol->st_name, name) == 0)
                divert_word((uintptr_t)&symbol->st_value, tables->bias, hook,
                            protection_at(binary, (uintptr_t)symbol));
    }
}

static void divert_reference(const dynamic_tables *tables, const Elf64_Rela *relocation,
                             const diverting *self) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    uintptr_t address = tables->bias + relocation->r_offset;
    if ((type != ZP_RELOCATION_OF_CALL && type != ZP_RELOCATION_OF_ADDRESS &&
         type != ZP_RELOCATION_OF_VARIABLE) ||
        address % sizeof(void *) || !self->may_be_diverted[filter_index(*(void **)address)])
        return;
    const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
    uint32_t hook = find_index(&self->own, tables->strings + symbol->st_name);
    bool is_read_only = address >= tables->read_only_start && address < tables->read_only_end;
    if (hook && hook < AGENT_SYMBOL_LIMIT)
        divert_word(address, 0, hook, is_read_only ? PROT_READ : PROT_READ | PROT_WRITE);
}

/* A binary that another thread is loading is listed before it is relocated, and found only after.
 */
static bool read_settled_tables(const struct dl_phdr_info *binary, dynamic_tables *tables) {
    struct dl_find_object found;
    return binary->dlpi_addr != (uintptr_t)__ehdr_start &&
           !zp_after_prefix(binary->dlpi_name, "linux-vdso") && read_tables(binary, tables) &&
           _dl_find_object((void *)tables->symbols, &found) == 0;
}

static int divert_definitions_in(struct dl_phdr_info *binary, size_t size, void *context) {
    (void)size;
    dynamic_tables tables;
    if (read_settled_tables(binary, &tables))
        divert_definitions(binary, &tables, &((const diverting *)context)->own);
    return 0;
}

static int divert_references_in(struct dl_phdr_info *binary, size_t size, void *context) {
    (void)size;
    dynamic_tables tables;
    if (!read_settled_tables(binary, &tables)) return 0;
    for (size_t list = 0; list < 2; list++) {
        const Elf64_Rela *relocation = tables.relocations[list];
        size_t count = relocation ? tables.relocation_bytes[list] / sizeof *relocation : 0;
        for (; count--; relocation++) divert_reference(&tables, relocation, context);
    }
    return 0;
}

/* As with preloading, a function of the executable's own is left alone. */
static void plan_diversion(diverting *self, uint32_t index) {
    const Elf64_Sym *symbol = &self->own.symbols[index];
    const char *name = self->own.strings + symbol->st_name;
    if (index >= AGENT_SYMBOL_LIMIT || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
        zp_symbol_find(name, ZP_BEFORE_AGENT).address)
        return;
    void *real = zp_symbol_find(name, ZP_AFTER_AGENT).address;
    diversions[index].real = real;
    diversions[index].hook = (void *)(self->own.bias + symbol->st_value);
    diversions[index].is_wanted = self->is_wanted(name);
    if (!real) return;
    self->may_be_diverted[filter_index(real)] = true;
    self->may_be_diverted[filter_index(diversions[index].hook)] = true;
}

/* It is a callback only to run under the loader's lock. */
static int divert_all(struct dl_phdr_info *unused, size_t size, void *context) {
    (void)unused, (void)size;
    diverting *self = context;
    const uint32_t *table = self->own.gnu_hash;
    for (uint32_t bucket = 0; bucket < table[0]; bucket++)
        for (uint32_t index = buckets_of(table)[bucket]; index;
             index = ends_bucket(table, index) ? 0 : index + 1)
            plan_diversion(self, index);
    dl_iterate_phdr(divert_definitions_in, self);
    dl_iterate_phdr(divert_references_in, self);
    return 1;
}

void zp_symbols_divert(bool (*is_wanted)(const char *name)) {
    static diverting self;
    self.is_wanted = is_wanted;
    if (read_own_tables(&self.own) && self.own.gnu_hash) dl_iterate_phdr(divert_all, &self);
}
