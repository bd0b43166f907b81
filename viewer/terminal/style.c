/* Only the eight basic colours are used, so the terminal's own theme decides how they look. */
#include "terminal/style.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NARROWEST_TERMINAL 60

zp_style zp_style_of(FILE *out) {
    zp_style style = {.cuts_text = true, .width = ZP_STANDARD_WIDTH};
    int descriptor = fileno(out);
    if (descriptor < 0 || !isatty(descriptor)) return style;

    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    style.is_terminal = true;
    style.has_colour = !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        style.width = size.ws_col > NARROWEST_TERMINAL ? size.ws_col : NARROWEST_TERMINAL;
    return style;
}

void zp_style_write(const zp_style *style, zp_ink ink, const char *text, FILE *out) {
    static const char *const codes[] = {
        [ZP_INK_CHIP] = "1;7;32", [ZP_INK_HEADING] = "1",  [ZP_INK_FAINT] = "2",
        [ZP_INK_PLACE] = "36",    [ZP_INK_WARNING] = "33",
    };
    if (style->has_colour && codes[ink])
        fprintf(out, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, out);
}
