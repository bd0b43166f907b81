/* No byte of a profile is ever written as HTML: parts are compressed and in base64. The modules are
 * data: addresses in an import map, which lets them import each other from within one file. */
#include "web/html.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "assets/assets.h"

/* The page may load nothing from elsewhere, and no script of its own may turn text into markup. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'nonce-zprof'; style-src 'nonce-zprof'; img-src data:; "       \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

#define ICON                                                                                       \
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"          \
    "%3Cpath fill='%23e8590c' d='M0 1h16v4H0zM0 6h11v4H0zM0 11h6v4H0z'/%3E%3C/svg%3E"

static void write_base64(const unsigned char *bytes, size_t size, FILE *out) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t left = size - at;
        uint32_t group =
            bytes[at] << 16 | (left > 1 ? bytes[at + 1] << 8 : 0) | (left > 2 ? bytes[at + 2] : 0);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static bool is_style(const zp_asset *asset) {
    return strcmp(strrchr(asset->path, '.'), ".css") == 0;
}

void zp_html_write_shell(FILE *out) {
    fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<title>zprof</title>\n<link rel=\"icon\" href=\"" ICON "\">\n<style nonce=\"zprof\">\n",
          out);
    for (const zp_asset *asset = zp_assets; asset->path; asset++)
        if (is_style(asset)) fwrite(asset->bytes, 1, asset->size, out);
    fputs("</style>\n<script nonce=\"zprof\" type=\"importmap\">{\"imports\": {", out);
    const char *separator = "";
    for (const zp_asset *asset = zp_assets; asset->path; asset++) {
        if (is_style(asset)) continue;
        fprintf(out, "%s\n\"zprof/%s\": \"data:text/javascript;base64,", separator, asset->path);
        write_base64(asset->bytes, asset->size, out);
        fputc('"', out);
        separator = ",";
    }
    fputs("}}</script>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n"
          "<script nonce=\"zprof\" type=\"module\" async>import \"zprof/app.js\";</script>\n",
          out);
}

static void write_part(void *context, const char *name, const zp_buffer *bytes) {
    FILE *out = context;
    uLongf size = compressBound(bytes->count);
    unsigned char *compressed = zp_allocate(size, 1);
    if (compress2(compressed, &size, bytes->items, bytes->count, Z_BEST_SPEED) == Z_OK) {
        fprintf(out, "<script type=\"application/octet-stream\" id=\"part-%s\">", name);
        write_base64(compressed, size, out);
        fputs("</script>\n", out);
    }
    free(compressed);
}

void zp_html_write(zp_site_content content, FILE *out) {
    zp_html_write_shell(out);
    zp_site *site = zp_site_create(content);
    zp_site_each_part(site, write_part, out);
    zp_site_free(site);
}
