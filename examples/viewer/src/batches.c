#include "batches.h"

#include <stdlib.h>

#include "options.h"
#include "problems.h"

/* Tests a sphere against the four sides of the view. */
static bool in_view(const ab_matrix *view_projection, struct sphere bounds) {
    const float *m = view_projection->m;
    for (int side = 0; side < 4; side++) {
        const float *row = &m[side / 2], sign = side % 2 ? 1 : -1;
        vec3 inward = {m[3] + sign * row[0], m[7] + sign * row[4], m[11] + sign * row[8]};
        if (dot(inward, bounds.center) + m[15] + sign * row[12] < -bounds.radius * length(inward)) return false;
    }
    return true;
}

/* The coarsest level that strays by no more than a pixel. */
static uint32_t choose_lod(const struct item *item, float pixel) {
    uint32_t chosen = UINT32_MAX;
    for (uint32_t i = 0; i < item->mesh->submeshes.count; i++) {
        const ab_submesh *submesh = &ab_mesh_submeshes(item->mesh)[i];
        uint32_t lod = 0;
        while (lod + 1 < submesh->lods.count && ab_submesh_lods(submesh)[lod + 1].deviation * item->scale <= pixel)
            lod++;
        if (lod < chosen) chosen = lod;
    }
    return chosen;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int far_first(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    return ORDER(b->distance, a->distance);
}

/* By batch, and then near first, so that the depth test saves the most. */
static int by_batch(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    int order = ORDER(a->lod, b->lod);
    if (!order) order = ORDER((uintptr_t)a->mesh, (uintptr_t)b->mesh);
    if (!order) order = ORDER(a->mirrored, b->mirrored);
    return order ? order : far_first(b, a);
}

static bool is_rigid(const struct item *item) { return item->first_joint < 0 && item->morphs[0].weight == 0; }

static bool same_batch(const struct item *a, const struct item *b) {
    return a->handle.index == b->handle.index && a->lod == b->lod && a->mirrored == b->mirrored && is_rigid(a) &&
           is_rigid(b);
}

size_t batches_draw(const struct mesh_pass *pass, const struct world *world, const struct view *view) {
    struct item *seen = resized(NULL, world->item_count, sizeof *seen);
    size_t count = 0, triangles = 0;
    for (size_t i = 0; i < world->item_count; i++) {
        struct item item = world->items[i];
        /* Bounds hold only for a mesh at rest. */
        if (is_rigid(&item) && !in_view(&view->view_projection, item.bounds)) continue;
        if (pass->blended && !mesh_blends(pass->store, &item)) continue;
        item.distance = length(minus(item.bounds.center, view->eye));
        float pixel = view->pixel + view->pixel_growth * fmaxf(item.distance - item.bounds.radius, 0);
        item.lod = pass->without & LODS ? 0 : choose_lod(&item, pixel);
        seen[count++] = item;
    }
    qsort(seen, count, sizeof *seen, pass->blended ? far_first : by_batch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        do end++;
        while (end < count && same_batch(&seen[first], &seen[end]));
        triangles += mesh_draw(pass, &seen[first], end - first);
    }
    free(seen);
    return triangles;
}
