#include "world.h"

#include <stdlib.h>
#include <string.h>

#include "problems.h"

enum { MOST_TARGETS = 256, MOST_NESTING = 64 };

/* A prefab as it is being added. */
struct pose {
    ab_handle handle;
    const ab_prefab *prefab;
    const ab_clip *clip;
    float seconds;
    ab_matrix *matrices; /* of its nodes, in the world */
};

void world_clear(struct world *world, double time) {
    world->item_count = world->joint_count = 0;
    world->camera_fov = 0;
    world->time = time;
}

static void add_item(struct world *world, struct item item, ab_matrix matrix) {
    vec3 x = column(&matrix, 0), y = column(&matrix, 1), z = column(&matrix, 2);
    item.matrix = matrix;
    item.scale = fmaxf(length(x), fmaxf(length(y), length(z)));
    item.mirrored = dot(cross(x, y), z) < 0;
    item.bounds.center = transformed(&matrix, vec3_of(item.mesh->bounds.center));
    item.bounds.radius = item.mesh->bounds.radius * item.scale;
    if (world->item_count == world->item_capacity) {
        world->item_capacity = 2 * world->item_capacity + 64;
        world->items = resized(world->items, world->item_capacity, sizeof item);
    }
    world->items[world->item_count++] = item;
}

/* Weights come from the clip, or else from the node, or else from the mesh. */
static void choose_morphs(struct item *item, const ab_prefab_node *node, const struct pose *pose) {
    float weights[MOST_TARGETS];
    uint32_t count = item->mesh->targets.count < MOST_TARGETS ? item->mesh->targets.count : MOST_TARGETS;
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = i < node->weights.count ? ab_prefab_node_weights(node)[i] : ab_mesh_targets(item->mesh)[i].weight;
    }
    ab_track_sample(ab_clip_find(pose->clip, node->id, AB_TRACK_PROPERTY_WEIGHTS), pose->seconds, weights, count);
    for (uint32_t i = 0; i < count; i++) {
        struct morph next = {i, weights[i]};
        for (int place = 0; place < MORPHS; place++) {
            struct morph kept = item->morphs[place];
            if (fabsf(next.weight) <= fabsf(kept.weight)) continue;
            item->morphs[place] = next;
            next = kept;
        }
    }
}

/* Returns the index of the skin's first joint, or -1. */
static int add_joints(struct world *world, const struct pose *pose, const ab_prefab_skin *skin) {
    const ab_skeleton *skeleton =
        ab_get_skeleton(world->store, ab_reference(world->store, pose->handle, skin->skeleton));
    if (!skeleton || skin->nodes.count == 0 || skeleton->joints.count != skin->nodes.count) return -1;
    size_t first = world->joint_count;
    world->joint_count += skin->nodes.count;
    world->joints = resized(world->joints, world->joint_count, sizeof *world->joints);
    for (uint32_t i = 0; i < skin->nodes.count; i++) {
        ab_matrix inverse_bind;
        memcpy(inverse_bind.m, ab_skeleton_joints(skeleton)[i].inverse_bind, sizeof inverse_bind.m);
        world->joints[first + i] = ab_matrix_multiply(&pose->matrices[ab_prefab_skin_nodes(skin)[i]], &inverse_bind);
    }
    return (int)first;
}

static ab_transform transform_of(const float *translation, const float *rotation, const float *scale) {
    ab_transform t;
    memcpy(t.translation, translation, sizeof t.translation);
    memcpy(t.rotation, rotation, sizeof t.rotation);
    memcpy(t.scale, scale, sizeof t.scale);
    return t;
}

static ab_matrix within(const ab_matrix *parent, ab_transform transform) {
    ab_matrix local = ab_transform_matrix(&transform);
    return ab_matrix_multiply(parent, &local);
}

static void add_mesh(struct world *world, const struct pose *pose, const ab_prefab_node *node,
                     const ab_matrix *matrix) {
    struct item item = {.handle = ab_reference(world->store, pose->handle, node->mesh), .first_joint = -1};
    item.mesh = ab_get_mesh(world->store, item.handle);
    if (!item.mesh) return;
    if (item.mesh->targets.count > 0) choose_morphs(&item, node, pose);
    if (node->skin >= 0) item.first_joint = add_joints(world, pose, &ab_prefab_skins(pose->prefab)[node->skin]);
    if (item.first_joint >= 0) {
        add_item(world, item, world->joints[item.first_joint]); /* roughly where it is */
        return;
    }
    if (node->instances.count == 0) add_item(world, item, *matrix);
    for (uint32_t i = 0; i < node->instances.count; i++) {
        const ab_mesh_instance *copy = &ab_prefab_node_instances(node)[i];
        add_item(world, item, within(matrix, transform_of(copy->translation, copy->rotation, copy->scale)));
    }
}

/* owner is the name of the node that nests the prefab. */
static void choose_clip(const struct world *world, struct pose *pose, const char *owner) {
    if (pose->prefab->clips.count == 0) return;
    double elapsed = world->time;
    const char *name = script_clip(world->script, owner, world->time, &elapsed);
    if (!name) name = world->clip;
    for (uint32_t i = 0; i < pose->prefab->clips.count && !pose->clip; i++) {
        const ab_prefab_clip *clip = &ab_prefab_clips(pose->prefab)[i];
        if (name && strcmp(name, ab_prefab_clip_name(clip)) != 0) continue;
        pose->clip = ab_get_clip(world->store, ab_reference(world->store, pose->handle, clip->clip));
    }
    if (pose->clip) {
        pose->seconds = pose->clip->duration > 0 ? (float)fmod(elapsed, pose->clip->duration) : 0;
    } else if (name) {
        problem("%s has no clip \"%s\": its first is \"%s\"", name_of(world->store, pose->handle), name,
                ab_prefab_clip_name(ab_prefab_clips(pose->prefab)));
    }
}

static void add_prefab(struct world *world, ab_handle handle, const ab_matrix *origin, const char *owner, int depth) {
    struct pose pose = {.handle = handle, .prefab = ab_get_prefab(world->store, handle)};
    if (!pose.prefab || depth > MOST_NESTING) return;
    const ab_prefab_node *nodes = ab_prefab_nodes(pose.prefab);
    uint32_t count = pose.prefab->nodes.count;
    choose_clip(world, &pose, owner);

    /* A skin's joints may come after its mesh, so all are placed first. */
    pose.matrices = resized(NULL, count, sizeof *pose.matrices);
    for (uint32_t i = 0; i < count; i++) {
        ab_transform transform = transform_of(nodes[i].translation, nodes[i].rotation, nodes[i].scale);
        ab_clip_apply(pose.clip, nodes[i].id, pose.seconds, &transform);
        script_move(world->script, &nodes[i], world->time, &transform);
        pose.matrices[i] = within(nodes[i].parent < 0 ? origin : &pose.matrices[nodes[i].parent], transform);
    }
    for (uint32_t i = 0; i < count; i++) {
        const ab_prefab_node *node = &nodes[i];
        if (node->mesh != AB_NO_SLOT) add_mesh(world, &pose, node, &pose.matrices[i]);
        if (node->prefab != AB_NO_SLOT) {
            ab_handle nested = ab_reference(world->store, handle, node->prefab);
            add_prefab(world, nested, &pose.matrices[i], ab_prefab_node_name(node), depth + 1);
        }
        const ab_camera *camera = node->camera >= 0 ? &ab_prefab_cameras(pose.prefab)[node->camera] : NULL;
        if (camera && camera->projection == AB_PROJECTION_PERSPECTIVE && depth == 0 && world->camera_fov == 0) {
            world->camera = pose.matrices[i];
            world->camera_fov = camera->y_fov;
        }
    }
    free(pose.matrices);
}

void world_add(struct world *world, ab_handle asset) {
    ab_matrix origin = identity();
    struct item item = {.handle = asset, .mesh = ab_get_mesh(world->store, asset), .first_joint = -1};
    if (item.mesh) add_item(world, item, origin);
    add_prefab(world, asset, &origin, "", 0);
}

struct sphere world_bounds(const struct world *world) {
    vec3 low = {INFINITY, INFINITY, INFINITY}, high = scaled(low, -1);
    for (size_t i = 0; i < world->item_count; i++) {
        const struct item *item = &world->items[i];
        const ab_bounds *box = &item->mesh->bounds;
        for (int corner = 0; corner < 8; corner++) {
            vec3 p = transformed(&item->matrix, (vec3){corner & 1 ? box->low[0] : box->high[0],
                                                       corner & 2 ? box->low[1] : box->high[1],
                                                       corner & 4 ? box->low[2] : box->high[2]});
            low = (vec3){fminf(low.x, p.x), fminf(low.y, p.y), fminf(low.z, p.z)};
            high = (vec3){fmaxf(high.x, p.x), fmaxf(high.y, p.y), fmaxf(high.z, p.z)};
        }
    }
    if (world->item_count == 0) return (struct sphere){{0, 0, 0}, 1};
    return (struct sphere){moved(low, minus(high, low), 0.5f), fmaxf(length(minus(high, low)) / 2, 1e-6f)};
}

void world_free(struct world *world) {
    free(world->items);
    free(world->joints);
}
