/* Tells the call trees and the spans when code that the pass never saw catches an exception or
 * calls longjmp: a test framework, or an interpreter's error handling. The references of the
 * binaries that are loaded are patched, so a program without call probes or ZPROF_SPAN has no such
 * hooks at all. */
#include "core/process/linkage.h"
#include "libc/symbols.h"
#include "lifecycle/features.h"
#include "machine/glibc.h"

#include <setjmp.h>

static void *real_begin_catch, *real_longjmp, *real_checked_longjmp;

static void *begin_catch(void *exception) {
    ZP_TELL_FEATURES(unwind_to, (uintptr_t)__builtin_dwarf_cfa());
    return ((void *(*)(void *))real_begin_catch)(exception);
}

static void jump(jmp_buf target, int value) {
    ZP_TELL_FEATURES(unwind_to, zp_jump_stack_pointer(target));
    ((void (*)(jmp_buf, int))real_longjmp)(target, value);
}

static void checked_jump(jmp_buf target, int value) {
    ZP_TELL_FEATURES(unwind_to, zp_jump_stack_pointer(target));
    ((void (*)(jmp_buf, int))real_checked_longjmp)(target, value);
}

static void watch(const char *name, void **real, void *hook) {
    if (!*real) *real = zp_symbol_find(name, ZP_BEFORE_AGENT).address;
    if (!*real) *real = zp_symbol_find(name, ZP_AFTER_AGENT).address;
    if (!*real) return;
    zp_symbol_redirect(name, ZP_BEFORE_AGENT, NULL, hook);
    zp_symbol_redirect(name, ZP_AFTER_AGENT, NULL, hook);
}

void zp_linkage_watch_unwinding(void) {
    watch("__cxa_begin_catch", &real_begin_catch, (void *)begin_catch);
    watch("__longjmp_chk", &real_checked_longjmp, (void *)checked_jump);
    /* In glibc these are one function. */
    watch("siglongjmp", &real_longjmp, (void *)jump);
    watch("longjmp", &real_longjmp, (void *)jump);
    watch("_longjmp", &real_longjmp, (void *)jump);
}
