#include "features/heap/block_table.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define FIRST_CAPACITY 1024

static void lock(zp_block_table *table) {
    while (atomic_exchange(&table->is_locked, true)) zp_syscall(SYS_sched_yield);
}

static size_t home_of(const zp_block_table *table, uintptr_t address) {
    return (zp_mix(0, address) >> 24) & (table->capacity - 1);
}

static zp_block_entry *entry_for(const zp_block_table *table, uintptr_t address) {
    size_t at = home_of(table, address);
    while (table->entries[at].address && table->entries[at].address != address)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

static bool grow(zp_block_table *table) {
    zp_block_entry *old = table->entries;
    size_t old_capacity = table->capacity;
    size_t capacity = old ? old_capacity * 2 : FIRST_CAPACITY;
    zp_block_entry *entries = zp_memory_map(capacity * sizeof *entries, ZP_WIPED_ON_FORK);
    if (!entries) return false;
    table->entries = entries;
    table->capacity = capacity;
    if (!old) return true;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].address) *entry_for(table, old[i].address) = old[i];
    zp_syscall(SYS_madvise, old, old_capacity * sizeof *old, MADV_DONTNEED);
    return true;
}

bool zp_block_table_put(zp_block_table *table, uintptr_t address, zp_block block,
                        zp_block *replaced) {
    lock(table);
    bool has_room = table->count < table->capacity / 2 || grow(table);
    if (has_room) {
        zp_block_entry *entry = entry_for(table, address);
        *replaced = entry->block;
        if (!entry->address) table->count++;
        *entry = (zp_block_entry){address, block};
    }
    table->is_locked = false;
    return has_room;
}

zp_block zp_block_table_get(zp_block_table *table, uintptr_t address) {
    if (!table->count) return (zp_block){0};
    lock(table);
    zp_block block = entry_for(table, address)->block;
    table->is_locked = false;
    return block;
}

/* Moves later entries back into the hole, so that no search stops short at it. */
static void remove_at(zp_block_table *table, size_t hole) {
    size_t mask = table->capacity - 1;
    for (size_t at = (hole + 1) & mask; table->entries[at].address; at = (at + 1) & mask) {
        if (((at - home_of(table, table->entries[at].address)) & mask) < ((at - hole) & mask))
            continue;
        table->entries[hole] = table->entries[at];
        hole = at;
    }
    table->entries[hole] = (zp_block_entry){0};
    table->count--;
}

zp_block zp_block_table_take(zp_block_table *table, uintptr_t address) {
    if (!table->count) return (zp_block){0};
    lock(table);
    zp_block_entry *entry = entry_for(table, address);
    zp_block block = entry->block;
    if (entry->address) remove_at(table, (size_t)(entry - table->entries));
    table->is_locked = false;
    return block;
}
