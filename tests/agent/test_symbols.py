"""The agent is a guest: it links libc alone, and calls only what is safe where it calls it."""

import re

from harness import BUILD, LOADER, ROOT, output_of

AGENT = BUILD / "lib/libzprof.so"

# These take no lock and no memory, so a signal handler or an allocator's hook may call them.
SAFE_ANYWHERE = """
    __clone __environ __errno_location __sigaction _dl_find_object clock_gettime environ getauxval
    getenv pthread_self pthread_setspecific sigismember strerrordesc_np
""".split()

# Each of these is called only from the file named: at the start, at exit, or in the hook on a
# function that is no safer itself.
CONFINED = {
    "__cxa_at_quick_exit": {"lifecycle/ending.c"},
    "on_exit": {"lifecycle/ending.c"},
    "fflush_unlocked": {"libc/streams.c"},
    "ftrylockfile": {"libc/streams.c"},
    "funlockfile": {"libc/streams.c"},
    "__fpending": {"libc/streams.c"},
    "_IO_list_all": {"libc/streams.c"},
    "_IO_list_lock": {"libc/streams.c"},
    "_IO_list_unlock": {"libc/streams.c"},
    "__libc_single_threaded": {"hooks/locks.c"},
    "mtx_trylock": {"hooks/locks.c"},
    "pthread_mutex_trylock": {"hooks/locks.c"},
    "pthread_rwlock_tryrdlock": {"hooks/locks.c"},
    "pthread_rwlock_trywrlock": {"hooks/locks.c"},
    "stdin": {"hooks/files.c"},
    "pthread_atfork": {"lifecycle/start.c"},
    "pthread_key_create": {"lifecycle/threads.c"},
    "makecontext": {"core/unwind/rules.c"},
    "__libc_current_sigrtmin": {"core/signal/chosen.c"},
    "sigabbrev_np": {"core/signal/chosen.c"},
    "strcasecmp": {"core/signal/chosen.c"},
    "strncasecmp": {"core/signal/chosen.c"},
    "fork": {"hooks/endings.c"},
    "pthread_attr_init": {"hooks/threads.c"},
    "pthread_attr_getstacksize": {"hooks/threads.c"},
    "vsnprintf": {"hooks/transfers.c"},
    "_r_debug": {"base/settings.c", "libc/symbols.c"},
    "dl_iterate_phdr": {
        "features/probes/probes.c",
        "libc/symbols.c",
        "hooks/shared/attach.c",
        "hooks/shared/linkage.c",
    },
}


def symbols(*options):
    lines = output_of(["nm", *options], ROOT).splitlines()
    return {line.split()[-1].partition("@")[0] for line in lines if line.split()[-2] != "w"}


def test_it_needs_libc_alone():
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", output_of(["readelf", "-d", AGENT], ROOT))
    assert set(needed) - {LOADER.rpartition("/")[2]} == {"libc.so.6"}


def test_it_imports_nothing_unsafe():
    imported = symbols("-D", "--undefined-only", AGENT)
    assert "_dl_find_object" in imported
    # pthread_atfork is a stub that the linker adds, and this is what it calls.
    assert imported - {*SAFE_ANYWHERE, *CONFINED} == {"__register_atfork"}


def test_unsafe_calls_stay_in_their_files():
    users = {name: set() for name in CONFINED}
    for compiled in (BUILD / "runtime/agent/CMakeFiles").rglob("*.o"):
        source = str(compiled).partition(".dir/")[2].removesuffix(".o")
        if (ROOT / "runtime/agent" / source).exists():
            for name in symbols("--undefined-only", compiled) & users.keys():
                users[name].add(source)
    assert users == CONFINED


def test_features_keep_their_state_in_the_slot():
    """core/process/thread.h says why these four are thread-local, and no others."""
    rows = map(str.split, output_of(["readelf", "--syms", "--wide", AGENT], ROOT).splitlines())
    thread_locals = {row[-1] for row in rows if row[3:4] == ["TLS"]}
    assert thread_locals == {"zp_self", "zp_local", "zp_call_self", "zp_copy_self"}
