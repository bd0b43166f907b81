/* LLVM's demangler has no limits of its own, so each is put around it:
 *
 *   output  it prints into our buffer, and its call to grow that jumps out instead
 *   time    an empty parameter pack erases what it has printed, so a timer watches those
 *   stack   it recurses as deep as the symbol nests, so a long one gets a thread with a large stack
 */
#include "demangle/demangle.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    USUAL_TEXT_BYTES = 2048,
    USUAL_SYMBOL_BYTES = 2048,
    MAX_SYMBOL_BYTES = 2 * ZP_DEMANGLED_MAX_BYTES,
    STACK_BYTES_PER_SYMBOL_BYTE = 1024,
    MAX_PRINTING_NS = 50 * 1000 * 1000,
};

/* llvm::ItaniumPartialDemangler, which has been the same from LLVM 7 to 22. */
typedef struct {
    void *root, *context;
} parser;
#define METHOD(symbol) __asm__("_ZN4llvm23ItaniumPartialDemangler" symbol)
#define CONST_METHOD(symbol) __asm__("_ZNK4llvm23ItaniumPartialDemangler" symbol)
typedef char *printer(const parser *self, char *buffer, size_t *size_bytes);
void parser_open(parser *self) METHOD("C1Ev");
void parser_close(parser *self) METHOD("D1Ev");
bool parser_fails_on(parser *self, const char *symbol) METHOD("15partialDemangleEPKc");
bool parser_found_special_member(const parser *self) CONST_METHOD("12isCtorOrDtorEv");
printer print_whole CONST_METHOD("14finishDemangleEPcPm");
printer print_name CONST_METHOD("15getFunctionNameEPcPm");
printer print_scope CONST_METHOD("26getFunctionDeclContextNameEPcPm");
printer print_base_name CONST_METHOD("19getFunctionBaseNameEPcPm");
printer print_parameters CONST_METHOD("21getFunctionParametersEPcPm");
printer print_return_type CONST_METHOD("21getFunctionReturnTypeEPcPm");

static printer *const printers[] = {
    [ZP_DEMANGLE_WHOLE] = print_whole,           [ZP_DEMANGLE_NAME] = print_name,
    [ZP_DEMANGLE_SCOPE] = print_scope,           [ZP_DEMANGLE_BASE_NAME] = print_base_name,
    [ZP_DEMANGLE_PARAMETERS] = print_parameters, [ZP_DEMANGLE_RETURN_TYPE] = print_return_type,
};

typedef struct {
    const char *symbol;
    zp_demangle_part part;
    zp_demangled result;
    sigjmp_buf way_out;
} request;

static _Thread_local request *volatile printing;

/* CMakeLists.txt makes the demangler call these five. */

void *zp_demangler_grow(void *block, size_t size_bytes) {
    request *current = printing;
    if (current && block == current->result.text) siglongjmp(current->way_out, 1);
    printing = NULL; /* the timer must not jump out of the allocator */
    void *grown = realloc(block, size_bytes);
    printing = current;
    return grown;
}

_Noreturn void zp_demangler_terminate(void) {
    fputs("zprof: out of memory\n", stderr);
    abort();
}

void *zp_demangler_new(size_t size_bytes) {
    void *block = calloc(1, size_bytes);
    if (!block) zp_demangler_terminate();
    return block;
}

void zp_demangler_delete(void *block) {
    free(block);
}

void zp_demangler_delete_sized(void *block, size_t size_bytes) {
    (void)size_bytes;
    free(block);
}

static void on_timer(int signal_number) {
    (void)signal_number;
    if (printing) siglongjmp(printing->way_out, 1);
}

static bool start_timer(timer_t *timer) {
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_NODEFER}, NULL);
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, timer) != 0) return false;
    const struct timespec limit = {.tv_nsec = MAX_PRINTING_NS};
    timer_settime(*timer, 0, &(struct itimerspec){limit, limit}, NULL);
    return true;
}

static void print_within(request *self, const parser *parsed, size_t room_bytes) {
    self->result.text = zp_demangler_new(room_bytes + 1);
    if (sigsetjmp(self->way_out, 0)) {
        printing = NULL;
        self->result.is_cut = true;
        return;
    }
    printing = self;
    bool has_part = printers[self->part](parsed, self->result.text, &(size_t){room_bytes});
    printing = NULL;
    if (has_part) return;
    free(self->result.text);
    self->result.text = NULL;
}

/* A jump leaves the parser's tree marked as being printed, so each attempt parses afresh. */
static void attempt(request *self, size_t room_bytes) {
    free(self->result.text);
    self->result = (zp_demangled){0};
    parser parsed;
    parser_open(&parsed);
    if (!parser_fails_on(&parsed, self->symbol)) {
        self->result.is_constructor_or_destructor = parser_found_special_member(&parsed);
        bool may_expand_pack = strstr(self->symbol, "Dp") || strstr(self->symbol, "sp") ||
                               strstr(self->symbol, "sZ") || strchr(self->symbol, 'J');
        timer_t timer;
        bool is_timed = may_expand_pack && start_timer(&timer);
        print_within(self, &parsed, room_bytes);
        if (is_timed) timer_delete(timer);
    }
    parser_close(&parsed);
}

static void *serve(void *context) {
    request *self = context;
    attempt(self, USUAL_TEXT_BYTES);
    if (self->result.is_cut) attempt(self, ZP_DEMANGLED_MAX_BYTES);
    return NULL;
}

static void serve_on_large_stack(request *self, size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    if (pthread_create(&thread, &attributes, serve, self) == 0) pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

zp_demangled zp_demangle(const char *symbol, zp_demangle_part part) {
    request self = {.symbol = symbol, .part = part};
    size_t length = strncmp(symbol, "_Z", 2) == 0 ? strlen(symbol) : SIZE_MAX;
    if (length <= USUAL_SYMBOL_BYTES)
        serve(&self);
    else if (length <= MAX_SYMBOL_BYTES)
        serve_on_large_stack(&self, length * STACK_BYTES_PER_SYMBOL_BYTE);
    return self.result;
}

/* The start of a cut text, up to its first list of arguments or parameters. */
static int stem_length(const char *text) {
    static const char anonymous[] = "(anonymous namespace)";
    const char *end = text + strcspn(text, "<(");
    while (strncmp(end, anonymous, sizeof anonymous - 1) == 0) end += 1 + strcspn(end + 1, "<(");
    return (int)(end - text);
}

char *zp_demangle_outline(const char *symbol) {
    zp_demangled scope = zp_demangle(symbol, ZP_DEMANGLE_SCOPE);
    zp_demangled base = zp_demangle(symbol, ZP_DEMANGLE_BASE_NAME);
    if (!scope.text) scope = zp_demangle(symbol, ZP_DEMANGLE_WHOLE);
    char *outline = NULL;
    if (scope.text) {
        int length = scope.is_cut ? stem_length(scope.text) : (int)strlen(scope.text);
        if (asprintf(&outline, "%.*s%s%s%.*s%s", length, scope.text, scope.is_cut ? "<...>" : "",
                     length && base.text ? "::" : "",
                     base.is_cut ? stem_length(base.text) : ZP_DEMANGLED_MAX_BYTES,
                     base.text ? base.text : "", scope.is_cut ? "" : "<...>") < 0)
            outline = NULL;
    }
    free(scope.text);
    free(base.text);
    return outline;
}
