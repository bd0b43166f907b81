/* Text in the recording. Signal-safe. */
#ifndef ZP_AGENT_NAMES_H
#define ZP_AGENT_NAMES_H

#include "core/process/thread.h"
#include "core/record/recording.h"

bool zp_name_table_start(void);

/* Returns the id of a text, below ZP_NAME_LIMIT, or 0 if the table is full. Two threads that race
 * may give one text two ids. */
uint32_t zp_name_intern(const char *chars, size_t length);

/* Returns the id of a text that has one, or 0. */
uint32_t zp_name_find(const char *chars, size_t length);

/* Adds a warning to the profile. */
void zp_record_note(const char *warning);

/* Copies the kernel's name for the thread into the recording. */
void zp_thread_note_name(const zp_thread *thread);

#endif
