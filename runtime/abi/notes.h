/* The ELF notes by which a binary says that it holds code from the pass, and how it was built. */
#ifndef ZP_ABI_NOTES_H
#define ZP_ABI_NOTES_H

#include <elf.h>
#include <stddef.h>

#define ZP_NOTE_NAME "zprof"

/* Their types. All but the first hold a text. */
typedef enum {
    ZP_NOTE_PROFILED = 0x100,
    ZP_NOTE_CALLS,              /* some file of it was built with call probes */
    ZP_NOTE_NO_CALLS,           /* the name of one that was not */
    ZP_NOTE_GLOB_MATCHED,       /* an option and its glob, which matched in some file */
    ZP_NOTE_GLOB_UNMATCHED,     /* the same, for one that matched nothing in some file */
    ZP_NOTE_SPAN_PROBES,        /* some file was built with --tap */
    ZP_NOTE_TAPS,               /* some file uses ZPROF_TAP */
    ZP_NOTE_SCOPED_SPANS,       /* some file uses ZPROF_SPAN */
    ZP_NOTE_SYSTEM_FOLDER,      /* an -isystem folder, as the debug information spells it */
    ZP_NOTE_PREFIXED_ALLOCATOR, /* some file calls such a function as je_malloc */
    ZP_NOTE_OUTPUT =
        0x200, /* the profile's default path; cmake/package/output_note.c.in writes it */
} zp_build_note;

/* Returns the next of zprof's notes in a loaded PT_NOTE segment, or NULL. `*offset` starts at 0. */
static inline const Elf64_Nhdr *zp_note_next(const Elf64_Phdr *segment, uintptr_t load_bias,
                                             size_t *offset) {
    size_t slack = segment->p_align == 8 ? 7 : 3;
    while (*offset + sizeof(Elf64_Nhdr) <= segment->p_memsz) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(load_bias + segment->p_vaddr + *offset);
        *offset = (*offset + sizeof *note + note->n_namesz + slack) & ~slack;
        *offset = (*offset + note->n_descsz + slack) & ~slack;
        if (*offset > segment->p_memsz || note->n_namesz != sizeof ZP_NOTE_NAME) continue;
        size_t same = 0;
        while (same < note->n_namesz && ((const char *)(note + 1))[same] == ZP_NOTE_NAME[same])
            same++;
        if (same == note->n_namesz) return note;
    }
    return NULL;
}

static inline const char *zp_note_text(const Elf64_Nhdr *note) {
    return (const char *)(note + 1) + (sizeof ZP_NOTE_NAME + 3) / 4 * 4;
}

#endif
