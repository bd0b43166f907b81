/* Every entry point of an allocator that zprof knows, defined once. The agent hooks these symbols,
 * the pass probes calls to them, and the writer names the allocator's frame from them. */
#ifndef ZP_ABI_ALLOCATORS_H
#define ZP_ABI_ALLOCATORS_H

/* Where an entry point has its size and its block, among at most four integer arguments. */
typedef enum {
    ZP_SHAPE_SIZE,           /* block = f(size, ...) */
    ZP_SHAPE_COUNT_SIZE,     /* block = f(count, size) */
    ZP_SHAPE_ALIGN_SIZE,     /* block = f(alignment, size) */
    ZP_SHAPE_OUT_ALIGN_SIZE, /* error = f(&block, alignment, size) */
    ZP_SHAPE_RESIZE,         /* block = f(old, size, ...) */
    ZP_SHAPE_RESIZE_COUNT,   /* block = f(old, count, size) */
    ZP_SHAPE_RELEASE,        /* f(block, ...) */
} zp_allocator_shape;

/* X(id, symbol, shape, name in reports). Recordings hold the position, so only append, and only to
 * the second list. */
#define ZP_STANDARD_ALLOCATORS(X)                                                                  \
    X(MALLOC, malloc, SIZE, "malloc")                                                              \
    X(CALLOC, calloc, COUNT_SIZE, "calloc")                                                        \
    X(REALLOC, realloc, RESIZE, "realloc")                                                         \
    X(REALLOCARRAY, reallocarray, RESIZE_COUNT, "reallocarray")                                    \
    X(ALIGNED_ALLOC, aligned_alloc, ALIGN_SIZE, "aligned_alloc")                                   \
    X(MEMALIGN, memalign, ALIGN_SIZE, "memalign")                                                  \
    X(POSIX_MEMALIGN, posix_memalign, OUT_ALIGN_SIZE, "posix_memalign")                            \
    X(VALLOC, valloc, SIZE, "valloc")                                                              \
    X(PVALLOC, pvalloc, SIZE, "pvalloc")                                                           \
    X(FREE, free, RELEASE, "free")                                                                 \
    X(FREE_SIZED, free_sized, RELEASE, "free_sized")                                               \
    X(FREE_ALIGNED_SIZED, free_aligned_sized, RELEASE, "free_aligned_sized")                       \
    X(MALLOCX, mallocx, SIZE, "mallocx")                                                           \
    X(RALLOCX, rallocx, RESIZE, "rallocx")                                                         \
    X(DALLOCX, dallocx, RELEASE, "dallocx")                                                        \
    X(SDALLOCX, sdallocx, RELEASE, "sdallocx")                                                     \
    X(NEW, _Znwm, SIZE, "operator new")                                                            \
    X(NEW_ARRAY, _Znam, SIZE, "operator new[]")                                                    \
    X(NEW_NOTHROW, _ZnwmRKSt9nothrow_t, SIZE, "operator new")                                      \
    X(NEW_ARRAY_NOTHROW, _ZnamRKSt9nothrow_t, SIZE, "operator new[]")                              \
    X(NEW_ALIGNED, _ZnwmSt11align_val_t, SIZE, "operator new")                                     \
    X(NEW_ARRAY_ALIGNED, _ZnamSt11align_val_t, SIZE, "operator new[]")                             \
    X(NEW_ALIGNED_NOTHROW, _ZnwmSt11align_val_tRKSt9nothrow_t, SIZE, "operator new")               \
    X(NEW_ARRAY_ALIGNED_NOTHROW, _ZnamSt11align_val_tRKSt9nothrow_t, SIZE, "operator new[]")       \
    X(DELETE, _ZdlPv, RELEASE, "operator delete")                                                  \
    X(DELETE_ARRAY, _ZdaPv, RELEASE, "operator delete[]")                                          \
    X(DELETE_SIZED, _ZdlPvm, RELEASE, "operator delete")                                           \
    X(DELETE_ARRAY_SIZED, _ZdaPvm, RELEASE, "operator delete[]")                                   \
    X(DELETE_NOTHROW, _ZdlPvRKSt9nothrow_t, RELEASE, "operator delete")                            \
    X(DELETE_ARRAY_NOTHROW, _ZdaPvRKSt9nothrow_t, RELEASE, "operator delete[]")                    \
    X(DELETE_ALIGNED, _ZdlPvSt11align_val_t, RELEASE, "operator delete")                           \
    X(DELETE_ARRAY_ALIGNED, _ZdaPvSt11align_val_t, RELEASE, "operator delete[]")                   \
    X(DELETE_SIZED_ALIGNED, _ZdlPvmSt11align_val_t, RELEASE, "operator delete")                    \
    X(DELETE_ARRAY_SIZED_ALIGNED, _ZdaPvmSt11align_val_t, RELEASE, "operator delete[]")            \
    X(DELETE_ALIGNED_NOTHROW, _ZdlPvSt11align_val_tRKSt9nothrow_t, RELEASE, "operator delete")     \
    X(DELETE_ARRAY_ALIGNED_NOTHROW, _ZdaPvSt11align_val_tRKSt9nothrow_t, RELEASE,                  \
      "operator delete[]")

/* jemalloc, mimalloc and tcmalloc under their own prefixes, as programs bundle them beside libc's
 * allocator. The agent does not export these: a program may test for one to see what is linked. */
#define ZP_PREFIXED(X, symbol, shape) X(symbol, symbol, shape, #symbol)
#define ZP_PREFIXED_ALLOCATORS(X)                                                                  \
    ZP_PREFIXED(X, je_malloc, SIZE)                                                                \
    ZP_PREFIXED(X, je_calloc, COUNT_SIZE)                                                          \
    ZP_PREFIXED(X, je_realloc, RESIZE)                                                             \
    ZP_PREFIXED(X, je_aligned_alloc, ALIGN_SIZE)                                                   \
    ZP_PREFIXED(X, je_memalign, ALIGN_SIZE)                                                        \
    ZP_PREFIXED(X, je_posix_memalign, OUT_ALIGN_SIZE)                                              \
    ZP_PREFIXED(X, je_valloc, SIZE)                                                                \
    ZP_PREFIXED(X, je_free, RELEASE)                                                               \
    ZP_PREFIXED(X, je_free_sized, RELEASE)                                                         \
    ZP_PREFIXED(X, je_free_aligned_sized, RELEASE)                                                 \
    ZP_PREFIXED(X, je_mallocx, SIZE)                                                               \
    ZP_PREFIXED(X, je_rallocx, RESIZE)                                                             \
    ZP_PREFIXED(X, je_dallocx, RELEASE)                                                            \
    ZP_PREFIXED(X, je_sdallocx, RELEASE)                                                           \
    ZP_PREFIXED(X, je_malloc_with_usize, SIZE)                                                     \
    ZP_PREFIXED(X, je_calloc_with_usize, COUNT_SIZE)                                               \
    ZP_PREFIXED(X, je_realloc_with_usize, RESIZE)                                                  \
    ZP_PREFIXED(X, je_free_with_usize, RELEASE)                                                    \
    ZP_PREFIXED(X, mi_malloc, SIZE)                                                                \
    ZP_PREFIXED(X, mi_zalloc, SIZE)                                                                \
    ZP_PREFIXED(X, mi_malloc_small, SIZE)                                                          \
    ZP_PREFIXED(X, mi_zalloc_small, SIZE)                                                          \
    ZP_PREFIXED(X, mi_calloc, COUNT_SIZE)                                                          \
    ZP_PREFIXED(X, mi_mallocn, COUNT_SIZE)                                                         \
    ZP_PREFIXED(X, mi_realloc, RESIZE)                                                             \
    ZP_PREFIXED(X, mi_rezalloc, RESIZE)                                                            \
    ZP_PREFIXED(X, mi_reallocn, RESIZE_COUNT)                                                      \
    ZP_PREFIXED(X, mi_recalloc, RESIZE_COUNT)                                                      \
    ZP_PREFIXED(X, mi_reallocarray, RESIZE_COUNT)                                                  \
    ZP_PREFIXED(X, mi_malloc_aligned, SIZE)                                                        \
    ZP_PREFIXED(X, mi_zalloc_aligned, SIZE)                                                        \
    ZP_PREFIXED(X, mi_calloc_aligned, COUNT_SIZE)                                                  \
    ZP_PREFIXED(X, mi_realloc_aligned, RESIZE)                                                     \
    ZP_PREFIXED(X, mi_aligned_alloc, ALIGN_SIZE)                                                   \
    ZP_PREFIXED(X, mi_memalign, ALIGN_SIZE)                                                        \
    ZP_PREFIXED(X, mi_posix_memalign, OUT_ALIGN_SIZE)                                              \
    ZP_PREFIXED(X, mi_new, SIZE)                                                                   \
    ZP_PREFIXED(X, mi_new_n, COUNT_SIZE)                                                           \
    ZP_PREFIXED(X, mi_new_nothrow, SIZE)                                                           \
    ZP_PREFIXED(X, mi_new_aligned, SIZE)                                                           \
    ZP_PREFIXED(X, mi_new_aligned_nothrow, SIZE)                                                   \
    ZP_PREFIXED(X, mi_free, RELEASE)                                                               \
    ZP_PREFIXED(X, mi_cfree, RELEASE)                                                              \
    ZP_PREFIXED(X, mi_free_size, RELEASE)                                                          \
    ZP_PREFIXED(X, mi_free_aligned, RELEASE)                                                       \
    ZP_PREFIXED(X, mi_free_size_aligned, RELEASE)                                                  \
    ZP_PREFIXED(X, tc_malloc, SIZE)                                                                \
    ZP_PREFIXED(X, tc_calloc, COUNT_SIZE)                                                          \
    ZP_PREFIXED(X, tc_realloc, RESIZE)                                                             \
    ZP_PREFIXED(X, tc_memalign, ALIGN_SIZE)                                                        \
    ZP_PREFIXED(X, tc_posix_memalign, OUT_ALIGN_SIZE)                                              \
    ZP_PREFIXED(X, tc_valloc, SIZE)                                                                \
    ZP_PREFIXED(X, tc_pvalloc, SIZE)                                                               \
    ZP_PREFIXED(X, tc_new, SIZE)                                                                   \
    ZP_PREFIXED(X, tc_newarray, SIZE)                                                              \
    ZP_PREFIXED(X, tc_new_nothrow, SIZE)                                                           \
    ZP_PREFIXED(X, tc_newarray_nothrow, SIZE)                                                      \
    ZP_PREFIXED(X, tc_free, RELEASE)                                                               \
    ZP_PREFIXED(X, tc_cfree, RELEASE)                                                              \
    ZP_PREFIXED(X, tc_free_sized, RELEASE)                                                         \
    ZP_PREFIXED(X, tc_delete, RELEASE)                                                             \
    ZP_PREFIXED(X, tc_deletearray, RELEASE)                                                        \
    ZP_PREFIXED(X, tc_delete_sized, RELEASE)                                                       \
    ZP_PREFIXED(X, tc_deletearray_sized, RELEASE)

#define ZP_ALLOCATORS(X) ZP_STANDARD_ALLOCATORS(X) ZP_PREFIXED_ALLOCATORS(X)

#define ZP_ALLOCATOR_ID(id, symbol, shape, name) ZP_ALLOCATOR_##id,
typedef enum { ZP_ALLOCATORS(ZP_ALLOCATOR_ID) ZP_ALLOCATOR_COUNT } zp_allocator;
#define ZP_STANDARD_ALLOCATOR_COUNT ZP_ALLOCATOR_je_malloc

#endif
