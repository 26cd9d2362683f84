#include "viewer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mesh.h"
#include "mixer.h"
#include "preview.h"
#include "problems.h"
#include "subject.h"
#include "texture.h"

/* The light of a subject that no scene names. */
static const viewer_scene studio = {
    .level = AB_NO_SLOT,
    .sky = AB_NO_SLOT,
    .ambience = AB_NO_SLOT,
    .script = AB_NO_SLOT,
    .to_sun = {-0.3f, 0.7f, 0.6f},
    .sun_color = {1.7f, 1.6f, 1.4f},
    .sky_color = {0.45f, 0.52f, 0.62f},
    .ground_color = {0.2f, 0.19f, 0.17f},
    .exposure = 0.8f,
    .view_distance = INFINITY,
};

static const viewer_scene *scene_of(const struct viewer *v) {
    const viewer_scene *scene = viewer_get_scene(v->store, v->scene);
    return scene ? scene : &studio;
}

static ab_handle in_scene(const struct viewer *v, ab_slot slot) { return ab_reference(v->store, v->scene, slot); }

static void read_script(struct viewer *v) {
    ab_handle script = in_scene(v, scene_of(v)->script);
    size_t size = 0;
    const void *bytes = ab_bytes(v->store, script, &size);
    script_read(&v->script, v->store, name_of(v->store, script), bytes, bytes ? size : 0);
}

/* The hooks have already given textures, meshes and sounds their new bytes. */
static void on_change(void *user, const ab_change *change) {
    struct viewer *v = user;
    v->changed = true;
    v->shaders_changed |= !strcmp(change->type, "shader");
    if (change->kind == AB_CHANGE_REPLACED || change->kind == AB_CHANGE_ADDED) printf("reloaded %s\n", change->name);
}

static void on_errors(void *user, const char *text) {
    struct viewer *v = user;
    v->changed = true;
    snprintf(v->build_errors, sizeof v->build_errors, "%s", text);
}

static void on_state(void *user, ab_reload_state state, const char *detail) {
    struct viewer *v = user;
    v->changed |= state == AB_RELOAD_REFUSED || *v->refusal;
    snprintf(v->refusal, sizeof v->refusal, "%s", state == AB_RELOAD_REFUSED ? detail : "");
    printf("%s\n", state == AB_RELOAD_CONNECTED ? "connected to watch" : detail);
}

static void on_arrival(void *user, const ab_cell *cell) {
    const struct viewer *v = user;
    if (cell->result == AB_OK) return;
    ab_handle again; /* to hear why */
    if (ab_load(v->store, cell->id, &again) == AB_OK) ab_release(v->store, again);
    else problem("cell %d_%d: %s", cell->x, cell->z, ab_store_error(v->store));
}

static void on_leaving(void *user, const ab_cell *cell) {
    struct viewer *v = user;
    (void)cell;
    v->cell_left = true;
}

static void add_cells(struct viewer *v, const ab_level *level, bool wait) {
    float reach = scene_of(v) == &studio ? 8 * level->cell_size : scene_of(v)->view_distance;
    ab_streamer_move(v->streamer, v->camera.eye.x, v->camera.eye.z, reach);
    if (wait) ab_streamer_wait(v->streamer);
    size_t count = ab_streamer_cells(v->streamer, NULL, 0);
    ab_cell *cells = resized(NULL, count, sizeof *cells);
    ab_streamer_cells(v->streamer, cells, count);
    for (size_t i = 0; i < count; i++) world_add(&v->world, cells[i].entities);
    free(cells);
    if (v->cell_left) ab_collect(v->store);
    v->cell_left = false;
    v->cells = count;
}

static void gather(struct viewer *v, double time, bool wait) {
    const ab_level *level = ab_get_level(v->store, v->subject);
    world_clear(&v->world, time);
    world_add(&v->world, level ? ab_reference(v->store, v->subject, level->entities) : v->subject);
    if (!v->steered && v->world.camera_fov > 0) v->camera = camera_at(&v->world.camera, v->world.camera_fov);
    if (level) add_cells(v, level, wait);
}

/* Starts at --camera, or else at the subject's own, or else where all of it shows. */
static void place_camera(struct viewer *v) {
    const struct options *o = &v->options;
    const ab_level *level = ab_get_level(v->store, v->subject);
    v->camera = (struct camera){.eye = level ? vec3_of(level->bounds.center) : (vec3){0}, .fov = 0.8f};
    v->steered = o->has_camera;
    if (o->has_camera) {
        v->camera.eye = (vec3){(float)o->camera[0], (float)o->camera[1], (float)o->camera[2]};
        v->camera.yaw = (float)o->camera[3] * PI / 180;
        v->camera.pitch = (float)o->camera[4] * PI / 180;
    }
    gather(v, o->time, true);
    struct sphere bounds = world_bounds(&v->world);
    v->speed = level ? fminf(bounds.radius, 5) : bounds.radius;
    if (o->has_camera || v->world.camera_fov > 0) return;
    if (v->world.item_count > 0) v->camera = camera_framing(bounds, (float)o->width / (float)o->height);
    else v->camera.fov = PI / 2;
}

bool viewer_open(struct viewer *v, const struct options *options) {
    *v = (struct viewer){.options = *options};
    if (ab_store_create(NULL, &v->store) != AB_OK || ab_register_type(v->store, viewer_type_of_scene()) != AB_OK ||
        textures_register(v->store) != AB_OK || meshes_register(v->store) != AB_OK ||
        sounds_register(v->store) != AB_OK) {
        problem("out of memory");
        return false;
    }
    if (!subject_open(v->store, options, &v->subject, &v->scene)) return false;

    ab_streamer_options streaming = {.on_arrive = on_arrival, .on_leave = on_leaving, .user = v};
    ab_reload_options reloading = {
        .file = options->watch, .on_change = on_change, .on_errors = on_errors, .on_state = on_state, .user = v};
    if ((ab_get_level(v->store, v->subject) &&
         ab_streamer_create(v->store, v->subject, &streaming, &v->streamer) != AB_OK) ||
        (options->watch && ab_reload_connect(v->store, &reloading) != AB_OK)) {
        problem("%s", ab_store_error(v->store));
        return false;
    }
    programs_link(&v->programs, v->store);
    renderer_init(&v->renderer);
    flat_init(&v->flat);
    read_script(v);
    v->world = (struct world){.store = v->store, .script = &v->script, .clip = options->clip};
    place_camera(v);
    return true;
}

bool viewer_update(struct viewer *v, double time, bool wait) {
    /* OpenGL has copied all that the last frame gave it. */
    ab_frame_done(v->store, v->frame);
    v->changed = v->shaders_changed = false;
    v->frame = ab_update(v->store);
    if (v->changed) {
        problems_clear();
        problem("%s", v->refusal);
        problem("%s", v->build_errors);
        if (v->shaders_changed || v->programs.faulty) programs_link(&v->programs, v->store);
        read_script(v);
        ab_collect(v->store);
    }
    gather(v, time, wait);
    return v->changed;
}

void viewer_draw(struct viewer *v) {
    bool is_flat = has_preview(v->store, v->subject);
    if (!is_flat) {
        ab_handle sky = ab_get_texture(v->store, v->subject) ? v->subject : in_scene(v, scene_of(v)->sky);
        renderer_draw(&v->renderer, &(struct shot){&v->options, &v->programs, &v->world, &v->camera, scene_of(v), sky});
    }
    flat_begin(&v->flat, v->programs.linked[FLAT], v->options.width, v->options.height);
    if (is_flat) preview_draw(&v->flat, v->store, v->subject, v->world.time);
    flat_alert(&v->flat, problems_text());
}

void viewer_mix(struct viewer *v, uint64_t first_frame, int16_t *samples, size_t frames) {
    ab_handle ambience = ab_get_audio(v->store, v->subject) ? v->subject : in_scene(v, scene_of(v)->ambience);
    mix(v->store, ambience, &v->script, first_frame, samples, frames);
}

void viewer_close(struct viewer *v) {
    script_free(&v->script, v->store);
    world_free(&v->world);
    ab_streamer_destroy(v->streamer);
    ab_store_destroy(v->store);
}
