/* What contended locks leave in the recording: cells of kind ZP_CELL_HOLD, with timed counters.
 *
 * A cell's path is where a lock was released, and its time is what other threads had waited for
 * that holder. Its detail is the lock: a path of one frame with the lock's address if that lies in
 * a binary's data, and otherwise 0. */
#ifndef ZP_ABI_LOCKS_H
#define ZP_ABI_LOCKS_H

/* In the detail: the cell has no holder, and counts all that its own thread waited for the lock.
 * What those add up to beyond the holders' cells is time whose holder was not seen. */
#define ZP_HOLD_AWAITED (1u << 23)

#endif
