/* The compiler's verdicts on copies, as a profile holds them, and how to say each to a person. */
#ifndef ZP_ANALYSIS_ADVICE_COPY_PROOFS_H
#define ZP_ANALYSIS_ADVICE_COPY_PROOFS_H

#include <ecoprof.h>

#include "abi/copy_proofs.h"
#include "containers/array.h"

/* A row of the table "copy_proofs", which docs/format.md describes. */
typedef struct {
    ecoprof_id frame;
    zp_proof_kind kind;
    unsigned doubts;
    ecoprof_string name, symbol, callee, unseen;
    uint32_t line, column, number;
    bool holds_for_any_caller;
} zp_copy_proof;

typedef ZP_ARRAY(zp_copy_proof) zp_copy_proofs;

/* Empty for a profile that has none. Free the items. */
zp_copy_proofs zp_copy_proofs_read(const ecoprof *profile);

/* What to change, and what that rests on if it is not proved. For free(). */
char *zp_copy_proof_advice(const ecoprof *profile, const zp_copy_proof *proof, int64_t copies);

#endif
