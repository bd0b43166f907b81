/* Plans a change for each proven fix, tries them, and keeps the insertions of those that pass. */
#include "patch/clang/mend.h"

#include <ctype.h>

#include "analysis/costs/ownership.h"
#include "patch/clang/change.h"
#include "terminal/progress.h"

static bool may_edit(zp_change *change, const zp_project *project, const zp_source *source) {
    const char *name = zp_base_name(source->path),
               *path = zp_source_path_in(source, project->folder);
    if (!path) return zp_decline(change, "%s is outside the working folder", source->path);
    for (const char *at = path; *at; at++)
        if (iscntrl((unsigned char)*at)) return zp_decline(change, "a diff cannot name %s", name);
    return zp_file_is_own(&project->mine->filters, source->path, change->copy.source->path) ||
           zp_decline(change, "%s is a library's file", name);
}

static bool find_copy(zp_change *change, zp_project *project) {
    const ecoprof *profile = project->mine->profile;
    const char *path = ecoprof_text(profile, change->fix->file), *name = zp_base_name(path);
    const zp_source *source = zp_source_open(project->sources, path);
    if (!source) return zp_decline(change, "%s cannot be read", path);
    change->copy = zp_source_place(source, change->fix->line, change->fix->column);
    change->is_stale = zp_build_has_changed(profile, source, source);
    if (change->is_stale) return zp_decline(change, "%s has changed since the build", name);
    if (!may_edit(change, project, source)) return false;
    zp_progress_show("parsing %s", name);
    zp_translation_unit *unit = zp_project_unit_with(project, source);
    if (!unit)
        return zp_decline(change,
                          "neither the profile nor a compile_commands.json here or in build/ says "
                          "how %s is compiled",
                          name);
    return zp_change_involve(change, project, unit);
}

static void plan(zp_change *change, zp_project *project, const zp_advice_list *advice) {
    if (!find_copy(change, project)) return;
    const char *variable = ecoprof_text(project->mine->profile, change->fix->variable);
    const zp_syntax *tree = zp_project_tree(project, change->units.items[0]);
    if (change->fix->kind == ZP_FIX_VARIABLE)
        zp_plan_variable(change, tree, variable);
    else if (change->fix->kind == ZP_FIX_MOVE)
        zp_plan_move(change, tree, variable);
    else
        zp_plan_parameter(change, project, advice);
    for (size_t i = 0; i < change->insertions.count; i++)
        may_edit(change, project, change->insertions.items[i].source);
}

bool zp_mend(const zp_selection *mine, const zp_advice_list *advice, zp_patch *patch,
             ecoprof_error *error) {
    if (!zp_clang_load(zp_build_clang_version(mine->profile), error)) return false;
    zp_project project = zp_project_open(mine, patch->folder, &patch->sources);
    zp_change *changes = zp_allocate(advice->count, sizeof *changes);
    size_t count = 0;
    for (size_t i = 0; i < advice->count; i++) {
        if (advice->items[i].fix.kind == ZP_FIX_NONE) continue;
        changes[count].fix = &advice->items[i].fix;
        plan(&changes[count++], &project, advice);
    }
    zp_progress_show("compiling the changes");
    zp_changes_try(&project, changes, count);
    zp_change *change = changes;
    for (size_t i = 0; i < advice->count; i++) {
        if (advice->items[i].fix.kind == ZP_FIX_NONE) continue;
        for (size_t k = 0; !change->refusal && k < change->insertions.count; k++)
            zp_insertions_add(&patch->insertions, change->insertions.items[k]);
        patch->refusals.items[i] = change->refusal;
        patch->is_applied[i] = change->is_stale && zp_change_is_applied(change, &project);
        patch->is_stale |= change->is_stale;
        free(change->insertions.items);
        free((void *)change->units.items);
        change++;
    }
    free(changes);
    zp_project_close(&project);
    return true;
}
