#include "programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problems.h"

static const char *const files[PROGRAM_COUNT] = {"flat.glsl", "present.glsl", "shadow.glsl", "sky.glsl",
                                                 "surface.glsl"};

/* In the order of enum unit. */
static const char *const samplers[] = {"base_color_map", "metallic_roughness_map",
                                       "normal_map",     "occlusion_map",
                                       "emissive_map",   "joints",
                                       "shadows",        "panorama",
                                       "cube",           "light",
                                       "depths"};

/* A stage's source, in the pieces that glShaderSource takes. */
enum { MOST_PIECES = 32 };
struct pieces {
    const char *texts[MOST_PIECES];
    GLint sizes[MOST_PIECES];
    GLsizei count;
};

static void add(struct pieces *p, const char *text, size_t size) {
    if (p->count == MOST_PIECES) return;
    p->texts[p->count] = text;
    p->sizes[p->count++] = (GLint)size;
}

/* Every source's #version gives way to this one. What spirv-cross writes for GLSL ES
 * 3.00 is also valid as GLSL 3.30, which more drivers take. */
static struct pieces preamble(int stage) {
    static const char *const texts[] = {"#version 330 core\n#define ABUILD_VERTEX\n",
                                        "#version 330 core\n#define ABUILD_FRAGMENT\n"};
    struct pieces p = {0};
    add(&p, texts[stage], strlen(texts[stage]));
    return p;
}

static void add_built_in(struct pieces *p, const char *name, size_t name_size) {
    static const char include[] = "\n#include \"";
    const struct shader_source *source = shader_sources;
    while (source->name && strncmp(source->name, name, name_size) != 0) source++;
    if (!source->name) return;
    const char *text = source->text, *found;
    if (!strncmp(text, "#version", 8)) text += strcspn(text, "\n");
    while ((found = strstr(text, include))) {
        add(p, text, (size_t)(found + 1 - text));
        text = found + strlen(include);
        add_built_in(p, text, strcspn(text, "\""));
        text += strcspn(text, "\n");
    }
    add(p, text, strlen(text));
}

static void add_cooked(struct pieces *p, const ab_shader *shader, int stage) {
    const ab_shader_stage *code = &ab_shader_stages(shader)[stage];
    const char *text = (const char *)ab_shader_stage_text(code, ab_section_of(shader, AB_SECTION_TEMPORARY));
    const char *body = code->text.count ? memchr(text, '\n', code->text.count) : NULL;
    if (body) add(p, body, code->text.count - 1 - (size_t)(body - text));
}

static void bind_resources(GLuint program) {
    static const char *const blocks[] = {[FRAME_BLOCK] = "Frame", [DRAW_BLOCK] = "Draw"};
    glUseProgram(program);
    for (GLint i = 0; i < (GLint)(sizeof samplers / sizeof *samplers); i++) {
        glUniform1i(glGetUniformLocation(program, samplers[i]), i);
    }
    for (GLuint i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        GLuint index = glGetUniformBlockIndex(program, blocks[i]);
        if (index != GL_INVALID_INDEX) glUniformBlockBinding(program, index, i);
    }
}

/* Returns 0 if the driver refuses it. cooked may be NULL. */
static GLuint build(const char *file, const ab_shader *cooked) {
    char log[2048] = "";
    GLint ok = GL_TRUE;
    GLuint program = glCreateProgram();
    for (int stage = 0; stage < 2 && ok; stage++) {
        struct pieces p = preamble(stage);
        if (cooked) add_cooked(&p, cooked, stage);
        else add_built_in(&p, file, strlen(file));
        GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, p.count, p.texts, p.sizes);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    if (ok) {
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &ok);
        glGetProgramInfoLog(program, sizeof log, NULL, log);
    }
    if (!ok) {
        problem("the driver refuses the %s %s:\n%s", cooked ? "cooked" : "built-in", file, log);
        glDeleteProgram(program);
        return 0;
    }
    bind_resources(program);
    return program;
}

static const ab_shader *find_cooked(ab_store *store, const char *file, ab_handle *handle) {
    char name[64];
    ab_entry entry;
    snprintf(name, sizeof name, "viewer/shaders/%s", file);
    if (!ab_bytes(store, *handle, NULL) && ab_find(store, ab_id_of(name), &entry) == AB_OK &&
        ab_load(store, entry.id, handle) != AB_OK) {
        problem("%s", ab_store_error(store));
    }
    const ab_shader *shader = ab_get_shader(store, *handle);
    if (!shader) return NULL;
    if (shader->language != AB_SHADER_LANGUAGE_GLSL_ES) {
        problem("%s is not cooked for OpenGL: build it with --config=opengl", name);
    } else if (shader->stages.count != 2) {
        problem("%s needs a vertex and a fragment stage", name);
    } else {
        return shader;
    }
    return NULL;
}

void programs_link(struct programs *programs, ab_store *store) {
    size_t reported = strlen(problems_text());
    for (int i = 0; i < PROGRAM_COUNT; i++) {
        const ab_shader *cooked = find_cooked(store, files[i], &programs->cooked[i]);
        GLuint program = cooked ? build(files[i], cooked) : 0;
        if (!program && !programs->linked[i]) program = build(files[i], NULL);
        if (!program) continue;
        glDeleteProgram(programs->linked[i]);
        programs->linked[i] = program;
    }
    programs->faulty = strlen(problems_text()) > reported;
}
