/* Splits a name into its class and its member, and looks each up. */
#include "analysis/advice/library_calls.h"

#include "analysis/source/names.h"
#include "containers/strings.h"

static const struct {
    const char *name;
    zp_store store;
} classes[] = {
    {"vector", ZP_STORE_VECTOR},
    {"_Vector_base", ZP_STORE_VECTOR},
    {"__vector_base", ZP_STORE_VECTOR},
    {"__split_buffer", ZP_STORE_VECTOR},
    {"basic_string", ZP_STORE_STRING},
    {"string", ZP_STORE_STRING},
    {"unordered_map", ZP_STORE_TABLE},
    {"unordered_set", ZP_STORE_TABLE},
    {"unordered_multimap", ZP_STORE_TABLE},
    {"unordered_multiset", ZP_STORE_TABLE},
    {"_Hashtable", ZP_STORE_TABLE},
    {"_Hashtable_alloc", ZP_STORE_TABLE},
    {"_Map_base", ZP_STORE_TABLE},
    {"__hash_table", ZP_STORE_TABLE},
};

/* The inner ones are what a stack shows of a call that was inlined without debug information. */
static const struct {
    const char *name, *in_source;
    zp_call_effect effect;
    bool grows;
} members[] = {
    {"push_back", "push_back", ZP_CALL_ADDS_ONE, false},
    {"emplace_back", "emplace_back", ZP_CALL_ADDS_ONE, false},
    {"emplace", "emplace", ZP_CALL_ADDS_ONE, false},
    {"insert", "insert", ZP_CALL_ADDS, false},
    {"try_emplace", "try_emplace", ZP_CALL_ADDS, false},
    {"insert_or_assign", "insert_or_assign", ZP_CALL_ADDS, false},
    {"append", "append", ZP_CALL_ADDS, false},
    {"resize", "resize", ZP_CALL_ADDS, false},
    {"operator+=", "+=", ZP_CALL_ADDS, false},
    {"operator[]", "[", ZP_CALL_ADDS, false},
    {"reserve", "reserve", ZP_CALL_RESERVES, false},
    {"assign", "assign", ZP_CALL_FILLS, false},
    {"_M_realloc_insert", NULL, ZP_CALL_ADDS_ONE, true},
    {"_M_realloc_append", NULL, ZP_CALL_ADDS_ONE, true},
    {"__push_back_slow_path", NULL, ZP_CALL_ADDS_ONE, true},
    {"__emplace_back_slow_path", NULL, ZP_CALL_ADDS_ONE, true},
    {"_M_range_insert", NULL, ZP_CALL_ADDS, true},
    {"_M_fill_insert", NULL, ZP_CALL_ADDS, true},
    {"_M_default_append", NULL, ZP_CALL_ADDS, true},
    {"_M_append", "append", ZP_CALL_ADDS, false},
    {"_M_insert_unique_node", NULL, ZP_CALL_ADDS, false},
    {"_M_mutate", NULL, ZP_CALL_ADDS, true},
    {"_M_rehash", NULL, ZP_CALL_ADDS, true},
    {"_M_rehash_aux", NULL, ZP_CALL_ADDS, true},
    {"__swap_out_circular_buffer", NULL, ZP_CALL_OTHER, true},
    {"__grow_by", NULL, ZP_CALL_OTHER, true},
    {"__grow_by_and_replace", NULL, ZP_CALL_OTHER, true},
    {"__rehash", NULL, ZP_CALL_OTHER, true},
    {"__do_rehash", NULL, ZP_CALL_OTHER, true},
};

/* Cuts the last part off `name`, and returns it without template arguments or ABI tags. */
static char *take_last_part(char *name) {
    char *part = name + (zp_name_last_part(name) - name);
    if (part > name) {
        *part = '\0';
        part += strlen("::");
    }
    char *tag = strstr(part, "[abi:");
    if (tag) *tag = '\0';
    part[strcspn(part, "<")] = '\0';
    return part;
}

static void look_up(zp_library_call *call, const char *class, const char *member) {
    for (size_t i = 0; i < ZP_COUNT_OF(classes); i++)
        if (strcmp(class, classes[i].name) == 0) call->store = classes[i].store;
    call->is_inserter = strcmp(class, "back_insert_iterator") == 0;
    bool rebuilds_elements = zp_starts_with(member, "__construct_backward") ||
                             zp_starts_with(member, "__construct_forward");
    call->constructs =
        strstr(member, "onstruct") && !rebuilds_elements && call->store != ZP_STORE_STRING;
    call->allocates = strstr(member, "allocate") != NULL;
    call->moves = rebuilds_elements || strstr(member, "move") || strstr(member, "relocate") ||
                  strstr(member, "estroy");
    if (!call->store) return;
    if (strcmp(member, class) == 0) call->effect = ZP_CALL_CONSTRUCTS;
    if (*member == '~') call->effect = ZP_CALL_DESTROYS;
    for (size_t i = 0; i < ZP_COUNT_OF(members); i++) {
        if (strcmp(member, members[i].name) != 0) continue;
        call->effect = members[i].effect;
        call->member = members[i].in_source;
        call->grows = members[i].grows;
    }
}

zp_library_call zp_library_call_named(const char *name) {
    zp_library_call call = {0};
    if (!zp_starts_with(name, "std::")) {
        call.moves = strstr(name, "memmove") || strstr(name, "memcpy");
        return call;
    }
    char *rest = zp_name_shorten(name, 0);
    const char *member = take_last_part(rest);
    look_up(&call, take_last_part(rest), member);
    /* A string's characters move by the same function that writes the new ones. */
    call.moves |= zp_starts_with(member, "copy") && strstr(name, "char_traits");
    free(rest);
    return call;
}
