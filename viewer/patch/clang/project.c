/* Finds each file's flags, and keeps the last few trees, since each takes some 100 MB. */
#include "patch/clang/project.h"

enum { MAX_OPEN_TREES = 6, MAX_UNITS_TRIED = 12 };

static void add_listed_command(zp_project *project, CXCompileCommand command) {
    char *folder = zp_clang_text(zp_clang.CompileCommand_getDirectory(command));
    char *name = zp_clang_text(zp_clang.CompileCommand_getFilename(command));
    char *path = *name == '/' ? zp_format("%s", name) : zp_format("%s/%s", folder, name);
    zp_strings words = {0};
    for (unsigned i = 1; i < zp_clang.CompileCommand_getNumArgs(command); i++)
        ZP_PUSH(&words, zp_clang_text(zp_clang.CompileCommand_getArg(command, i)));
    if (!zp_ends_with(path, ".c"))
        zp_commands_add(&project->listed, zp_source_open(project->sources, path), folder, &words);
    zp_strings_free(&words);
    free(path);
    free(name);
    free(folder);
}

static bool read_database(zp_project *project, const char *folder) {
    /* Asked for one that is not there, libclang prints a complaint. */
    char *path = zp_format("%s/compile_commands.json", folder);
    CXCompilationDatabase_Error error;
    CXCompilationDatabase database =
        zp_source_open(project->sources, path)
            ? zp_clang.CompilationDatabase_fromDirectory(folder, &error)
            : NULL;
    free(path);
    if (!database) return false;
    CXCompileCommands commands = zp_clang.CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < zp_clang.CompileCommands_getSize(commands); i++)
        add_listed_command(project, zp_clang.CompileCommands_getCommand(commands, i));
    zp_clang.CompileCommands_dispose(commands);
    zp_clang.CompilationDatabase_dispose(database);
    return true;
}

zp_project zp_project_open(const zp_selection *mine, const char *folder, zp_texts *sources) {
    zp_project project = {mine, zp_format("%s", folder), sources,
                          zp_build_commands(mine->profile, sources),
                          .index = zp_clang.createIndex(0, 0)};
    if (!read_database(&project, ".")) read_database(&project, "build");
    return project;
}

void zp_project_close(zp_project *project) {
    for (size_t i = 0; i < project->units.count; i++) {
        zp_translation_unit *unit = project->units.items[i];
        zp_syntax_free(&unit->tree);
        free((void *)unit->files.items);
        free(unit->calls.items);
        free(unit->first_error);
        free(unit);
    }
    free((void *)project->units.items);
    zp_commands_free(&project->recorded);
    zp_commands_free(&project->listed);
    zp_clang.disposeIndex(project->index);
    free(project->folder);
}

zp_calls zp_calls_in(const zp_syntax *tree) {
    zp_calls calls = {0};
    ZP_EACH_NODE(node, tree) {
        if (node->kind != CXCursor_CallExpr) continue;
        CXCursor callee = zp_clang.getCursorReferenced(node->cursor);
        CXSourceLocation location = zp_clang.getCursorLocation(callee);
        if (callee.kind >= CXCursor_FirstRef || zp_clang.Location_isInSystemHeader(location) ||
            zp_clang.CXXConstructor_isCopyConstructor(callee) ||
            zp_clang.CXXConstructor_isMoveConstructor(callee) ||
            zp_node_is_named(node, "operator="))
            continue;
        zp_call call = {zp_clang_hash(zp_clang.getCursorSpelling(callee)),
                        zp_clang_hash(zp_clang.getTypeSpelling(zp_clang.getCursorType(callee))),
                        .is_const = zp_clang.CXXMethod_isConst(callee)};
        zp_clang.getExpansionLocation(location, NULL, &call.line, NULL, NULL);
        ZP_PUSH(&calls, call);
    }
    return calls;
}

static void close_oldest_tree(zp_project *project) {
    zp_translation_unit *oldest = NULL;
    size_t open_count = 0;
    for (size_t i = 0; i < project->units.count; i++) {
        zp_translation_unit *unit = project->units.items[i];
        if (!unit->tree.parsed) continue;
        open_count++;
        if (!oldest || unit->last_use < oldest->last_use) oldest = unit;
    }
    if (open_count >= MAX_OPEN_TREES) zp_syntax_free(&oldest->tree);
}

const zp_syntax *zp_project_tree(zp_project *project, zp_translation_unit *unit) {
    unit->last_use = ++project->use_count;
    if (unit->tree.parsed || unit->tree.first_error) return &unit->tree;
    close_oldest_tree(project);
    unit->tree = zp_syntax_parse(project->index, project->sources, unit->source, unit->command,
                                 &(zp_insertions){0});
    return &unit->tree;
}

zp_translation_unit *zp_project_unit(zp_project *project, const zp_source *source,
                                     const zp_command *lender) {
    for (size_t i = 0; i < project->units.count; i++)
        if (project->units.items[i]->source == source) return project->units.items[i];
    const zp_command *recorded = zp_commands_find(&project->recorded, source);
    const zp_command *own = recorded ?: zp_commands_find(&project->listed, source);
    zp_translation_unit *unit = zp_allocate(1, sizeof *unit);
    *unit = (zp_translation_unit){source, own ?: lender, .is_in_program = recorded != NULL};
    ZP_PUSH(&project->units, unit);
    const zp_syntax *tree = zp_project_tree(project, unit);
    for (size_t i = 0; i < tree->files.count; i++) ZP_PUSH(&unit->files, tree->files.items[i]);
    unit->calls = zp_calls_in(tree);
    unit->complaint_count = tree->complaint_count;
    unit->first_error = tree->first_error ? zp_format("%s", tree->first_error) : NULL;
    return unit;
}

/* Which units include a header is known only by parsing them. Those that name it go first. */
static zp_translation_unit *find_includer(zp_project *project, const zp_commands *commands,
                                          const zp_source *header) {
    size_t tried = 0;
    for (int should_name_it = 1; should_name_it >= 0; should_name_it--)
        for (size_t i = 0; i < commands->count && tried < MAX_UNITS_TRIED; i++) {
            const zp_command *command = &commands->items[i];
            if (zp_text_has_word(command->source->text, zp_base_name(header->path)) !=
                should_name_it)
                continue;
            zp_translation_unit *unit = zp_project_unit(project, command->source, command);
            if (zp_source_list_has(&unit->files, header)) return unit;
            tried++;
        }
    return NULL;
}

zp_translation_unit *zp_project_unit_with(zp_project *project, const zp_source *source) {
    if (zp_commands_find(&project->recorded, source) || zp_commands_find(&project->listed, source))
        return zp_project_unit(project, source, NULL);
    for (size_t i = 0; i < project->units.count; i++) {
        zp_translation_unit *unit = project->units.items[i];
        if (unit->is_in_program && zp_source_list_has(&unit->files, source)) return unit;
    }
    return find_includer(project, &project->recorded, source)
               ?: find_includer(project, &project->listed, source);
}
