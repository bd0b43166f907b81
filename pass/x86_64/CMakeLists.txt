zprof_add_bootstrap(x86_64 1)
