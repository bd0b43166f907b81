/* The entry point of zprof.so, for a compiler that runs on aarch64.
 *
 * LLVM's entry point returns a struct whose size varies with the version, so C cannot declare it.
 * On aarch64 such a function is given the struct's address in x8, which C cannot name either. */
        .text
        .p2align 2
        .globl  llvmGetPassPluginInfo
        .type   llvmGetPassPluginInfo, %function
llvmGetPassPluginInfo:
        .cfi_startproc
        hint    #34                             /* bti c */
        stp     x8, x30, [sp, #-16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x30, -8
        bl      zp_loader_find_entry
        ldp     x8, x30, [sp], #16
        .cfi_def_cfa_offset 0
        .cfi_restore x30
        mov     x16, x0                         /* a landing pad accepts a jump only by x16 or x17 */
        br      x16
        .cfi_endproc
        .size   llvmGetPassPluginInfo, . - llvmGetPassPluginInfo

        .section .note.GNU-stack, "", %progbits
