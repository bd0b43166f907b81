/* Counts the program's requests that the allocator give free pages back. */
#include "features/footprint/footprint.h"
#include "hooks/hook.h"

ZP_HOOK(int, malloc_trim, (size_t pad_bytes)) {
    int has_released = ZP_NEXT(malloc_trim)(pad_bytes);
    zp_footprint_count_trim(has_released);
    return has_released;
}
