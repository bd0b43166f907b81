/* Layouts and variables, against a library that each compiler builds and this test then loads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "writer/types/binary_types.h"
#include "writer/types/library_types.h"

static const char source[] =
    "#include <deque>\n#include <list>\n#include <map>\n#include <memory>\n#include <string>\n"
    "#include <unordered_map>\n#include <vector>\n"
    "namespace app { struct Item { Item *next; long id; }; }\n"
    "typedef struct { char *text; } label;\n"
    "label first; struct Base { label *name; };\n"
    "struct Shape : Base {\n"
    "    struct { int count; app::Item *items[3]; } inner;\n"
    "    union { app::Item *item; label *other; } either;\n"
    "    union { long number; label *only; };\n"
    "    std::unique_ptr<app::Item> owned;\n"
    "} shape;\n"
    "struct Packet { long size; label *parts[]; } empty, *packet;\n"
    "struct Store {\n"
    "    std::vector<app::Item> items{5};\n"
    "    std::map<int, label *> sorted{{1, nullptr}, {2, nullptr}};\n"
    "    std::unordered_map<int, int> hashed{{1, 1}, {2, 2}, {3, 3}};\n"
    "    std::list<int> chain{1, 2, 3, 4};\n"
    "    std::deque<app::Item> queue{100};\n"
    "    std::string texts[2]{\"sixsix\", \"seven77\"};\n"
    "    std::vector<bool> bits{true};\n"
    "    Store() { queue.pop_front(); }\n"
    "} store;\n"
    "thread_local app::Item *mine;\n"
    "extern \"C\" void *counter() { static long count; return &count; }\n";

typedef struct {
    char folder[32], path[64];
    void *library;
    uintptr_t load_bias;
    zp_symbolizer *symbolizer;
    zp_binary *binary;
} subject;

static subject built;
static const char *compiler;

static int build(void **state) {
    (void)state;
    built = (subject){.folder = "/tmp/zprof-layout-XXXXXX"};
    assert_non_null(mkdtemp(built.folder));
    (void)snprintf(built.path, sizeof built.path, "%s/subject.so", built.folder);
    char *command = zp_format("%s -w -shared -fPIC -xc++ - -o %s", compiler, built.path);
    FILE *input = popen(command, "w"); /* NOLINT(cert-env33-c): the command is a constant */
    free(command);
    assert_true(input && fputs(source, input) >= 0 && pclose(input) == 0);

    struct link_map *loaded;
    built.library = dlopen(built.path, RTLD_NOW);
    assert_non_null(built.library);
    assert_int_equal(dlinfo(built.library, RTLD_DI_LINKMAP, (void *)&loaded), 0);
    built.load_bias = loaded->l_addr;
    built.symbolizer = zp_symbolizer_new();
    built.binary = zp_symbolizer_open(built.symbolizer, &(zp_binary_identity){.path = built.path});
    return 0;
}

static int clean_up(void **state) {
    (void)state;
    zp_symbolizer_free(built.symbolizer);
    return unlink(built.path) || rmdir(built.folder);
}

static zp_variable variable_at(const void *address) {
    zp_variable variable = {0};
    assert_true(
        zp_binary_variable(built.binary, (uintptr_t)address - built.load_bias, false, &variable));
    return variable;
}

static const zp_layout *layout_of(const char *global) {
    const zp_layout *layout = variable_at(dlsym(built.library, global)).layout;
    assert_non_null(layout);
    return layout;
}

static void expect_field(const zp_layout *layout, uint64_t offset_bytes, const char *path,
                         const char *pointee) {
    zp_field field = zp_layout_field(layout, offset_bytes);
    assert_string_equal(field.path, path);
    assert_string_equal(field.pointee ? zp_layout_name(field.pointee) : "", pointee);
}

static void fields_have_paths_and_pointees(void **state) {
    (void)state;
    const zp_layout *shape = layout_of("shape");
    assert_int_equal(zp_layout_size_bytes(shape), 64);
    expect_field(shape, 0, "name", "label");
    expect_field(shape, 8, "inner.count", "");
    expect_field(shape, 32, "inner.items[]", "app::Item");
    expect_field(shape, 40, "either", "");
    expect_field(shape, 48, "only", "label");
    expect_field(shape, 56, "owned", "app::Item");
    expect_field(shape, 64 * 1000 + 56, "owned", "app::Item");
    assert_ptr_equal(zp_layout_field(shape, 64 + 16).path, zp_layout_field(shape, 64 + 24).path);

    expect_field(layout_of("packet"), 0, "", "Packet");
    expect_field(zp_layout_field(layout_of("packet"), 0).pointee, 800, "parts[]", "label");
}

static void types_are_found_by_name(void **state) {
    (void)state;
    expect_field(zp_binary_layout(built.binary, "app::Item", 0), 0, "next", "app::Item");
    expect_field(zp_binary_layout(built.binary, "label", 9), 0, "text", "char");
    expect_field(zp_binary_layout(built.binary, "app::Item*", 8), 80, "", "app::Item");
    assert_null(zp_binary_layout(built.binary, "Item", 0));
    assert_null(zp_binary_layout(built.binary, "app::Item", 99));
    const zp_layout *node =
        zp_binary_layout(built.binary, "std::_Rb_tree_node<std::pair<const int, label *> >", 0);
    if (!node)
        node =
            zp_binary_layout(built.binary, "std::_Rb_tree_node<std::pair<int const, label*> >", 0);
    assert_non_null(node);
    expect_field(node, 16, "left", "std::_Rb_tree_node_base");
    expect_field(node, 40, "second", "label");
}

static void containers_are_found_in_order(void **state) {
    (void)state;
    static const struct {
        const char *path, *kind;
    } expected[] = {{"items", "vector"},  {"sorted", "map"},  {"hashed", "unordered_map"},
                    {"chain", "list"},    {"queue", "deque"}, {"texts[]", "string"},
                    {"texts[]", "string"}};
    size_t count;
    const zp_container *found = zp_layout_containers(layout_of("store"), &count);
    assert_int_equal(count, ZP_COUNT_OF(expected));
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(found[i].path, expected[i].path);
        assert_string_equal(found[i].kind, expected[i].kind);
        assert_int_equal(found[i].is_vector, i == 0);
    }
    const zp_layout *element =
        zp_layout_field(layout_of("store"), found[0].start_offset_bytes).pointee;
    uint64_t range[2];
    memcpy(range, (char *)dlsym(built.library, "store") + found[0].start_offset_bytes,
           sizeof range);
    assert_int_equal(range[1] - range[0], 5 * zp_layout_size_bytes(element));
}

static void variables_are_named(void **state) {
    (void)state;
    zp_variable inside = variable_at((char *)dlsym(built.library, "shape") + 24);
    assert_string_equal(inside.name, "shape");
    assert_int_equal(inside.offset_bytes, 24);

    void *(*counter)(void) = dlsym(built.library, "counter");
    assert_string_equal(variable_at(counter()).name, "counter::count");

    zp_variable local;
    assert_true(zp_binary_variable(built.binary, 0, true, &local));
    assert_string_equal(local.name, "mine");
    assert_non_null(local.layout);
    expect_field(local.layout, 0, "", "app::Item");
    assert_false(zp_binary_variable(built.binary, 8, true, &local));
}

static void library_names_are_shortened(void **state) {
    (void)state;
    zp_pool pool = {0};
    assert_string_equal(
        zp_type_shown_name(&pool, "std::_Sp_counted_ptr_inplace<Box<int, char>, std::allocator<"
                                  "void>, (__gnu_cxx::_Lock_policy)2>"),
        "Box<int, char>");
    assert_string_equal(zp_type_allocated_by(&pool, "std::__new_allocator<Box<int> >::allocate"),
                        "Box<int>");
    assert_null(zp_type_allocated_by(&pool, "std::allocator<...>"));
    assert_null(zp_type_allocated_by(&pool, "std::allocator<Box<"));
    zp_pool_free(&pool);
}

int main(void) {
    static const char *const compilers[] = {"clang++-19 -O0 -gdwarf-5", "clang++ -O1 -gdwarf-4",
                                            "g++ -O1 -g"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_have_paths_and_pointees), cmocka_unit_test(types_are_found_by_name),
        cmocka_unit_test(containers_are_found_in_order),  cmocka_unit_test(variables_are_named),
        cmocka_unit_test(library_names_are_shortened),
    };
    int failures = 0;
    for (size_t i = 0; i < ZP_COUNT_OF(compilers); i++) {
        compiler = compilers[i];
        failures += cmocka_run_group_tests_name(compiler, tests, build, clean_up);
    }
    return failures;
}
