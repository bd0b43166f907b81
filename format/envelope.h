/* The fields around a profile's content, which have fixed bytes so that a file can be recognized,
 * measured and checked before any of it is parsed.
 *
 *   0a 07 "ecoprof" | 10 version | 19 size (8 bytes) | content ... | 7d checksum (4 bytes) */
#ifndef ZP_FORMAT_ENVELOPE_H
#define ZP_FORMAT_ENVELOPE_H

#include <ecoprof.h>

#define ZP_ENVELOPE_HEAD_BYTES 20
#define ZP_ENVELOPE_TAIL_BYTES 5

/* The table that holds ecoprof.facts. */
#define ZP_FACTS_TABLE "facts"

/* Fills the head and the tail of a file of `size` bytes whose content is in place. */
void zp_envelope_seal(uint8_t *bytes, size_t size);

/* Checks the first bytes of a file, and gives the size that they promise. `size` may be less than
 * a head only if the file ends there. */
bool zp_envelope_check_head(const uint8_t *bytes, size_t size, const char *name,
                            size_t *promised_size, ecoprof_error *error);
/* Checks a whole file. */
bool zp_envelope_check(const uint8_t *bytes, size_t size, const char *name, ecoprof_error *error);

/* Like ecoprof_fail, with a status. */
bool zp_refuse(ecoprof_error *error, ecoprof_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool zp_refuse_cut(ecoprof_error *error, const char *name);
bool zp_refuse_damaged(ecoprof_error *error, const char *name, const char *fault);

#endif
