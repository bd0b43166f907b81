/* Every option of every command, defined once. The parser, the help and the launcher read this
 * table, so a new option is one row. A command takes the options of the groups that it names. */
#ifndef ZP_CLI_OPTIONS_H
#define ZP_CLI_OPTIONS_H

#include <stdbool.h>

#define ZP_MOST_REPEATS 10000

/* X(id, its heading in the help). */
#define ZP_OPTION_GROUPS(X)                                                                        \
    X(ATTACH, "Attaching")                                                                         \
    X(RECORD, "Recording")                                                                         \
    X(REPEAT, "Repeating")                                                                         \
    X(PROJECT, "CMake projects")                                                                   \
    X(BUILD, "Building")                                                                           \
    X(FINISH, "Finishing")                                                                         \
    X(PROCESS, "A running program")                                                                \
    X(WINDOW, "A part of its run")                                                                 \
    X(RANGE, "A range of the run")                                                                 \
    X(TOP, "Watching")                                                                             \
    X(SNAPSHOT, "The report")                                                                      \
    X(REPORT, "Reports")                                                                           \
    X(EXPORT, "Exports")                                                                           \
    X(DIFF, "Comparisons")                                                                         \
    X(CHECK, "Budgets")                                                                            \
    X(SERVER, "Server")                                                                            \
    X(SYMBOLS, "Finding symbols")                                                                  \
    X(FILTER, "Filters")                                                                           \
    X(OUTPUT, "Output")                                                                            \
    X(GENERAL, "General")

/* X(id, name, groups, help, further fields of zp_option). */
#define ZP_OPTIONS(X)                                                                              \
    X(HZ, "--hz", ZP_IN(RECORD), "samples per CPU second; 0 is none (default 1000)", .value = "N", \
      .most = 20000, .variable = "HZ")                                                             \
    X(LIGHT, "--light", ZP_IN(RECORD), "for production: sample allocations, and CPU at 100 Hz",    \
      .variable = "LIGHT")                                                                         \
    X(SAMPLE_BYTES, "--sample-bytes", ZP_IN(RECORD),                                               \
      "--light, with a stack for every N bytes (default 524288)", .value = "N", .least = 1,        \
      .most = 1L << 30, .variable = "SAMPLE_BYTES")                                                \
    X(CALL_TIME, "--call-time", ZP_IN(RECORD), "'sampled' counts calls without reading the clock", \
      .value = "measured|sampled", .has_choices = true, .variable = "CALL_TIME")                   \
    X(WAITS, "--waits", ZP_IN(RECORD) | ZP_IN(REPORT), "time spent blocked: locks, I/O, sleep",    \
      .variable = "WAITS")                                                                         \
    X(SNAPSHOT_SIGNAL, "--snapshot-signal", ZP_IN(RECORD),                                         \
      "take a heap snapshot at each such signal, such as USR2", .value = "NAME",                   \
      .variable = "SNAPSHOT_SIGNAL")                                                               \
    X(TRACE, "--trace", ZP_IN(RECORD),                                                             \
      "timeline of calls,tasks,jobs,messages,queries,requests or all", .value = "LIST",            \
      .check = zp_check_trace, .variable = "TRACE")                                                \
    X(TIMESTAMPS, "--timestamps", ZP_IN(RECORD), "add elapsed time to the timeline",               \
      .variable = "TIMESTAMPS")                                                                    \
    X(TRACE_LIMIT, "--trace-limit", ZP_IN(RECORD), "the timeline's size, or none (default 32M)",   \
      .value = "SIZE", .check = zp_check_trace_limit, .variable = "TRACE_LIMIT")                   \
    X(CHILDREN, "--children", ZP_IN(RECORD), "profile the programs that it starts too",            \
      .variable = "CHILDREN")                                                                      \
    X(NO_SOURCE, "--no-source", ZP_IN(RECORD) | ZP_IN(FINISH) | ZP_IN(SYMBOLS),                    \
      "keep the text of source lines out of the profile", .variable = "NO_SOURCE")                 \
    X(QUIET, "--quiet", ZP_IN(RECORD) | ZP_IN(FINISH), "print no summary", .letter = 'q',          \
      .variable = "QUIET")                                                                         \
    X(DEBUG_SIGNAL, "--debug-signal", ZP_IN(RECORD),                                               \
      "start or stop `zprof ui` for it at each such signal", .value = "NAME",                      \
      .variable = "DEBUG_SIGNAL")                                                                  \
    X(REPEAT, "--repeat", ZP_IN(REPEAT),                                                           \
      "run it N times, so that zprof diff can tell a gain from chance", .value = "N", .least = 1,  \
      .most = ZP_MOST_REPEATS, .variable = "REPEAT")                                               \
    X(FOR, "--for", ZP_IN(ATTACH), "end after this long", .value = "TIME")                         \
    X(TIME_ONLY, "--time-only", ZP_IN(ATTACH), "sample from outside, and load nothing into it")    \
    X(TARGET, "--target", ZP_IN(PROJECT), "the executable target to build and run",                \
      .value = "NAME")                                                                             \
    X(BUILD_DIR, "--build-dir", ZP_IN(PROJECT), "where to build (default PROJECT/build-zprof)",    \
      .value = "FOLDER")                                                                           \
    X(PROFILE, "--profile", ZP_IN(BUILD), "record time and every allocation")                      \
    X(PROFILE_CALLS, "--profile-calls", ZP_IN(BUILD),                                              \
      "also count and time every call of your functions")                                          \
    X(PROFILE_STDLIB, "--profile-stdlib", ZP_IN(BUILD), "and of functions from system headers")    \
    X(PROFILE_ONLY, "--profile-only", ZP_IN(BUILD),                                                \
      "count calls of only these functions or files", .value = "GLOB")                             \
    X(PROFILE_SKIP, "--profile-skip", ZP_IN(BUILD), "count calls of all but these",                \
      .value = "GLOB")                                                                             \
    X(TAP, "--tap", ZP_IN(BUILD), "make each call of these functions a span",                      \
      .value = "GLOB=CATEGORY", .check = zp_check_tap)                                             \
    X(FROM_AGENT, ZP_FINISH_FROM_AGENT, ZP_IN(FINISH), NULL, .value = NULL)                        \
    X(BEFORE_EXEC, ZP_FINISH_BEFORE_EXEC, ZP_IN(FINISH), NULL, .value = NULL)                      \
    X(SERIALIZE, ZP_FINISH_SNAPSHOT, ZP_IN(FINISH), NULL, .value = "UID", .least = 1,              \
      .most = 1000000000)                                                                          \
    X(PID, "--pid", ZP_IN(PROCESS), "read this process, in place of a file", .value = "PID")       \
    X(LAST, "--last", ZP_IN(WINDOW), "watch it this long, and report that time alone",             \
      .value = "TIME")                                                                             \
    X(FROM, "--from", ZP_IN(RANGE), "from this time on, as in 2.5s; -10s counts from the end",     \
      .value = "TIME", .check = zp_check_time)                                                     \
    X(TO, "--to", ZP_IN(RANGE), "up to this time", .value = "TIME", .check = zp_check_time)        \
    X(BASE_FROM, "--base-from", ZP_IN(DIFF), "the same as --from, for BEFORE alone",               \
      .value = "TIME", .check = zp_check_time)                                                     \
    X(BASE_TO, "--base-to", ZP_IN(DIFF), "the same as --to, for BEFORE alone", .value = "TIME",    \
      .check = zp_check_time)                                                                      \
    X(ONCE, "--once", ZP_IN(TOP), "print one frame with every list, as in a pipe")                 \
    X(INTERVAL, "--interval", ZP_IN(TOP), "between readings (default 1s)", .value = "TIME")        \
    X(SORT, "--sort", ZP_IN(TOP), "the column to sort by", .value = "cpu|total|allocs|bytes|live", \
      .has_choices = true)                                                                         \
    X(TEXT, "--text", ZP_IN(REPORT), "the summary with more rows, hot spots and hot lines")        \
    X(ADVICE, "--advice", ZP_IN(REPORT), "what to change, and what that would save")               \
    X(PATCH, "--patch", ZP_IN(REPORT), "a diff of the advice that is proved safe")                 \
    X(ALLOCATIONS, "--allocations", ZP_IN(REPORT), "allocations in depth")                         \
    X(ALLOCATION_STACKS, "--allocation-stacks", ZP_IN(REPORT),                                     \
      "allocations in depth, with whole stacks")                                                   \
    X(SIZES, "--sizes", ZP_IN(REPORT), "how large the blocks are, in all and by line")             \
    X(REQUESTS, "--requests", ZP_IN(REPORT), "a server's routes and queries")                      \
    X(THREADS, "--threads", ZP_IN(REPORT), "time running, without a core and blocked, by thread")  \
    X(HEAP, "--heap", ZP_IN(REPORT),                                                               \
      "leaks and what holds the memory; a run takes a snapshot at exit", .variable = "HEAP")       \
    X(TIMELINE, "--timeline", ZP_IN(REPORT), "what the program did, in order")                     \
    X(GC_STATS, "--gc-stats", ZP_IN(REPORT), "memory reclaimed, what fills the RSS, and a chart")  \
    X(TREE, "--tree", ZP_IN(REPORT), "the call tree")                                              \
    X(CALLERS, "--callers", ZP_IN(REPORT), "what calls a function, and what it calls",             \
      .value = "FUNCTION")                                                                         \
    X(SOURCE, "--source", ZP_IN(REPORT), "a function's lines, each with its cost",                 \
      .value = "FUNCTION")                                                                         \
    X(BASE, "--base", ZP_IN(CHECK), "the profile that growth is measured from", .value = "OLD")    \
    X(MAX, "--max", ZP_IN(CHECK), "a budget; give as many as you need", .value = "METRIC=N[%]")    \
    X(JSON, "--json", ZP_IN(SNAPSHOT) | ZP_IN(REPORT) | ZP_IN(DIFF) | ZP_IN(CHECK),                \
      "the report as JSON")                                                                        \
    X(FOLDED, "--folded", ZP_IN(EXPORT) | ZP_IN(DIFF), "collapsed stacks, for flame graphs",       \
      .value = "METRIC")                                                                           \
    X(HEAPSNAPSHOT, "--heapsnapshot", ZP_IN(EXPORT), "a heap snapshot for Chrome DevTools")        \
    X(FLAMEGRAPH, "--flamegraph", ZP_IN(EXPORT) | ZP_IN(DIFF),                                     \
      "a flame graph, as an SVG that zooms and searches", .value = "METRIC")                       \
    X(PPROF, "--pprof", ZP_IN(EXPORT), "every metric, for go tool pprof")                          \
    X(PPROF_AS, "--pprof-as", ZP_IN(EXPORT),                                                       \
      "cpu, heap, allocs or block, for Pyroscope and Parca", .value = "KIND")                      \
    X(SPEEDSCOPE, "--speedscope", ZP_IN(EXPORT), "every metric, for speedscope")                   \
    X(CALLGRIND, "--callgrind", ZP_IN(EXPORT),                                                     \
      "every metric, for KCachegrind and callgrind_annotate")                                      \
    X(HTML, "--html", ZP_IN(EXPORT) | ZP_IN(DIFF),                                                 \
      "the page of zprof ui, as one file that works offline")                                      \
    X(TOGGLE, ZP_UI_TOGGLE, ZP_IN(SERVER), NULL, .value = NULL)                                    \
    X(HOST, "--host", ZP_IN(SERVER), "listen here; any but localhost (the default) needs a token", \
      .value = "HOST")                                                                             \
    X(PORT, "--port", ZP_IN(SERVER), "0 is any free port (default 1337)", .value = "N",            \
      .most = 65535)                                                                               \
    X(TOKEN_FILE, "--token-file", ZP_IN(SERVER), "take the token from here, not a random one",     \
      .value = "FILE")                                                                             \
    X(SNAPSHOTS, "--snapshots", ZP_IN(SERVER), "compare heap snapshots: files, numbers or titles", \
      .value = "A,B")                                                                              \
    X(SNAPSHOT, "--snapshot", ZP_IN(REPORT), "the heap snapshot to show (default the last)",       \
      .value = "UID|TITLE")                                                                        \
    X(SINCE, "--since", ZP_IN(REPORT), "show growth since this one (default the one before)",      \
      .value = "UID|TITLE")                                                                        \
    X(SUPPRESS, "--suppress", ZP_IN(REPORT) | ZP_IN(DIFF) | ZP_IN(CHECK),                          \
      "leave out leaks of such a function, file or type", .value = "PATTERN")                      \
    X(SUPPRESSIONS, "--suppressions", ZP_IN(REPORT) | ZP_IN(DIFF) | ZP_IN(CHECK),                  \
      "the same for each line, as LeakSanitizer's", .value = "FILE")                               \
    X(CHROME_TRACE, "--chrome-trace", ZP_IN(EXPORT), "the timeline, for Perfetto and speedscope")  \
    X(FOCUS, "--focus", ZP_IN(FILTER), "only stacks with a function that matches", .value = "RE")  \
    X(IGNORE, "--ignore", ZP_IN(FILTER), "leave out stacks with a function that matches",          \
      .value = "RE")                                                                               \
    X(THREAD, "--thread", ZP_IN(FILTER), "only threads whose name matches", .value = "RE")         \
    X(ROUTE, "--route", ZP_IN(FILTER), "only work for requests whose route matches",               \
      .value = "RE")                                                                               \
    X(MINE, "--mine", ZP_IN(FILTER), "charge library cost to the innermost line of your own")      \
    X(OWN, "--own", ZP_IN(FILTER), "count these sources or binaries as your own", .value = "GLOB") \
    X(LIBRARY, "--library", ZP_IN(FILTER), "count these sources or binaries as libraries",         \
      .value = "GLOB")                                                                             \
    X(WRAPPER, "--wrapper", ZP_IN(FILTER), "charge such a function's allocations to its caller",   \
      .value = "RE")                                                                               \
    X(FULL_NAMES, "--full-names", ZP_IN(FILTER), "keep parameters and template arguments")         \
    X(ALL_FRAMES, "--all-frames", ZP_IN(FILTER), "keep the allocator's own frames")                \
    X(SYSROOT, "--sysroot", ZP_IN(FINISH), "a copy of the files of the machine that it ran on",    \
      .value = "DIR")                                                                              \
    X(SYMBOLS, "--symbols", ZP_IN(SYMBOLS) | ZP_IN(FINISH),                                        \
      "look for debug files here, at any depth", .value = "DIR")                                   \
    X(SOURCE_MAP, "--source-map", ZP_IN(FILTER) | ZP_IN(FINISH) | ZP_IN(SYMBOLS),                  \
      "sources built in FROM are now in TO", .value = "FROM=TO", .check = zp_check_source_map,     \
      .variable = "SOURCE_MAP")                                                                    \
    X(ROWS, "--rows", ZP_IN(FILTER), "rows in each table", .value = "N", .least = 1,               \
      .most = 1000000000)                                                                          \
    X(OUTPUT, "--output", ZP_IN(OUTPUT), "write to this file", .value = "FILE", .letter = 'o')     \
    X(HELP, "--help", ZP_IN(GENERAL), "print this help", .letter = 'h')

#define ZP_GROUP_ID(id, heading) ZP_GROUP_##id,
typedef enum { ZP_OPTION_GROUPS(ZP_GROUP_ID) ZP_GROUP_COUNT } zp_group_id;

/* A set of groups is their ZP_IN, joined by |. */
#define ZP_IN(group) (1u << ZP_GROUP_##group)

#define ZP_OPTION_ID(id, ...) ZP_OPTION_##id,
typedef enum { ZP_OPTIONS(ZP_OPTION_ID) ZP_OPTION_COUNT } zp_option_id;

typedef struct {
    const char *name;
    unsigned groups;
    const char *help;  /* NULL hides an option that only zprof itself gives */
    const char *value; /* what the help calls its value; NULL for a flag */
    bool has_choices;  /* the value is one of the words between the | of `value` */
    char letter;       /* its short form, or 0 */
    long least, most;  /* if `most` is set, the value is a whole number in this range */
    /* Returns NULL for a good value, and otherwise what the option takes. */
    const char *(*check)(const char *value);
    const char *variable; /* `zprof run` hands it to the agent as ZPROF_<variable>; a flag as 1 */
} zp_option;

extern const zp_option zp_options[ZP_OPTION_COUNT];
extern const char *const zp_group_headings[ZP_GROUP_COUNT];

/* Returns the option of `groups` that `word` spells, or ZP_OPTION_COUNT. `*attached` becomes the
 * value in "--name=value", or NULL. */
zp_option_id zp_option_find(const char *word, unsigned groups, const char **attached);

/* Returns the name of the visible option of `groups` that `word` may be a slip for, or NULL. */
const char *zp_option_suggest(const char *word, unsigned groups);

#endif
