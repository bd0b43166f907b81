#include "features/servers/requests.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "core/process/process.h"
#include "core/record/recording.h"
#include "features/servers/http.h"
#include "features/spans/spans.h"

#include <string.h>

#define FDS_PER_BLOCK 256
#define FD_LIMIT (1u << 20)
#define USUAL_PIPELINE 2
#define LONGEST_PIPELINE 4096
#define LOCK_ATTEMPTS 10000

typedef struct {
    zp_span span;
    bool is_head, is_connect;
} request;

typedef enum { UNKNOWN, LISTENING, FOLLOWED, FOREIGN } socket_role;

struct zp_connection {
    _Atomic socket_role role;
    _Atomic bool is_locked;
    bool is_shared; /* threads were started for its oldest request */
    /* The open requests are those numbered from `oldest` to before `next`. A number is never used
     * again, even by a later connection. */
    uint64_t oldest, next;
    request usual[USUAL_PIPELINE], *pipeline;
    zp_http_stream requests, responses;
};

bool zp_has_connections;

/* They outlive a fork, for the servers that leave each connection to a child. */
static _Atomic(zp_connection *) blocks[FD_LIMIT / FDS_PER_BLOCK];

typedef struct {
    /* The piece of a request that the thread is in, if there is a connection. */
    zp_connection *connection;
    uint64_t number;
    zp_span span;
    zp_connection *shared_connection; /* whose request it was started for */
    bool is_busy;                     /* in this file, where a signal handler must not follow */
} thread_requests;

static zp_thread_part part;

static thread_requests *requests_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

/* NULL if the calling thread has no slot, and so is in no request. */
static thread_requests *current(void) {
    return zp_self ? requests_of(zp_self) : NULL;
}

bool zp_requests_start(void) {
    return zp_thread_add_part(&part, sizeof(thread_requests));
}

void zp_requests_enrol(zp_thread *thread) {
    *requests_of(thread) = (thread_requests){0};
}

static bool is_busy(void) {
    return current() && current()->is_busy;
}

static void set_busy(bool busy) {
    atomic_signal_fence(memory_order_seq_cst);
    if (current()) current()->is_busy = busy;
    atomic_signal_fence(memory_order_seq_cst);
}

static zp_connection *current_connection(void) {
    return current() ? current()->connection : NULL;
}

static zp_connection *find(unsigned fd) {
    zp_connection *block = fd < FD_LIMIT ? blocks[fd / FDS_PER_BLOCK] : NULL;
    return block ? block + fd % FDS_PER_BLOCK : NULL;
}

static zp_connection *find_or_add(unsigned fd) {
    if (fd < FD_LIMIT && !find(fd)) {
        zp_connection *none = NULL;
        zp_connection *block = zp_memory_map(FDS_PER_BLOCK * sizeof *block, ZP_KEPT_ON_FORK);
        atomic_compare_exchange_strong(&blocks[fd / FDS_PER_BLOCK], &none, block);
    }
    return find(fd);
}

zp_connection *zp_connection_of(int fd) {
    zp_connection *connection = find((unsigned)fd);
    return connection && connection->role == FOLLOWED ? connection : NULL;
}

bool zp_is_server_socket(int fd) {
    zp_connection *connection = find((unsigned)fd);
    return connection && connection->role != UNKNOWN;
}

/* One thread may read while another writes. The holder may also never come back, as after a fork,
 * and then the connection is given up. */
static bool lock(zp_connection *connection) {
    for (unsigned attempt = 0; !is_busy() && attempt < LOCK_ATTEMPTS; attempt++) {
        set_busy(true);
        if (!atomic_exchange_explicit(&connection->is_locked, true, memory_order_acquire))
            return true;
        set_busy(false);
        zp_syscall(SYS_sched_yield);
    }
    connection->role = FOREIGN;
    return false;
}

static void unlock(zp_connection *connection) {
    atomic_store_explicit(&connection->is_locked, false, memory_order_release);
    set_busy(false);
}

static request *request_numbered(zp_connection *connection, uint64_t number) {
    return connection->pipeline ? &connection->pipeline[number % LONGEST_PIPELINE]
                                : &connection->usual[number % USUAL_PIPELINE];
}

static request *oldest_of(zp_connection *connection) {
    return connection->oldest < connection->next ? request_numbered(connection, connection->oldest)
                                                 : NULL;
}

/* The slot, whether or not the thread is recording just now: what was entered must be left. */
static zp_thread *own_slot(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING ? zp_self : NULL;
}

static void leave_piece(void) {
    if (!current_connection()) return;
    zp_thread *thread = own_slot();
    if (thread) zp_span_leave(thread, &current()->span);
    current()->connection = NULL;
}

static bool is_in_oldest(const zp_connection *connection) {
    uint64_t oldest = connection->oldest;
    return current_connection() == connection && current()->number == oldest;
}

static void enter_oldest(zp_thread *thread, zp_connection *connection) {
    if (is_in_oldest(connection)) return;
    leave_piece();
    request *oldest = oldest_of(connection);
    if (!thread || !oldest || !oldest->span.cell) return;
    current()->connection = connection;
    current()->number = connection->oldest;
    current()->span = oldest->span;
    oldest->span.was_entered = true;
    zp_span_enter(thread, &current()->span);
}

static void recall_threads(zp_connection *connection) {
    connection->is_shared = false;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (!thread || requests_of(thread)->shared_connection != connection) continue;
        requests_of(thread)->shared_connection = NULL;
        zp_route_set_ambient(thread, 0);
    }
}

/* A request with no response has no latency. */
static void end_oldest(zp_connection *connection, bool is_answered) {
    const zp_span *span = &oldest_of(connection)->span;
    if (is_in_oldest(connection)) {
        current()->span.status = span->status;
        leave_piece();
    }
    zp_thread *thread = own_slot();
    if (thread && thread->is_recording && is_answered) zp_span_close(thread, span);
    if (connection->is_shared) recall_threads(connection);
    connection->oldest++;
}

static void end_all(zp_connection *connection) {
    for (const request *oldest; (oldest = oldest_of(connection));)
        end_oldest(connection, oldest->span.status != 0);
}

static void give_up(zp_connection *connection) {
    end_all(connection);
    connection->role = FOREIGN;
}

static bool make_room(zp_connection *connection) {
    uint64_t open_count = connection->next - connection->oldest;
    if (connection->pipeline) return open_count < LONGEST_PIPELINE;
    if (open_count < USUAL_PIPELINE) return true;
    request *pipeline = zp_memory_map(LONGEST_PIPELINE * sizeof *pipeline, ZP_KEPT_ON_FORK);
    if (!pipeline) return false;
    for (uint64_t number = connection->oldest; number < connection->next; number++)
        pipeline[number % LONGEST_PIPELINE] = *request_numbered(connection, number);
    connection->pipeline = pipeline;
    return true;
}

static void begin_request(zp_thread *thread, zp_connection *connection, const zp_text *route) {
    request begun = {.span = {.category = ZP_SPAN_REQUEST, .crosses_calls = true},
                     .is_head = zp_begins_with(route->chars, route->length, "head "),
                     .is_connect = strcmp(route->chars, "CONNECT") == 0};
    if (thread) {
        begun.span.name = zp_span_name(ZP_SPAN_REQUEST, route->chars, route->length);
        zp_span_open(thread, &begun.span);
    }
    /* Without a place in the line, neither it nor any later one can be paired with a response. */
    if (!make_room(connection)) {
        end_all(connection);
        connection->responses.state = ZP_HTTP_LOST;
    }
    if (connection->responses.state != ZP_HTTP_LOST)
        *request_numbered(connection, connection->next++) = begun;
    else if (thread)
        zp_count_loss(ZP_LOSS_REQUESTS_UNPAIRED);
}

static void take_requests(zp_thread *thread, zp_connection *connection, zp_http_bytes bytes) {
    while (bytes.length) {
        char chars[ZP_ROUTE_BYTES];
        zp_text route = ZP_TEXT(chars);
        zp_http_event event = zp_http_next(&connection->requests, &bytes, &route);
        if (event == ZP_HTTP_BEGAN) begin_request(thread, connection, &route);
        /* Many a program that accepts connections is no HTTP server, and wants no warning. */
        if (event == ZP_HTTP_FAILED && thread && zp_is_serving)
            zp_count_loss(ZP_LOSS_CONNECTIONS_UNREADABLE);
    }
}

static void take_responses(zp_thread *thread, zp_connection *connection, zp_http_bytes bytes) {
    zp_http_stream *stream = &connection->responses;
    /* A response to no request, such as one to a line that was malformed, is passed over. */
    for (request *oldest; bytes.length && (oldest = oldest_of(connection));) {
        zp_http_event event = zp_http_next(stream, &bytes, NULL);
        bool is_tunnel = oldest->is_connect && stream->status / 100 == 2;
        if (event == ZP_HTTP_BEGAN) {
            oldest->span.status = stream->status;
            stream->omits_body = oldest->is_head || is_tunnel;
        } else if (event == ZP_HTTP_ENDED) {
            enter_oldest(thread, connection);
            end_oldest(connection, true);
            if (is_tunnel || stream->status < 200) give_up(connection);
        } else if (event == ZP_HTTP_FAILED) {
            if (thread) zp_count_loss(ZP_LOSS_REQUESTS_UNPAIRED);
            end_all(connection);
        }
    }
}

void zp_connection_transfer(zp_connection *connection, zp_direction direction,
                            const struct iovec *parts, size_t part_count, size_t length) {
    zp_thread *thread = zp_thread_recording();
    if (!lock(connection)) return;
    for (size_t i = 0; length && connection->role == FOLLOWED; i++) {
        zp_http_bytes bytes = {NULL, length};
        if (parts && i < part_count)
            bytes = (zp_http_bytes){parts[i].iov_base,
                                    parts[i].iov_len < length ? parts[i].iov_len : length};
        length -= bytes.length;
        (direction == ZP_RECEIVING ? take_requests : take_responses)(thread, connection, bytes);
    }
    if (connection->requests.state == ZP_HTTP_LOST && !oldest_of(connection)) give_up(connection);
    enter_oldest(thread, connection);
    unlock(connection);
}

bool zp_connection_touch(zp_connection *connection) {
    if (is_in_oldest(connection)) return true;
    zp_thread *thread = zp_thread_recording();
    if (!lock(connection)) return false;
    enter_oldest(thread, connection);
    bool is_under_way = oldest_of(connection) != NULL;
    unlock(connection);
    return is_under_way;
}

void zp_connection_stop_sending(zp_connection *connection) {
    if (!lock(connection)) return;
    end_all(connection);
    unlock(connection);
}

void zp_connection_accept(int listener, int fd) {
    if (zp_process_stage_now() == ZP_PROCESS_STOPPED ||
        (listener < 0 && zp_process_is_vfork_child()))
        return;
    zp_connection *listening = find_or_add((unsigned)listener);
    if (listening && listening->role != LISTENING) listening->role = LISTENING;
    zp_connection *connection = find_or_add((unsigned)fd);
    if (!connection || !lock(connection)) return;
    end_all(connection);
    connection->requests = (zp_http_stream){0};
    connection->responses = (zp_http_stream){.is_responses = true};
    connection->role = FOLLOWED;
    if (!zp_has_connections) zp_has_connections = true;
    unlock(connection);
}

static void close_connection(zp_connection *connection) {
    if (connection->role == UNKNOWN || zp_process_is_vfork_child()) return;
    zp_connection_stop_sending(connection);
    connection->role = UNKNOWN;
}

void zp_connections_close(unsigned first, unsigned last) {
    for (unsigned fd = first; fd <= last && fd < FD_LIMIT; fd++) {
        zp_connection *connection = find(fd);
        if (connection)
            close_connection(connection);
        else
            fd |= FDS_PER_BLOCK - 1;
    }
}

void zp_requests_suspend(void) {
    if (!current_connection() || is_busy()) return;
    set_busy(true);
    leave_piece();
    set_busy(false);
}

void zp_requests_end_thread(zp_thread *thread) {
    (void)thread;
    zp_requests_suspend();
}

void zp_requests_share(zp_thread *creator, zp_thread *created) {
    zp_connection *connection = current_connection();
    if (!connection || !lock(connection)) return;
    if (is_in_oldest(connection)) {
        connection->is_shared = true;
        requests_of(created)->shared_connection = connection;
        zp_route_set_ambient(created, creator->route);
    }
    unlock(connection);
}
