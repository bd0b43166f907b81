/* The standard says that its functions change only their arguments that are not const. Its strings
 * and streams are taken at that word even where their bodies are at hand, which is faster and
 * tells more. A string's characters count as part of the string's own place, so a string that takes
 * over another's points to that other. */
#include "contracts.h"

#include "containers/strings.h"
#include "signatures.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#define ALL_ARGUMENTS (~0U << ZP_AT_ARGUMENTS)

typedef enum {
    READS,        /* and may return a pointer into its first argument */
    PRINTS,       /* or keeps some state of its own */
    FILLS,        /* its first argument, with bytes that are no pointers; or frees it */
    PARSES,       /* as strtol does */
    ALLOCATES,    /* and reads its arguments */
    COPIES,       /* its second argument to its first */
    THROWS,       /* its first argument */
    CATCHES,      /* what was thrown */
    LINKS,        /* its arguments to one another */
    SYNCHRONIZES, /* so other threads may change anything meanwhile */
    ADDS_OWNER,
    DROPS_OWNER,
    READS_OWNERS,
    FOLLOWS_SIGNATURE,
} behaviour;

static const struct {
    behaviour does;
    const char *names;
} c_functions[] = {
    {READS, " strlen strnlen strcmp strncmp strcasecmp strncasecmp strcoll memcmp bcmp memchr "
            "strchr strrchr strstr strspn strcspn strpbrk wcslen wmemcmp wmemchr atoi atol atoll "
            "atof __dynamic_cast __cxa_end_catch __cxa_free_exception __cxa_rethrow __cxa_atexit "
            "__cxa_thread_atexit __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort "
            "__clang_call_terminate "},
    {PRINTS, " printf fprintf vprintf vfprintf __printf_chk __fprintf_chk puts fputs putchar putc "
             "fputc fwrite fflush perror __errno_location __ctype_b_loc "},
    {FILLS, " free sprintf snprintf vsnprintf __snprintf_chk __sprintf_chk strcpy strncpy strcat "
            "memset fgets fread "},
    {PARSES, " strtol strtoul strtoll strtoull strtod strtof strtold __isoc23_strtol "
             "__isoc23_strtoul __isoc23_strtoll __isoc23_strtoull "},
    {ALLOCATES, " malloc calloc aligned_alloc strdup strndup __cxa_allocate_exception "},
    {COPIES, " memcpy memmove __memcpy_chk __memmove_chk "},
    {THROWS, " __cxa_throw "},
    {CATCHES, " __cxa_begin_catch __cxa_get_exception_ptr "},
    {SYNCHRONIZES, " longjmp _longjmp siglongjmp swapcontext syscall sched_yield sleep usleep "},
};

static const struct {
    behaviour does;
    const char *start;
} families[] = {
    {READS, "_ZnwmPv"},
    {READS, "_ZnamPv"},
    {READS, "_ZdlPvS_"},
    {ALLOCATES, "_Znw"},
    {ALLOCATES, "_Zna"},
    {FILLS, "_Zdl"},
    {FILLS, "_Zda"},
    {READS, "_ZSt18_Rb_tree_"}, /* increment and decrement */
    {LINKS, "_ZSt29_Rb_tree_insert"},
    {LINKS, "_ZSt28_Rb_tree_rebalance"},
    {LINKS, "_ZNSt8__detail15_List_node_base"},
    {FOLLOWS_SIGNATURE, "_ZSt4endl"},
    {FOLLOWS_SIGNATURE, "_ZSt5flush"},
    {FOLLOWS_SIGNATURE, "_ZSt7getline"},
    {FOLLOWS_SIGNATURE, "_ZNSt7__cxx114sto"},
    {FOLLOWS_SIGNATURE, "_ZNSt7__cxx115sto"},
    {FOLLOWS_SIGNATURE, "_ZNSt7__cxx119to_string"},
    {SYNCHRONIZES, "pthread_"},
    {SYNCHRONIZES, "sem_"},
    {SYNCHRONIZES, "mtx_"},
    {SYNCHRONIZES, "cnd_"},
    {SYNCHRONIZES, "__atomic_"},
    {SYNCHRONIZES, "__kmpc_"},
    {SYNCHRONIZES, "_ZNSt6thread"},
    {SYNCHRONIZES, "_ZNSt18condition_variable"},
    {SYNCHRONIZES, "_ZNSt28__atomic_futex"},
    {SYNCHRONIZES, "_ZNSt3__15mutex"},
    {SYNCHRONIZES, "_ZNSt3__115recursive_mutex"},
    {SYNCHRONIZES, "_ZNSt3__119__shared_mutex"},
    {SYNCHRONIZES, "_ZNSt3__16thread"},
    {SYNCHRONIZES, "_ZNSt3__118condition_variable"},
    {SYNCHRONIZES, "llvm.coro."},
    {COPIES, "llvm.memcpy."},
    {COPIES, "llvm.memmove."},
    {COPIES, "llvm.va_copy"},
    {FILLS, "llvm.memset."},
    {FILLS, "llvm.lifetime.end"},
    {LINKS, "llvm.masked."},
    {LINKS, "llvm.x86."},
    {LINKS, "llvm.aarch64."},
    {CATCHES, "llvm.va_start"},
    {READS, "llvm."},
};

zp_summary zp_contract_of_anything(void) {
    zp_summary summary = {.writes[ZP_WRITE_ANY] = ALL_ARGUMENTS | ZP_PLACE(ANYTHING)};
    summary.holds[ZP_AT_GLOBALS] = ALL_ARGUMENTS;
    summary.holds[ZP_AT_RESULT] = ZP_PLACE(GLOBALS);
    for (unsigned at = ZP_AT_ARGUMENTS; at < ZP_SUMMARY_PLACES; at++)
        summary.holds[at] = ZP_PLACE(GLOBALS);
    return summary;
}

/* What a function allocates for an argument counts as part of that, and so of no other. */
static void allocate_for(unsigned argument, zp_summary *summary) {
    summary->holds[zp_argument_at(argument)] = zp_argument_object(argument);
    summary->holds[zp_argument_at(argument) + 1] = zp_argument_object(argument) << 1;
}

/* A move or a swap hands the characters over, and pointers to them stay good. */
static void hand_over_characters(LLVMValueRef function, const zp_signature *signature,
                                 zp_summary *summary) {
    if (signature->this_argument != 0 || LLVMCountParams(function) < 2 ||
        zp_passing_of(signature, 1) != ZP_PASSED_MUTABLE)
        return;
    bool swaps = zp_is_named(function, " swap ");
    if (swaps || strstr(zp_ir_name(function), "EOS"))
        summary->holds[zp_argument_at(0)] |= zp_argument_whole(1);
    if (swaps) summary->holds[zp_argument_at(1)] |= zp_argument_whole(0);
}

static void write_standard_arguments(LLVMValueRef function, zp_summary *summary) {
    zp_signature signature = zp_signature_of(function);
    bool is_string = zp_is_member_of_string(function);
    bool may_allocate = !is_string && !zp_ir_name_starts(function, "_ZNSa");
    bool is_accessor = is_string && zp_is_named(function, " begin end rbegin rend crbegin crend "
                                                          "operator[] at front back data ");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        zp_passing passing = zp_passing_of(&signature, i);
        if (may_allocate && passing != ZP_PASSED_STREAM && passing != ZP_PASSED_CONST)
            allocate_for(i, summary);
        if (passing == ZP_PASSED_STREAM) {
            summary->writes[ZP_WRITE_ANY] |= ZP_PLACE(OUTPUT);
        } else if (passing == ZP_PASSED_RESULT) {
            summary->writes[ZP_WRITE_ANY] |= zp_argument_object(i);
            if (is_accessor) summary->holds[zp_argument_at(i)] = zp_argument_object(i + 1);
        } else if (passing == ZP_PASSED_MUTABLE && !is_accessor) {
            summary->writes[ZP_WRITE_ANY] |=
                is_string ? zp_argument_object(i) : zp_argument_whole(i);
        } else if (passing == ZP_PASSED_UNKNOWN || (passing == ZP_PASSED_VALUE && !is_string)) {
            summary->writes[ZP_WRITE_ANY] |= zp_argument_whole(i);
        }
    }
    if (is_string) hand_over_characters(function, &signature, summary);
    summary->holds[ZP_AT_RESULT] = is_string ? zp_argument_object(0) : zp_argument_whole(0);
}

static void describe(LLVMValueRef function, behaviour does, zp_summary *summary) {
    uint32_t *writes = &summary->writes[ZP_WRITE_ANY], *result = &summary->holds[ZP_AT_RESULT];
    *result = zp_argument_object(0);
    summary->counts_owners = does == ADDS_OWNER || does == DROPS_OWNER;
    switch (does) {
    case READS:
    case ADDS_OWNER:
        break;
    case PRINTS:
        *writes = *result = ZP_PLACE(OUTPUT);
        break;
    case FILLS:
        *writes = zp_argument_object(
            zp_ir_name_starts(function, "llvm.lifetime") ? LLVMCountParams(function) - 1 : 0);
        break;
    case PARSES:
        *writes = zp_argument_object(1);
        summary->holds[zp_argument_at(1)] = zp_argument_object(0);
        break;
    case ALLOCATES:
        *result = ZP_PLACE(FRESH);
        break;
    case COPIES:
        *writes = zp_argument_object(0);
        summary->holds[zp_argument_at(0)] = zp_argument_object(1) << 1;
        break;
    case THROWS:
        summary->holds[ZP_AT_THROWN] = zp_argument_whole(0);
        break;
    case CATCHES:
        *result = ZP_PLACE(GLOBALS) | ZP_PLACE(THROWN);
        if (zp_ir_name_starts(function, "llvm.")) summary->holds[zp_argument_at(0)] = *result;
        break;
    case LINKS:
        *writes = *result = ALL_ARGUMENTS;
        for (unsigned at = ZP_AT_ARGUMENTS; at < ZP_SUMMARY_PLACES; at++)
            summary->holds[at] = ALL_ARGUMENTS;
        break;
    case SYNCHRONIZES:
        *summary = zp_contract_of_anything();
        break;
    case DROPS_OWNER:
        summary->writes[ZP_WRITE_RELEASE] = zp_argument_whole(0);
        break;
    case READS_OWNERS:
        /* Callers must learn of it even where the shared_ptr is a local. */
        summary->writes[ZP_WRITE_OWNERS] = zp_argument_whole(0) | ZP_PLACE(OUTPUT);
        break;
    case FOLLOWS_SIGNATURE:
        write_standard_arguments(function, summary);
        break;
    }
}

static bool takes_pointers(LLVMValueRef function) {
    for (LLVMValueRef each = LLVMGetFirstParam(function); each; each = LLVMGetNextParam(each))
        if (LLVMGetTypeKind(LLVMTypeOf(each)) == LLVMPointerTypeKind) return true;
    return LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) ==
           LLVMPointerTypeKind;
}

/* Counting owners is atomic, but no other thread's write comes with it. Reading the count sees
 * every copy. */
static bool find_owner_count(LLVMValueRef function, behaviour *does) {
    const char *symbol = zp_ir_name(function);
    *does = READS_OWNERS;
    if (zp_ir_name_starts(function, "_ZNK") && strstr(symbol, "_ptrI") &&
        (strstr(symbol, "9use_count") || strstr(symbol, "6unique")))
        return true;
    if (!strstr(symbol, "St16_Sp_counted_base") && !strstr(symbol, "__shared_weak_count") &&
        !strstr(symbol, "3__114__shared_count"))
        return false;
    if (zp_is_named(function, " _M_add_ref_copy _M_weak_add_ref __add_shared __add_weak "))
        *does = ADDS_OWNER;
    else if (zp_is_named(function, " _M_release _M_weak_release __release_shared __release_weak "))
        *does = DROPS_OWNER;
    else
        return false;
    return true;
}

/* libc++ has these in its headers. Their bodies would mix the exception's memory, and its vtable,
 * with what their caller allocates. */
static bool throws_standard_exception(const char *symbol) {
    return strstr(symbol, "__throw_") && !strstr(symbol, "__throw_with_nested");
}

/* The compiler's own libc has the same functions as the program's. libm leads to libc too. */
static bool is_in_libc(const char *symbol) {
    static void *library;
    if (!library) library = dlopen(LIBM_SO, RTLD_LAZY);
    return zp_starts_with(symbol, "__") || (library && dlsym(library, symbol));
}

static bool find_behaviour(LLVMValueRef function, behaviour *does) {
    const char *symbol = zp_ir_name(function);
    bool is_c = !zp_starts_with(symbol, "_Z"), is_declared = LLVMIsDeclaration(function);
    for (size_t i = 0; is_c && i < ZP_COUNT_OF(c_functions); i++) {
        *does = c_functions[i].does;
        if (zp_list_has(c_functions[i].names, symbol, strlen(symbol))) return true;
    }
    for (size_t i = 0; i < ZP_COUNT_OF(families); i++) {
        *does = families[i].does;
        if (zp_starts_with(symbol, families[i].start)) return true;
    }
    if (zp_is_standard(function)) {
        if (find_owner_count(function, does)) return true;
        *does = FOLLOWS_SIGNATURE;
        return is_declared || zp_is_member_of_string(function) ||
               zp_is_member_of_stream(function) || throws_standard_exception(symbol);
    }
    if (!is_c || !is_declared || !zp_ir_has_attribute(function, "nounwind")) return false;
    *does = zp_ir_has_attribute(function, "noreturn") ? READS : PRINTS;
    /* Such as abort; or sqrt, tolower and rand. */
    return *does == READS || (!takes_pointers(function) && is_in_libc(symbol));
}

bool zp_contract_of_library(LLVMValueRef function, zp_summary *summary) {
    behaviour does;
    if (!find_behaviour(function, &does)) return false;
    describe(function, does, summary);
    return true;
}

/* A number as wide as a pointer may be one that is packed. */
static bool may_return_pointer(LLVMValueRef function) {
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) >= 64 : kind != LLVMVoidTypeKind;
}

zp_summary zp_contract_of_signature(LLVMValueRef function) {
    zp_summary summary = {.writes[ZP_WRITE_ANY] = ZP_PLACE(UNSEEN), .calls_unseen = true};
    summary.holds[ZP_AT_UNSEEN] = ALL_ARGUMENTS;
    summary.holds[ZP_AT_RESULT] = ALL_ARGUMENTS | ZP_PLACE(UNSEEN);
    if (may_return_pointer(function)) {
        summary.holds[ZP_AT_RESULT] |= ZP_PLACE(FRESH);
        summary.holds[ZP_AT_FRESH] = ZP_PLACE(FRESH);
    }
    zp_signature signature = zp_signature_of(function);
    unsigned count = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function))
                         ? ZP_ARGUMENT_LIMIT
                         : LLVMCountParams(function);
    for (unsigned i = 0; i < count; i++) {
        zp_passing passing = zp_passing_of(&signature, i);
        if (passing == ZP_PASSED_CALLBACK) return zp_contract_of_anything();
        if (passing == ZP_PASSED_STREAM) summary.writes[ZP_WRITE_ANY] |= ZP_PLACE(OUTPUT);
        if (passing == ZP_PASSED_STREAM || passing == ZP_PASSED_CONST) continue;
        summary.writes[ZP_WRITE_ANY] |= zp_argument_whole(i);
        allocate_for(i, &summary);
    }
    return summary;
}
