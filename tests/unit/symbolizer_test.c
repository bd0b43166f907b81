/* Names, ownership, and the symbolizer on binaries that are at hand: this test and libc. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <link.h>

#include "writer/base/files.h"
#include "writer/symbols/symbolizer.h"

static zp_pool pool;
static zp_symbolizer *symbolizer;

static void names_are_short_and_qualified(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"parse.cold", "parse"},
        {"parse.isra.0", "parse"},
        {"parse.llvm.8123", "parse"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"__memcpy_avx_unaligned_erms", "memcpy"},
        {"__ieee754_exp_fma", "exp"},
        {"_GLOBAL__sub_I_app.cpp", "_GLOBAL__sub_I_app.cpp"},
        {"_ZN3app5parseB5cxx11Ei.cold.1", "app::parse"},
        {"_Z3maxIiET_S0_S0_", "max<int>"},
        {"_ZNK3app1WltERKS0_", "app::W::operator<"},
        {"_ZN12_GLOBAL__N_11fEv", "(anonymous namespace)::f"},
        {"_ZZNK1A3runEiENKUlPcE0_clES0_", "A::run::{lambda#2}::operator()"},
        {"_ZZ4mainENK3$_0clEv", "main::{lambda#1}::operator()"},
        {"_ZNKSt8functionIFviEEclEi", "std::function<void (int)>::operator()"},
        {"_ZThn8_N1B3runEPFviE", "non-virtual thunk to B::run"},
        {"_ZN3app3getI!unknown!EEvv", "app::get<...>"},
        {"_Z!", "_Z!"},
        {"_Z1fISt6vectorIiSaIiEEEvv", "f<std::vector<int, std::allocator<int> > >"},
        {"_ZlsIiEv1AIT_Ei", "operator<< <int>"},
        {"_ZZ1fIiEPcT_ENKUlvE_clEv", "f<int>::{lambda#1}::operator()"},
        {"_ZN3app1fEi._omp_fn.0", "app::f [OpenMP region]"},
        {"f.omp_outlined_debug__.1", "f [OpenMP region]"},
        {".omp_outlined..3", "[OpenMP region]"},
        {"_ZN42_$LT$app..Record$u20$as$u20$app..Score$GT$5score17h0123456789abcdefE.llvm.1",
         "app::Record::score"},
        {"_RINvCs1234_3app4sortmEB2_", "app::sort<u32>"},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(cases); i++)
        assert_string_equal(zp_symbol_names_make(&pool, cases[i][0], NULL).name, cases[i][1]);
    assert_string_equal(zp_symbol_names_make(&pool, "_Z3maxIiET_S0_S0_", NULL).full_name,
                        "max<int>(int, int)");
    assert_string_equal(zp_symbol_names_make(&pool, "_Z!", "app::f").name, "app::f");
    assert_string_equal(zp_symbol_names_make(&pool, NULL, "app::f<int>").name, "app::f<int>");
}

/* Each level prints the one before twice, and its empty pack then erases it all. */
static void a_name_that_would_take_hours_is_cut_short(void **state) {
    (void)state;
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char *symbol = zp_pool_format(&pool, "%s", "_Z1fIJEEvT_Pi");
    for (int level = 0, last = 1; level < 60; level++, last += 2) {
        const char *inner =
            last < 36 ? zp_pool_format(&pool, "S%c_", digits[last])
                      : zp_pool_format(&pool, "S%c%c_", digits[last / 36], digits[last % 36]);
        symbol = zp_pool_format(&pool, "%sDpFS0_%s%sE", symbol, inner, inner);
    }
    assert_string_equal(zp_symbol_names_make(&pool, symbol, NULL).name, "f<>");
}

static void a_deeply_nested_name_does_not_overflow_the_stack(void **state) {
    (void)state;
    enum { DEPTH = 120000 };
    char *symbol = zp_pool_format(&pool, "_Z1f%*si", DEPTH, "");
    memset(symbol + strlen("_Z1f"), 'P', DEPTH);
    assert_string_equal(zp_symbol_names_make(&pool, symbol, NULL).name, "f");
}

static void allocators_are_told_from_their_neighbours(void **state) {
    (void)state;
    assert_true(zp_name_is_allocator("operator new[]"));
    assert_true(zp_name_is_allocator("std::allocator_traits<std::allocator<int> >::allocate"));
    assert_true(zp_name_is_allocator("__gnu_cxx::new_allocator<int>::deallocate"));
    assert_true(zp_name_is_allocator("std::__1::__libcpp_operator_new<unsigned long>"));
    assert_false(zp_name_is_allocator("std::__new_allocator<W>::construct<W>"));
    assert_false(zp_name_is_allocator("pool::allocator<int>::allocate"));
    assert_false(zp_name_is_allocator("xmalloc"));
}

static void paths_are_normalised_before_they_are_judged(void **state) {
    (void)state;
    const char *header = zp_file_resolve(&pool, "/src", "/usr/none/../lib/x/../../include/./a.h");
    assert_string_equal(header, "/usr/include/a.h");
    assert_string_equal(zp_file_resolve(&pool, "/none/build", "..//a.c"), "/none/a.c");
    assert_string_equal(zp_file_resolve(&pool, ".", "../../x/../a.c"), "../../a.c");
    assert_true(zp_path_is_system_source(header));
    assert_true(zp_path_is_system_source("/opt/llvm/include/c++/v1/vector"));
    assert_false(zp_path_is_system_source("/usr/src/app/lib/include/a.h"));
}

static const zp_function *resolve(const zp_binary_identity *identity, uint64_t address) {
    size_t count;
    return zp_binary_resolve(zp_symbolizer_open(symbolizer, identity), address, &count)->function;
}

static void libc_goes_by_its_public_names(void **state) {
    (void)state;
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    struct link_map *loaded;
    assert_int_equal(dlinfo(libc, RTLD_DI_LINKMAP, (void *)&loaded), 0);
    static const char *const names[] = {"free", "malloc", "strdup", "fopen", "qsort_r", "read"};
    for (size_t i = 0; i < ZP_COUNT_OF(names); i++) {
        const zp_function *function = resolve(&(zp_binary_identity){.path = loaded->l_name},
                                              (uintptr_t)dlsym(libc, names[i]) - loaded->l_addr);
        assert_string_equal(function->names.name, names[i]);
        assert_false(function->is_user);
    }
    dlclose(libc);
}

static void only_the_binary_that_ran_is_believed(void **state) {
    (void)state;
    uint64_t address = (uintptr_t)only_the_binary_that_ran_is_believed - _r_debug.r_map->l_addr;
    zp_binary_identity spare = {.path = "/gone", .is_executable = true};
    spare.spare_paths[1] = "/proc/self/exe";
    assert_string_equal(resolve(&spare, address)->names.name, __func__);
    assert_true(resolve(&spare, address)->is_user);

    const zp_binary_identity changed[] = {
        {.path = "/proc/self/exe", .build_id = {(const uint8_t *)"other", 5}},
        {.path = "/proc/self/exe", .file_bytes = 1},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(changed); i++) {
        assert_true(zp_starts_with(resolve(&changed[i], address)->names.name, "exe+0x"));
        zp_binary *binary = zp_symbolizer_open(symbolizer, &changed[i]);
        assert_int_equal(zp_binary_describe(binary).state, ZP_BINARY_CHANGED);
    }
}

static void a_plt_stub_is_named_after_its_target(void **state) {
    (void)state;
    uint64_t stub;
#ifdef __aarch64__
    int32_t distance;
    __asm__("adr %0, 1f; ldr %w1, 1f; b 2f; 1: bl getppid; 2:" : "=r"(stub), "=r"(distance));
    stub += (int64_t)((int32_t)((uint32_t)distance << 6) >> 4); /* the linker's operand of the bl */
#else
    __asm__("lea getppid@PLT(%%rip), %0" : "=r"(stub));
#endif
    const zp_binary_identity self = {.path = "/proc/self/exe", .is_executable = true};
    assert_string_equal(resolve(&self, stub - _r_debug.r_map->l_addr)->names.name, "getppid@plt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_short_and_qualified),
        cmocka_unit_test(a_name_that_would_take_hours_is_cut_short),
        cmocka_unit_test(a_deeply_nested_name_does_not_overflow_the_stack),
        cmocka_unit_test(allocators_are_told_from_their_neighbours),
        cmocka_unit_test(paths_are_normalised_before_they_are_judged),
        cmocka_unit_test(libc_goes_by_its_public_names),
        cmocka_unit_test(only_the_binary_that_ran_is_believed),
        cmocka_unit_test(a_plt_stub_is_named_after_its_target),
    };
    symbolizer = zp_symbolizer_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    zp_symbolizer_free(symbolizer);
    zp_pool_free(&pool);
    return failures;
}
