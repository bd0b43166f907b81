/* What a command says on stderr, and the status that it ends with. Each message is one line that
 * begins "zprof: ". Control characters in it become '?', so it may quote any path or name. */
#ifndef ZP_CLI_MESSAGES_H
#define ZP_CLI_MESSAGES_H

enum { ZP_EXIT_DONE, ZP_EXIT_FAILED, ZP_EXIT_USAGE };

__attribute__((format(printf, 1, 2))) void zp_say(const char *format, ...);

/* These print, and give the status to return. Name the cause and then the next step. */
#define zp_say_failed(...) (zp_say(__VA_ARGS__), ZP_EXIT_FAILED)
#define zp_say_misused(...) (zp_say(__VA_ARGS__), ZP_EXIT_USAGE)

/* Changes each control character in `text` to '?', as zp_say does. */
void zp_message_disarm(char *text);

#endif
