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

/* X(id, symbol, shape, name in reports). Recordings hold the position, so only append. */
#define ZP_ALLOCATORS(X)                                                                           \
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

#define ZP_ALLOCATOR_ID(id, symbol, shape, name) ZP_ALLOCATOR_##id,
typedef enum { ZP_ALLOCATORS(ZP_ALLOCATOR_ID) ZP_ALLOCATOR_COUNT } zp_allocator;

#endif
