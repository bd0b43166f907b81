/* The few things that the writer asks of libelf. */
#include "writer/base/elf_file.h"

#include <gelf.h>
#include <unistd.h>

#include "writer/base/compression.h"
#include "writer/base/files.h"

enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

/* Memory that lasts as long as an Elf, which has no place for it. */
static ZP_ARRAY(struct attachment {
    Elf *elf;
    Elf_Scn *section; /* NULL for the whole file */
    zp_byte_view bytes;
}) attachments;

void zp_elf_close(Elf *elf) {
    size_t kept = 0;
    elf_end(elf);
    for (size_t i = 0; i < attachments.count; i++)
        if (attachments.items[i].elf == elf)
            free((void *)attachments.items[i].bytes.data);
        else
            attachments.items[kept++] = attachments.items[i];
    attachments.count = kept;
}

Elf *zp_elf_from_memory(zp_byte_view bytes) {
    elf_version(EV_CURRENT);
    Elf *elf = bytes.data ? elf_memory((char *)bytes.data, bytes.size_bytes) : NULL;
    ZP_PUSH(&attachments, (struct attachment){elf, NULL, bytes});
    if (elf && elf64_getehdr(elf)) return elf;
    zp_elf_close(elf);
    return NULL;
}

Elf *zp_elf_from_fd(int fd) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && elf64_getehdr(elf) && elf_cntl(elf, ELF_C_FDREAD) == 0) return elf;
    elf_end(elf);
    return NULL;
}

Elf *zp_elf_open(const char *path) {
    int fd = zp_file_open(path);
    if (fd < 0) return NULL;
    Elf *elf = zp_elf_from_fd(fd);
    close(fd);
    return elf;
}

/* "" if it has none. */
static const char *section_name(Elf *elf, Elf_Scn *section) {
    size_t names;
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (!header || elf_getshdrstrndx(elf, &names) != 0) return "";
    const char *name = elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *zp_elf_section(Elf *elf, const char *name) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found = section_name(elf, section);
        bool matches = zp_starts_with(found, ".zdebug") ? strcmp(found + 2, name + 1) == 0
                                                        : strcmp(found, name) == 0;
        if (matches && elf64_getshdr(section)->sh_type != SHT_NOBITS) return section;
    }
    return NULL;
}

/* libelf knows zstd only from 0.189 on, and only if it was built with it. */
static zp_byte_view unpack_zstd(Elf *elf, Elf_Scn *section) {
    for (size_t i = 0; i < attachments.count; i++)
        if (attachments.items[i].section == section) return attachments.items[i].bytes;
    const Elf_Data *raw = elf_rawdata(section, NULL);
    Elf64_Chdr header;
    if (!raw || !raw->d_buf || raw->d_size < sizeof header) return (zp_byte_view){0};
    memcpy(&header, raw->d_buf, sizeof header);
    if (header.ch_type != COMPRESSED_WITH_ZSTD) return (zp_byte_view){0};
    zp_byte_view packed = {(const uint8_t *)raw->d_buf + sizeof header,
                           raw->d_size - sizeof header};
    ZP_PUSH(&attachments,
            (struct attachment){elf, section, zp_unpack_zstd(packed, header.ch_size)});
    return attachments.items[attachments.count - 1].bytes;
}

zp_byte_view zp_elf_contents(Elf *elf, Elf_Scn *section) {
    const Elf64_Shdr *header = section ? elf64_getshdr(section) : NULL;
    if (!header) return (zp_byte_view){0};
    if ((header->sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0)
        return unpack_zstd(elf, section);
    /* This fails, and does no harm, on a section that is inflated already. */
    if (zp_starts_with(section_name(elf, section), ".zdebug")) elf_compress_gnu(section, 0, 0);
    const Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? (zp_byte_view){data->d_buf, data->d_size} : (zp_byte_view){0};
}

static zp_byte_view find_build_id(Elf_Data *notes) {
    GElf_Nhdr note;
    size_t name_at, id_at;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name_at, &id_at));) {
        const uint8_t *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return (zp_byte_view){bytes + id_at, note.n_descsz};
    }
    return (zp_byte_view){0};
}

zp_byte_view zp_elf_build_id(Elf *elf) {
    zp_byte_view id = {0};
    for (Elf_Scn *section = NULL; !id.data && (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header && header->sh_type == SHT_NOTE) id = find_build_id(elf_getdata(section, NULL));
    }
    /* A file may have been stripped of its section headers. */
    GElf_Phdr segment;
    for (int i = 0; !id.data && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            id = find_build_id(
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz,
                                     segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
    return id;
}
