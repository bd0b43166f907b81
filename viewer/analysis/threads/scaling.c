#include "analysis/threads/scaling.h"

#include <stdlib.h>

#include "analysis/threads/jobs.h"
#include "containers/strings.h"

#define NOTABLE_NS 100e6
/* Shares of the busiest thread's running time. */
#define BUSY_SHARE 0.1
#define HELPING_SHARE 0.02

static double time_in(const zp_life *life, zp_thread_state state) {
    return (double)life->ns[state];
}

static double wanted_ns(const zp_life *life) {
    return time_in(life, ZP_THREAD_RUNNING) + time_in(life, ZP_THREAD_READY);
}

static void add_life(zp_life *sum, const zp_life *life) {
    for (zp_thread_state state = 0; state < ZP_THREAD_STATES; state++)
        sum->ns[state] += life->ns[state];
}

static bool is_single(const zp_schedule *schedule, size_t id) {
    return schedule->profile->threads.items[id].thread_count == 1;
}

static double end_of(const zp_life *life) {
    return (double)life->start_ns + (double)zp_life_ns(life);
}

static bool overlap(const zp_life *one, const zp_life *other) {
    return (double)one->start_ns < end_of(other) && (double)other->start_ns < end_of(one);
}

static ecoprof_id busiest_thread(const zp_schedule *schedule) {
    ecoprof_id busiest = 0;
    for (ecoprof_id id = 1; id < schedule->profile->threads.count; id++)
        if (is_single(schedule, id) && schedule->lives[id].ns[ZP_THREAD_RUNNING] >
                                           schedule->lives[busiest].ns[ZP_THREAD_RUNNING])
            busiest = id;
    return busiest;
}

/* Threads that ran one after another did not compete, so those alongside the busiest are counted.
 */
static void find_busy(const zp_schedule *schedule, zp_scaling *found) {
    const zp_life *busiest = &schedule->lives[found->team.busiest];
    for (size_t id = 1; id < schedule->profile->threads.count; id++) {
        const zp_life *life = &schedule->lives[id];
        if (!is_single(schedule, id) || (schedule->has_starts && !overlap(life, busiest)) ||
            time_in(life, ZP_THREAD_RUNNING) < BUSY_SHARE * time_in(busiest, ZP_THREAD_RUNNING))
            continue;
        found->busy_count++;
        add_life(&found->busy, life);
    }
}

static zp_core_shortage find_shortage(const zp_schedule *schedule, const zp_scaling *found) {
    double ready_ns = time_in(&found->busy, ZP_THREAD_READY);
    double wall_ns = (double)schedule->profile->run.wall_ns;
    if (ready_ns < NOTABLE_NS || ready_ns < 0.2 * wanted_ns(&found->busy) ||
        ready_ns < 0.2 * wall_ns)
        return ZP_CORES_SUFFICE;
    double quota = (double)schedule->quota_millicores / 1000, cores = (double)schedule->cores;
    if (quota > 0 && quota < (double)found->busy_count && (!schedule->cores || quota < cores))
        return ZP_CORES_RATIONED;
    return schedule->cores && (double)found->busy_count > cores ? ZP_CORES_TOO_FEW : ZP_CORES_TAKEN;
}

/* Whether the busy threads got much less than their limit, though several were always waiting. */
static bool is_crowded_out(const zp_schedule *schedule, const zp_scaling *found) {
    double limit = found->shortage == ZP_CORES_RATIONED ? (double)schedule->quota_millicores / 1000
                                                        : (double)schedule->cores;
    double most_ns = limit * (double)zp_life_ns(&schedule->lives[found->team.busiest]);
    return wanted_ns(&found->busy) >= most_ns &&
           time_in(&found->busy, ZP_THREAD_RUNNING) < 0.6 * most_ns &&
           time_in(&found->busy, ZP_THREAD_BLOCKED) < time_in(&found->busy, ZP_THREAD_READY);
}

/* A member gave the busiest thread's hottest function a good part of the share that that did. */
static void find_team(const zp_schedule *schedule, const zp_selection *mine, zp_team *team) {
    ecoprof_id *hottest = zp_hottest_functions(mine);
    int64_t *job_ns = zp_times_in_function(mine, hottest[team->busiest]);
    const zp_life *leader = &schedule->lives[team->busiest];
    double leaders_ns = time_in(leader, ZP_THREAD_RUNNING);
    double least_share = (double)job_ns[team->busiest] / leaders_ns / 3;
    team->least_running_ns = leader->ns[ZP_THREAD_RUNNING];
    for (size_t id = 1; id < schedule->profile->threads.count; id++) {
        const zp_life *life = &schedule->lives[id];
        double running_ns = time_in(life, ZP_THREAD_RUNNING);
        if (!is_single(schedule, id) || !overlap(life, leader) ||
            running_ns < HELPING_SHARE * leaders_ns ||
            (double)job_ns[id] <= least_share * running_ns)
            continue;
        team->size++;
        add_life(&team->total, life);
        if (life->ns[ZP_THREAD_RUNNING] < team->least_running_ns)
            team->least_running_ns = life->ns[ZP_THREAD_RUNNING];
    }
    free(job_ns);
    free(hottest);
}

/* Only a thread that never lacked work can have held the others up. */
static bool is_uneven(const zp_schedule *schedule, const zp_team *team) {
    const zp_life *leader = &schedule->lives[team->busiest];
    double most_ns = time_in(leader, ZP_THREAD_RUNNING);
    double even_ns = time_in(&team->total, ZP_THREAD_RUNNING) / (double)team->size;
    double life_ns = (double)zp_life_ns(leader);
    return most_ns >= 1.3 * even_ns && most_ns - even_ns >= NOTABLE_NS / 2 &&
           wanted_ns(leader) >= 0.8 * life_ns &&
           life_ns >= 0.3 * (double)schedule->profile->run.wall_ns;
}

static bool is_server(const ecoprof *profile) {
    static const char *const calls[] = {"epoll_", "accept", "recv"};
    const int64_t *requests = ecoprof_find_fact(profile, "requests");
    for (size_t id = 1; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        const char *name = ecoprof_text(profile, function->name);
        for (size_t i = 0; !(function->flags & ECOPROF_FUNCTION_USER) && i < ZP_COUNT_OF(calls);
             i++)
            if (zp_starts_with(name + strspn(name, "_"), calls[i])) return true;
    }
    return requests && *requests > 0;
}

/* Together the team has to keep most of a core busy: if not, it simply had little to do. */
static bool is_stalled(const zp_schedule *schedule, const zp_team *team) {
    const zp_life *leader = &schedule->lives[team->busiest];
    double life_ns = (double)zp_life_ns(leader);
    return time_in(&team->total, ZP_THREAD_RUNNING) >= NOTABLE_NS &&
           time_in(leader, ZP_THREAD_BLOCKED) >= 0.3 * life_ns &&
           wanted_ns(&team->total) >= 0.6 * life_ns && !is_server(schedule->profile);
}

zp_scaling zp_scaling_of(const zp_schedule *schedule, const zp_selection *mine) {
    zp_scaling found = {.team.busiest = busiest_thread(schedule)};
    if (!schedule->is_recorded || !schedule->is_one_run || !found.team.busiest ||
        schedule->profile->threads.count <= 2)
        return found;
    find_busy(schedule, &found);
    if (found.busy_count > 1) found.shortage = find_shortage(schedule, &found);
    if (found.shortage && found.shortage != ZP_CORES_TAKEN)
        found.is_crowded_out = is_crowded_out(schedule, &found);
    if (schedule->has_starts) find_team(schedule, mine, &found.team);
    if (found.team.size < 2) return found;
    found.is_uneven = is_uneven(schedule, &found.team);
    found.is_stalled = found.busy_count > 1 && is_stalled(schedule, &found.team);
    return found;
}
