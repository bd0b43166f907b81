/* Symbols and debug information are not loaded, and opening /proc/self/map_files needs privileges.
 * But a mapping can be grown to cover more of its file. So the library's first page is duplicated,
 * and the duplicate is grown. */
#include "core/unwind/images.h"

#include "base/memory.h"

#include <elf.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* Of the room for records, which is about 100 MiB. The rest stays for measurements. */
#define ALL_IMAGES_LIMIT_BYTES ((size_t)64 << 20)

/* MREMAP_DONTUNMAP leaves the old page to be read from the file again, so it must be unchanged. */
static bool is_first_page_clean(const Elf64_Ehdr *header, const Elf64_Dyn *dynamic) {
    if (!zp_is_readable((uintptr_t)header) || memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > ZP_PAGE_BYTES)
        return false;
    for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++)
        if (dynamic->d_tag == DT_TEXTREL ||
            (dynamic->d_tag == DT_FLAGS && dynamic->d_un.d_val & DF_TEXTREL))
            return false;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD) return !(segments[i].p_flags & PF_W);
    return false;
}

static bool is_error(long result) {
    return result < 0 && result > -4096;
}

static void copy_file(const zp_module *module, const char *file, size_t size_bytes) {
    /* A file cut short would fault. */
    if (!zp_is_readable((uintptr_t)file + size_bytes - 1)) return;
    zp_image_record *record = zp_record_new(sizeof *record + size_bytes);
    if (!record) return;
    record->module = module->record->id;
    memcpy(record->bytes, file, size_bytes);
    zp_record_publish(ZP_LIST_IMAGES, &record->record);
}

void zp_image_keep(zp_module *module, const void *dynamic_section) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module->start;
    if (atomic_exchange(&module->is_image_tried, true) ||
        !is_first_page_clean(header, dynamic_section))
        return;
    /* Linkers put the section headers last. */
    size_t size_bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    if (!header->e_shnum || size_bytes > ALL_IMAGES_LIMIT_BYTES ||
        zp_recording.header->records_end - zp_recording.header->records_start >
            ALL_IMAGES_LIMIT_BYTES - size_bytes)
        return;
    long page = zp_syscall(SYS_mremap, header, ZP_PAGE_BYTES, ZP_PAGE_BYTES,
                           MREMAP_MAYMOVE | MREMAP_DONTUNMAP, 0);
    if (is_error(page)) return;
    long file = zp_syscall(SYS_mremap, page, ZP_PAGE_BYTES, size_bytes, MREMAP_MAYMOVE, 0);
    if (is_error(file)) {
        zp_syscall(SYS_munmap, page, ZP_PAGE_BYTES);
        return;
    }
    copy_file(module, (const char *)file, size_bytes);
    zp_syscall(SYS_munmap, file, size_bytes);
}
