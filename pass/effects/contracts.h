/* Summaries that come from a function's name and signature, and not from its body. */
#ifndef ZP_PASS_EFFECTS_CONTRACTS_H
#define ZP_PASS_EFFECTS_CONTRACTS_H

#include "summary.h"

/* Fills a zeroed `summary` if `function` is a known part of the language or its library. */
bool zp_contract_of_library(LLVMValueRef function, zp_summary *summary);

/* What the signature of an unseen function promises: that it writes only through its arguments
 * that are not const, and keeps none of them. ZP_AT_UNSEEN stands for all that breaks that. */
zp_summary zp_contract_of_signature(LLVMValueRef function);

/* For a call through a pointer, and for assembly. */
zp_summary zp_contract_of_anything(void);

#endif
