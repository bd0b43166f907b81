/* Responses written with dprintf and its relatives are seen, whatever their length.
 * routes: plugin cc preload
 * expect: [(route["route"], route["statuses"]) for route in report()["routes"]]
 *     == [("GET /a", {"200": 2, "404": 1})]
 */
#include "loopback.h"
#include <stdarg.h>

int __dprintf_chk(int fd, int level, const char *format, ...);

#define RESPONSE "HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%*s"

static int print_list(int fd, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vdprintf(fd, format, values);
    va_end(values);
    return length;
}

int main(void) {
    ends pair = connect_to_self();
    ASK(pair, GET("/a"));
    REQUIRE(dprintf(pair.server, RESPONSE, 200, 2, 2, "ok") == 39);
    ASK(pair, GET("/a"));
    REQUIRE(print_list(pair.server, RESPONSE, 200, 9000, 9000, "long") > 9000);
    ASK(pair, GET("/a"));
    REQUIRE(__dprintf_chk(pair.server, 1, RESPONSE, 404, 0, 0, "") == 37);
}
