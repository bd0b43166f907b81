/* libclang, loaded on need, so that zprof starts without it. Its interface is stable, so the one
 * that came with the program's own compiler can be used, whichever headers zprof was built with.
 * Call clang_getCursorKind as zp_clang.getCursorKind. */
#ifndef ZP_PATCH_CLANG_LIBRARY_H
#define ZP_PATCH_CLANG_LIBRARY_H

#include <clang-c/CXCompilationDatabase.h>
#include <clang-c/Index.h>
#include <ecoprof.h>

#define ZP_CLANG_FUNCTIONS(X)                                                                      \
    X(CXXConstructor_isCopyConstructor)                                                            \
    X(CXXConstructor_isMoveConstructor)                                                            \
    X(CXXMethod_isConst)                                                                           \
    X(CXXMethod_isVirtual)                                                                         \
    X(CompilationDatabase_dispose)                                                                 \
    X(CompilationDatabase_fromDirectory)                                                           \
    X(CompilationDatabase_getAllCompileCommands)                                                   \
    X(CompileCommand_getArg)                                                                       \
    X(CompileCommand_getDirectory)                                                                 \
    X(CompileCommand_getFilename)                                                                  \
    X(CompileCommand_getNumArgs)                                                                   \
    X(CompileCommands_dispose)                                                                     \
    X(CompileCommands_getCommand)                                                                  \
    X(CompileCommands_getSize)                                                                     \
    X(Cursor_getArgument)                                                                          \
    X(Cursor_getCXXManglings)                                                                      \
    X(Cursor_getMangling)                                                                          \
    X(Cursor_getNumArguments)                                                                      \
    X(Cursor_hasVarDeclGlobalStorage)                                                              \
    X(Location_isInSystemHeader)                                                                   \
    X(createIndex)                                                                                 \
    X(disposeDiagnostic)                                                                           \
    X(disposeIndex)                                                                                \
    X(disposeString)                                                                               \
    X(disposeStringSet)                                                                            \
    X(disposeTokens)                                                                               \
    X(disposeTranslationUnit)                                                                      \
    X(equalRanges)                                                                                 \
    X(getCString)                                                                                  \
    X(getCanonicalType)                                                                            \
    X(getCursorExtent)                                                                             \
    X(getCursorKind)                                                                               \
    X(getCursorLinkage)                                                                            \
    X(getCursorLocation)                                                                           \
    X(getCursorReferenced)                                                                         \
    X(getCursorSemanticParent)                                                                     \
    X(getCursorSpelling)                                                                           \
    X(getCursorType)                                                                               \
    X(getCursorUSR)                                                                                \
    X(getDiagnostic)                                                                               \
    X(getDiagnosticSeverity)                                                                       \
    X(getDiagnosticSpelling)                                                                       \
    X(getExpansionLocation)                                                                        \
    X(getFileLocation)                                                                             \
    X(getFileName)                                                                                 \
    X(getInclusions)                                                                               \
    X(getLocationForOffset)                                                                        \
    X(getNumDiagnostics)                                                                           \
    X(getRange)                                                                                    \
    X(getRangeEnd)                                                                                 \
    X(getRangeStart)                                                                               \
    X(getSpecializedCursorTemplate)                                                                \
    X(getTokenLocation)                                                                            \
    X(getTranslationUnitCursor)                                                                    \
    X(getTypeSpelling)                                                                             \
    X(isConstQualifiedType)                                                                        \
    X(isCursorDefinition)                                                                          \
    X(isExpression)                                                                                \
    X(parseTranslationUnit2)                                                                       \
    X(tokenize)                                                                                    \
    X(visitChildren)

#define ZP_CLANG_MEMBER(name) typeof(clang_##name) *name;
extern struct zp_clang { ZP_CLANG_FUNCTIONS(ZP_CLANG_MEMBER) } zp_clang;

/* Prefers that major version. The first library that loads stays for good. */
bool zp_clang_load(int version, ecoprof_error *error);

/* Each takes the string over. The copy is for free(). */
char *zp_clang_text(CXString string);
uint64_t zp_clang_hash(CXString string);

#endif
