#include "core/signal/go.h"

#include "base/system.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static bool has_go_note(const Elf64_Phdr *segment, uintptr_t bias) {
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) + sizeof "Go" <= segment->p_memsz;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(bias + segment->p_vaddr + at);
        if (!zp_is_readable((uintptr_t)note)) return false;
        if (memcmp(note + 1, "Go", sizeof "Go") == 0) return true;
        at = zp_round_up(at + sizeof *note + note->n_namesz, alignment);
        at = zp_round_up(at + note->n_descsz, alignment);
    }
    return false;
}

bool zp_is_go_code(void *code) {
    struct dl_find_object object;
    if (_dl_find_object(code, &object) != 0 || !object.dlfo_link_map) return false;
    const Elf64_Ehdr *header = object.dlfo_map_start;
    if (!zp_is_readable((uintptr_t)header) || memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > ZP_PAGE_BYTES)
        return false;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_NOTE &&
            has_go_note(&segments[i], object.dlfo_link_map->l_addr))
            return true;
    return false;
}
