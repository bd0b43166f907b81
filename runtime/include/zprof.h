/* What a program can tell zprof. It needs no macro and no link flag, in C or C++, and without the
 * plugin it leaves no code and no symbol. */
#ifndef ZPROF_H
#define ZPROF_H

/* Leaves one function without call probes; its time and its callees go to its caller.
 *
 *     ZPROF_SKIP static int hash(const char *key) { ... }
 *
 * It borrows XRay's mark, the only one that reaches the plugin and changes no code. */
#ifdef __clang__
#define ZPROF_SKIP __attribute__((xray_never_instrument))
#else
#define ZPROF_SKIP
#endif

#endif
