zprof_add_bootstrap(x86_64 x86_64-linux-gnu ${CMAKE_CURRENT_SOURCE_DIR}/bootstrap/system_call.c)
