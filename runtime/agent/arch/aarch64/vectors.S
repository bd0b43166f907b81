/* Keeps the program's vector registers across a call of C.
 *
 * With SVE or SME that takes more than the q registers. Writing one of those clears the rest of its
 * z register, and a system call clears the predicates too. */
#include "functions.inc"
#include "saving.inc"

        .arch   armv8.2-a+sve

/* Of zp_scalable_features. */
#define HAS_SVE_BIT 0
#define HAS_SME_BIT 1

/* By their numbers, for assemblers that do not know SME. */
#define SVCR S3_3_C4_C2_2
#define STREAMING_BIT 0
#define START_STREAMING .inst 0xd503437f
#define STOP_STREAMING .inst 0xd503427f

/* A place for each z register, and three more that hold 16 predicates and the first-fault one. */
#define PREDICATE_VECTORS 3
#define FIRST_FAULT_PLACE 16

.macro  EACH_FIXED operation
        EIGHT_VECTORS \operation, 0, 0, 1, 2, 3, 4, 5, 6, 7
        EIGHT_VECTORS \operation, 128, 8, 9, 10, 11, 12, 13, 14, 15
        EIGHT_VECTORS \operation, 256, 16, 17, 18, 19, 20, 21, 22, 23
        EIGHT_VECTORS \operation, 384, 24, 25, 26, 27, 28, 29, 30, 31
.endm

.macro  EACH_SCALABLE operation
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \operation p\n, [sp, #\n, mul vl]
        .endr
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, \
                22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        \operation z\n, [sp, #PREDICATE_VECTORS + \n, mul vl]
        .endr
.endm

.macro  PUSH_SCALABLE
        addvl   sp, sp, #-32
        addvl   sp, sp, #-PREDICATE_VECTORS
        EACH_SCALABLE str
.endm

/* Calls x16 with x0 to x3. */
        BEGIN   zp_call_keeping_vectors
        LOAD_FEATURES
        tbz     w9, #HAS_SME_BIT, 1f
        mrs     x10, SVCR
        tbnz    x10, #STREAMING_BIT, 3f
1:      tbnz    w9, #HAS_SVE_BIT, 2f
        OPEN_FRAME
        sub     sp, sp, #32 * 16
        EACH_FIXED stp
        blr     x16
        EACH_FIXED ldp
        CLOSE_FRAME

2:      OPEN_FRAME
        PUSH_SCALABLE
        rdffr   p0.b
        str     p0, [sp, #FIRST_FAULT_PLACE, mul vl]
        blr     x16
        ldr     p0, [sp, #FIRST_FAULT_PLACE, mul vl]
        wrffr   p0.b
        EACH_SCALABLE ldr
        CLOSE_FRAME

        /* Compiled C cannot run in streaming mode. Each change of mode resets the flags. */
3:      OPEN_FRAME
        mrs     x9, fpsr
        str     x9, [sp, #-16]!
        PUSH_SCALABLE
        STOP_STREAMING
        blr     x16
        START_STREAMING
        EACH_SCALABLE ldr
        ldur    x9, [x29, #-16]
        msr     fpsr, x9
        CLOSE_FRAME
        END     zp_call_keeping_vectors
