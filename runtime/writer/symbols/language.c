/* Recognizes programs whose users have no C compiler to give flags to, even if they are stripped.
 */
#include "writer/base/files.h"
#include "writer/symbols/binary.h"

static bool section_holds(const zp_binary *binary, const char *section, const char *text) {
    zp_byte_view bytes = zp_elf_contents(binary->elf, zp_elf_section(binary->elf, section));
    return bytes.size_bytes && memmem(bytes.data, bytes.size_bytes, text, strlen(text));
}

static bool is_interpreter(const char *path) {
    static const char *const names[] = {"python", "pypy", "node", "nodejs",
                                        "ruby",   "perl", "php",  "java"};
    const char *name = zp_base_name(path);
    for (size_t i = 0; i < ZP_COUNT_OF(names); i++) {
        if (!zp_starts_with(name, names[i])) continue;
        const char *version = name + strlen(names[i]);
        if (!version[strspn(version, "0123456789.")]) return true;
    }
    return false;
}

zp_language zp_binary_language(const zp_binary *binary) {
    if (is_interpreter(binary->identity.path)) return ZP_LANGUAGE_OTHER;
    if (!binary->elf) return ZP_LANGUAGE_C;
    if (zp_elf_section(binary->elf, ".go.buildinfo") ||
        section_holds(binary, ".dynstr", "Py_BytesMain"))
        return ZP_LANGUAGE_OTHER;
    /* Every program that links Rust's standard library reads this variable when it panics. */
    return section_holds(binary, ".rodata", "RUST_BACKTRACE") ? ZP_LANGUAGE_RUST : ZP_LANGUAGE_C;
}
