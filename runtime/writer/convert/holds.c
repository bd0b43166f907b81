/* Waits for locks, by the code that held them. Each stack ends in a frame that names the lock.
 *
 * Waiters measure exactly how long they were blocked on each lock, and that is what a lock's rows
 * add up to. The part that no holder was charged with, as in a deadlock, has a row of its own. */
#include "abi/locks.h"
#include "containers/strings.h"
#include "writer/convert/history.h"
#include "writer/types/types.h"

enum { STACK, THREAD, ROUTE, LOCK, HOLDS, CAUSED_WAIT_NS, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [LOCK] = {.name = "lock", .kind = ECOPROF_STRING},
    [HOLDS] = {.name = "holds", .kind = ECOPROF_AMOUNT},
    [CAUSED_WAIT_NS] = {.name = "caused_wait_ns", .kind = ECOPROF_AMOUNT},
};

/* One variable, or all the locks that are none. */
typedef struct {
    ecoprof_string name;
    ecoprof_id frame;
    int64_t awaited_ns, charged_ns;
} lock_account;

typedef struct {
    zp_conversion *conversion;
    ecoprof_table *table;
    ZP_ARRAY(lock_account) items;
    zp_map numbers; /* a lock's path + 1 -> 1 + an index of items */
} lock_accounts;

/* Such as "cache.shards[].lock", without the members of libc's own type. */
static ecoprof_string name_of_lock(zp_conversion *self, zp_path_id path) {
    if (path < ZP_PATH_FIRST_FRAME || path >= self->recording->path_count) return 0;
    const zp_path *place = &self->recording->paths[path];
    zp_variable variable;
    if (!zp_variable_at(self, place->module, place->address, false, &variable)) return 0;
    const char *field =
        variable.layout ? zp_layout_field(variable.layout, variable.offset_bytes).path : "";
    char *members = zp_format("%s%s", *field && *field != '[' ? "." : "", field);
    char *private = strstr(members, ".__");
    if (private) *private = '\0';
    char *text = zp_format("%s%s", variable.name, members);
    ecoprof_string name = ecoprof_add_string(self->profile, text);
    free(text);
    free(members);
    return name;
}

static lock_account *account_of(lock_accounts *accounts, uint32_t detail) {
    zp_conversion *self = accounts->conversion;
    zp_path_id path = detail & ~ZP_HOLD_AWAITED;
    uint32_t *number = zp_map_at(&accounts->numbers, (uint64_t)path + 1);
    if (!*number) {
        ecoprof_string name = name_of_lock(self, path);
        char *label = zp_format("[lock%s%s]", name ? " " : "", ecoprof_text(self->profile, name));
        ZP_PUSH(&accounts->items, ((lock_account){name, .frame = zp_frame_named(self, label, 0)}));
        free(label);
        *number = accounts->items.count;
    }
    return &accounts->items.items[*number - 1];
}

static void add_holder(lock_accounts *accounts, const zp_cell *cell) {
    zp_conversion *self = accounts->conversion;
    const lock_account *lock = account_of(accounts, cell->detail);
    int64_t caused_ns = (int64_t)cell->timed.elapsed_ns;
    if (lock->charged_ns > lock->awaited_ns)
        caused_ns = (int64_t)((__int128)caused_ns * lock->awaited_ns / lock->charged_ns);
    if (!caused_ns) return;
    int64_t values[COLUMN_COUNT] = {
        [STACK] = ecoprof_add_stack(self->profile, zp_stack_of_path(self, cell->path), lock->frame),
        [THREAD] = zp_thread_of(cell),
        [ROUTE] = zp_string_of_name(self, cell->route),
        [LOCK] = lock->name,
        [HOLDS] = (int64_t)cell->timed.count,
        [CAUSED_WAIT_NS] = caused_ns,
    };
    size_t row = ecoprof_sum_row(accounts->table, values);
    zp_history_follow(self, accounts->table, row, HOLDS, values[HOLDS],
                      zp_counter_in_cell(self, cell, &cell->timed.count));
    zp_history_follow(self, accounts->table, row, CAUSED_WAIT_NS, caused_ns,
                      zp_counter_in_cell(self, cell, &cell->timed.elapsed_ns));
}

static void add_unseen_holder(lock_accounts *accounts, const lock_account *lock) {
    const int64_t rounding_ns = 1000;
    zp_conversion *self = accounts->conversion;
    if (lock->awaited_ns - lock->charged_ns < rounding_ns) return;
    ecoprof_id holder = ecoprof_add_stack(
        self->profile, 0, zp_frame_named(self, "[holder not seen]", ECOPROF_FUNCTION_SYNTHETIC));
    int64_t values[COLUMN_COUNT] = {
        [STACK] = ecoprof_add_stack(self->profile, holder, lock->frame),
        [LOCK] = lock->name,
        [CAUSED_WAIT_NS] = lock->awaited_ns - lock->charged_ns,
    };
    ecoprof_sum_row(accounts->table, values);
}

void zp_convert_holds(zp_conversion *self, const zp_open_wait *open_waits, size_t open_count) {
    const zp_recording *recording = self->recording;
    if (!(recording->header.flags & ZP_RECORDING_HOLDS)) return;
    lock_accounts accounts = {
        self, .table = ecoprof_add_table(self->profile, "holds", columns, COLUMN_COUNT)};
    const zp_cell *end = recording->cells + recording->cell_count;
    for (const zp_cell *cell = recording->cells; cell < end; cell++) {
        if (cell->kind != ZP_CELL_HOLD || !cell->timed.elapsed_ns) continue;
        lock_account *lock = account_of(&accounts, cell->detail);
        *(cell->detail & ZP_HOLD_AWAITED ? &lock->awaited_ns : &lock->charged_ns) +=
            (int64_t)cell->timed.elapsed_ns;
    }
    for (size_t i = 0; i < open_count; i++)
        if (open_waits[i].lock)
            account_of(&accounts, open_waits[i].lock)->awaited_ns += open_waits[i].wait_ns;
    for (const zp_cell *cell = recording->cells; cell < end; cell++)
        if (cell->kind == ZP_CELL_HOLD && cell->timed.elapsed_ns &&
            !(cell->detail & ZP_HOLD_AWAITED))
            add_holder(&accounts, cell);
    for (size_t i = 0; i < accounts.items.count; i++)
        add_unseen_holder(&accounts, &accounts.items.items[i]);
    zp_map_free(&accounts.numbers);
    free(accounts.items.items);
}
