#include "render.h"

#include "batches.h"
#include "problems.h"
#include "texture.h"

enum { SHADOW_MAPS = 2, JOINTS_IN_A_ROW = 256 };

/* A vec4 whose last number is unused. */
typedef struct padded {
    vec3 v;
    float unused;
} padded;

/* The block Frame of shaders/frame.glsl. */
struct frame {
    ab_matrix view_projection, to_shadow[SHADOW_MAPS];
    padded eye, right, up, forward;
    padded to_sun, sun_color, sky_color, ground_color, fog_color;
    float shadow_texel[SHADOW_MAPS], z_near, z_far;
    float fog_density, sunbeams, exposure;
    int32_t antialias, sky_kind, padding[3];
};

static GLuint new_texture(enum unit unit, GLenum target, GLint min_filter, GLint mag_filter) {
    GLuint name;
    glGenTextures(1, &name);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, name);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, min_filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, mag_filter);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return name;
}

/* Each of these textures stays bound to a unit of its own. */
void renderer_init(struct renderer *r) {
    glGenVertexArrays(1, &r->vertex_array);
    glGenFramebuffers(1, &r->framebuffer);
    glGenFramebuffers(1, &r->shadow_framebuffer);
    glGenBuffers(1, &r->frame_block);
    glGenBuffers(1, &r->draw_block);
    glGenBuffers(1, &r->instances);
    r->light = new_texture(LIGHT_UNIT, GL_TEXTURE_2D, GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR);
    r->depths = new_texture(DEPTHS_UNIT, GL_TEXTURE_2D, GL_NEAREST, GL_NEAREST);
    r->joints = new_texture(JOINTS_UNIT, GL_TEXTURE_2D, GL_NEAREST, GL_NEAREST);
    r->shadows = new_texture(SHADOWS_UNIT, GL_TEXTURE_2D_ARRAY, GL_LINEAR, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
    glTexParameterfv(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BORDER_COLOR, (float[4]){1, 1, 1, 1});
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glDepthFunc(GL_LEQUAL);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
}

static void resize(struct renderer *r, int width, int height) {
    if (width == r->width && height == r->height) return;
    r->width = width;
    r->height = height;
    r->shadow_size = (int)clamped(2 * (float)height, 256, 4096);
    glActiveTexture(GL_TEXTURE0 + LIGHT_UNIT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, width, height, 0, GL_RGBA, GL_FLOAT, NULL);
    glActiveTexture(GL_TEXTURE0 + DEPTHS_UNIT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, width, height, 0, GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    glActiveTexture(GL_TEXTURE0 + SHADOWS_UNIT);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, r->shadow_size, r->shadow_size, SHADOW_MAPS, 0,
                 GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    glBindFramebuffer(GL_FRAMEBUFFER, r->framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, r->light, 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, r->depths, 0);
}

static void upload_joints(const struct world *world) {
    GLsizei count = (GLsizei)world->joint_count;
    glActiveTexture(GL_TEXTURE0 + JOINTS_UNIT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, 4 * JOINTS_IN_A_ROW, count / JOINTS_IN_A_ROW + 1, 0, GL_RGBA, GL_FLOAT,
                 NULL);
    for (GLsizei first = 0; first < count; first += JOINTS_IN_A_ROW) {
        GLsizei in_row = count - first < JOINTS_IN_A_ROW ? count - first : JOINTS_IN_A_ROW;
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, first / JOINTS_IN_A_ROW, 4 * in_row, 1, GL_RGBA, GL_FLOAT,
                        &world->joints[first]);
    }
}

static void aim_camera(struct frame *f, const struct camera *camera, float aspect, struct sphere bounds) {
    vec3 forward = camera_forward(camera), right = camera_right(camera), up = cross(right, forward);
    float half_height = tanf(camera->fov / 2), half_width = half_height * aspect;
    float farthest = 1.5f * (length(minus(bounds.center, camera->eye)) + bounds.radius);
    float nearest = fminf(farthest / 2000, 0.25f + farthest / 100000), span = farthest - nearest;
    ab_matrix view = measuring(camera->eye, scaled(right, 1 / half_width), scaled(up, 1 / half_height), forward);
    ab_matrix projection = {
        {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, (farthest + nearest) / span, 1, 0, 0, -2 * farthest * nearest / span, 0}};
    f->view_projection = ab_matrix_multiply(&projection, &view);
    f->eye.v = camera->eye;
    f->right.v = scaled(right, half_width);
    f->up.v = scaled(up, half_height);
    f->forward.v = forward;
    f->z_near = nearest;
    f->z_far = farthest;
}

/* Fits a shadow map around what lies within reach of the eye, or around all the world. */
static void aim_sun(struct frame *f, int map, int size, float reach, struct sphere bounds) {
    struct sphere area = {moved(f->eye.v, f->forward.v, 0.5f * reach), 0.6f * reach};
    if (bounds.radius < area.radius) area = (struct sphere){bounds.center, 1.2f * bounds.radius};
    vec3 x = unit(cross((vec3){0.001f, 1, 0}, f->to_sun.v)), y = cross(f->to_sun.v, x);
    float texel = f->shadow_texel[map] = 2 * area.radius / (float)size;
    /* Moving by whole texels keeps the shadows' edges still. */
    area.center = moved(area.center, x, -fmodf(dot(area.center, x), texel));
    area.center = moved(area.center, y, -fmodf(dot(area.center, y), texel));
    f->to_shadow[map] = measuring(area.center, scaled(x, 1 / area.radius), scaled(y, 1 / area.radius),
                                  scaled(f->to_sun.v, -0.5f / fmaxf(bounds.radius, area.radius)));
}

static struct frame describe(const struct renderer *r, const struct shot *shot) {
    const viewer_scene *scene = shot->scene;
    struct frame f = {
        .to_sun.v = unit(vec3_of(scene->to_sun)),
        .sun_color.v = vec3_of(scene->sun_color),
        .sky_color.v = vec3_of(scene->sky_color),
        .ground_color.v = vec3_of(scene->ground_color),
        .fog_color.v = vec3_of(scene->fog_color),
        .fog_density = scene->fog_density,
        .sunbeams = scene->sunbeams,
        .exposure = scene->exposure,
        .antialias = shot->options->antialias,
    };
    struct sphere bounds = world_bounds(shot->world);
    aim_camera(&f, shot->camera, (float)r->width / (float)r->height, bounds);
    float reach = fminf(f.z_far, scene->view_distance);
    aim_sun(&f, 0, r->shadow_size, reach / 4, bounds);
    aim_sun(&f, 1, r->shadow_size, reach, bounds);

    const ab_sampler around = {.wrap_v = AB_SAMPLER_WRAP_CLAMP};
    if (texture_bind(shot->world->store, shot->sky, 1, PANORAMA_UNIT, around)) f.sky_kind = 1;
    if (texture_bind(shot->world->store, shot->sky, 6, CUBE_UNIT, around)) f.sky_kind = 2;
    return f;
}

static void set_frame(const struct renderer *r, const struct frame *f) {
    glBindBufferBase(GL_UNIFORM_BUFFER, FRAME_BLOCK, r->frame_block);
    glBufferData(GL_UNIFORM_BUFFER, sizeof *f, f, GL_STREAM_DRAW);
}

static void draw_shadows(const struct renderer *r, const struct shot *shot, const struct mesh_pass *pass,
                         struct frame f) {
    glBindFramebuffer(GL_FRAMEBUFFER, r->shadow_framebuffer);
    glDrawBuffer(GL_NONE);
    glViewport(0, 0, r->shadow_size, r->shadow_size);
    glUseProgram(shot->programs->linked[SHADOW]);
    glEnable(GL_DEPTH_CLAMP);
    for (int map = 0; map < SHADOW_MAPS; map++) {
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, r->shadows, 0, map);
        glClear(GL_DEPTH_BUFFER_BIT);
        f.view_projection = f.to_shadow[map];
        set_frame(r, &f);
        if (pass->without & SHADOWS) continue;
        batches_draw(pass, shot->world, &(struct view){f.view_projection, f.eye.v, .pixel = f.shadow_texel[map]});
    }
    glDisable(GL_DEPTH_CLAMP);
}

static void cover_screen(GLuint program) {
    glUseProgram(program);
    glDisable(GL_CULL_FACE);
    for (GLuint location = 0; location < 16; location++) glDisableVertexAttribArray(location);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void renderer_draw(struct renderer *r, const struct shot *shot) {
    const struct options *o = shot->options;
    const GLuint *programs = shot->programs->linked;
    struct mesh_pass pass = {shot->world->store, r->draw_block, r->instances, .without = o->without};
    resize(r, o->width * o->antialias, o->height * o->antialias);
    glBindFramebuffer(GL_FRAMEBUFFER, r->framebuffer);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        problem("the driver cannot draw %dx%d samples: lower --size or --antialias", r->width, r->height);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        return;
    }
    struct frame f = describe(r, shot);
    upload_joints(shot->world);
    glBindVertexArray(r->vertex_array);
    glEnable(GL_DEPTH_TEST);
    glDisable(GL_BLEND);
    draw_shadows(r, shot, &pass, f);

    struct view view = {f.view_projection, f.eye.v, .pixel_growth = 2 * length(f.up.v) / (float)o->height};
    set_frame(r, &f);
    glBindFramebuffer(GL_FRAMEBUFFER, r->framebuffer);
    glViewport(0, 0, r->width, r->height);
    glClear(GL_DEPTH_BUFFER_BIT);
    glUseProgram(programs[SURFACE]);
    r->triangles = batches_draw(&pass, shot->world, &view);
    glDepthMask(GL_FALSE);
    cover_screen(programs[SKY]);
    glEnable(GL_BLEND);
    glUseProgram(programs[SURFACE]);
    pass.blended = true;
    r->triangles += batches_draw(&pass, shot->world, &view);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);

    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, o->width, o->height);
    glDisable(GL_DEPTH_TEST);
    glActiveTexture(GL_TEXTURE0 + LIGHT_UNIT);
    glGenerateMipmap(GL_TEXTURE_2D); /* for the bloom */
    cover_screen(programs[PRESENT]);
}
