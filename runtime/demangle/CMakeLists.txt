# LLVM's demangler, for the pass and the writer. The newest one knows the most manglings.
file(GLOB archives ${CMAKE_SYSROOT}/usr/lib/llvm-*/lib/libLLVMDemangle.a)
foreach(root IN LISTS CMAKE_FIND_ROOT_PATH)
  file(GLOB more ${root}/usr/lib/llvm-*/lib/libLLVMDemangle.a)
  list(APPEND archives ${more})
endforeach()
list(SORT archives COMPARE NATURAL ORDER DESCENDING)
list(TRANSFORM archives REPLACE "/[^/]*$" "")
find_library(demangle_archive libLLVMDemangle.a HINTS ${archives} NO_CACHE REQUIRED)

# Our copy calls demangle.c in place of realloc, which is how its output is bounded. It needs no
# C++ library: it never throws, and never reads its own type information.
set(bounded ${CMAKE_CURRENT_BINARY_DIR}/libbounded_demangle.a)
add_custom_command(OUTPUT ${bounded} DEPENDS ${demangle_archive} VERBATIM
                   COMMAND ${CMAKE_OBJCOPY} --redefine-sym realloc=zp_demangler_grow
                           --redefine-sym _Znwm=zp_demangler_new
                           --redefine-sym _ZdlPv=zp_demangler_delete
                           --redefine-sym _ZdlPvm=zp_demangler_delete_sized
                           --redefine-sym _ZSt9terminatev=zp_demangler_terminate
                           --weaken-symbol _ZTVN10__cxxabiv117__class_type_infoE
                           --weaken-symbol _ZTVN10__cxxabiv120__si_class_type_infoE
                           ${demangle_archive} ${bounded})

add_library(zprof_demangle STATIC demangle.c ${bounded})
target_link_libraries(zprof_demangle PRIVATE zprof_abi ${bounded})
# A plugin must keep to this copy, though the compiler has another under the same names.
target_link_options(zprof_demangle INTERFACE
                    LINKER:--exclude-libs,libbounded_demangle.a:libzprof_demangle.a)
