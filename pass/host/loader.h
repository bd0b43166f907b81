/* zprof.so is the one plugin that users give to any clang. It only loads the zprof-<major>.so
 * beside it that was built for that compiler, and passes LLVM's call on. */
#ifndef ZP_PASS_HOST_LOADER_H
#define ZP_PASS_HOST_LOADER_H

/* Returns that plugin's llvmGetPassPluginInfo, or ends the compiler with a message. */
void *zp_loader_find_entry(void);

#endif
