/* Memory and growable arrays for everything that runs outside the profiled process. No call here
 * returns NULL: if memory runs out, the process exits with a message. Release with free(). */
#ifndef ZP_CONTAINERS_ARRAY_H
#define ZP_CONTAINERS_ARRAY_H

#include <stdarg.h>
#include <stddef.h>

#define ZP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void *zp_allocate(size_t count, size_t item_bytes); /* zeroed */
void *zp_reallocate(void *items, size_t count, size_t item_bytes);
char *zp_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *zp_format_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* An array is empty when all zero. */
#define ZP_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns `items`, moved if need be to hold `wanted` of them. */
void *zp_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);

/* These take a pointer to the array and evaluate it several times. A pushed value must not itself
 * change the array. */
#define ZP_RESERVE(array, wanted)                                                                  \
    ((void)((wanted) > (array)->capacity &&                                                        \
            ((array)->items = zp_array_grow((void *)(array)->items, &(array)->capacity, (wanted),  \
                                            sizeof(__typeof__(*(array)->items))))))
#define ZP_PUSH(array, ...)                                                                        \
    (ZP_RESERVE(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__),        \
     (void)(array)->count++)

#endif
