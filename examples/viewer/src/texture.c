#include "texture.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "problems.h"
#include "programs.h"

struct format {
    const char *name;
    GLenum linear, srgb;
    const char *extension; /* NULL where OpenGL 3.3 has it */
    GLenum channels, type; /* 0 for blocks */
};

#define S3TC "GL_EXT_texture_compression_s3tc"
#define BPTC "GL_ARB_texture_compression_bptc"
#define ETC2 "GL_ARB_ES3_compatibility"
#define ASTC(size) \
    "astc" #size, GL_COMPRESSED_RGBA_ASTC_##size##_KHR, GL_COMPRESSED_SRGB8_ALPHA8_ASTC_##size##_KHR, \
        "GL_KHR_texture_compression_astc_ldr"

static const struct format formats[] = {
    [AB_TEXTURE_FORMAT_RGBA8] = {"rgba8", GL_RGBA8, GL_SRGB8_ALPHA8, NULL, GL_RGBA, GL_UNSIGNED_BYTE},
    [AB_TEXTURE_FORMAT_R8] = {"r8", GL_R8, GL_R8, NULL, GL_RED, GL_UNSIGNED_BYTE},
    [AB_TEXTURE_FORMAT_RG8] = {"rg8", GL_RG8, GL_RG8, NULL, GL_RG, GL_UNSIGNED_BYTE},
    [AB_TEXTURE_FORMAT_RGBA16F] = {"rgba16f", GL_RGBA16F, GL_RGBA16F, NULL, GL_RGBA, GL_HALF_FLOAT},
    [AB_TEXTURE_FORMAT_BC1] = {"bc1", GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, S3TC, 0,
                               0},
    [AB_TEXTURE_FORMAT_BC3] = {"bc3", GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, S3TC, 0,
                               0},
    [AB_TEXTURE_FORMAT_BC4] = {"bc4", GL_COMPRESSED_RED_RGTC1, GL_COMPRESSED_RED_RGTC1, NULL, 0, 0},
    [AB_TEXTURE_FORMAT_BC5] = {"bc5", GL_COMPRESSED_RG_RGTC2, GL_COMPRESSED_RG_RGTC2, NULL, 0, 0},
    [AB_TEXTURE_FORMAT_BC6H] = {"bc6h", GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT,
                                BPTC, 0, 0},
    [AB_TEXTURE_FORMAT_BC7] = {"bc7", GL_COMPRESSED_RGBA_BPTC_UNORM, GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM, BPTC, 0, 0},
    [AB_TEXTURE_FORMAT_ETC2] = {"etc2", GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_SRGB8_ETC2, ETC2, 0, 0},
    [AB_TEXTURE_FORMAT_ETC2A] = {"etc2a", GL_COMPRESSED_RGBA8_ETC2_EAC, GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, ETC2, 0,
                                 0},
    [AB_TEXTURE_FORMAT_EAC_R] = {"eac_r", GL_COMPRESSED_R11_EAC, GL_COMPRESSED_R11_EAC, ETC2, 0, 0},
    [AB_TEXTURE_FORMAT_EAC_RG] = {"eac_rg", GL_COMPRESSED_RG11_EAC, GL_COMPRESSED_RG11_EAC, ETC2, 0, 0},
    [AB_TEXTURE_FORMAT_ASTC4X4] = {ASTC(4x4), 0, 0},
    [AB_TEXTURE_FORMAT_ASTC6X6] = {ASTC(6x6), 0, 0},
    [AB_TEXTURE_FORMAT_ASTC8X8] = {ASTC(8x8), 0, 0},
};

static bool driver_has(const char *extension) {
    GLint count = 0;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count && extension; i++) {
        if (!strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)i), extension)) return true;
    }
    return !extension;
}

static GLenum target_of(const ab_texture *texture) { return texture->faces == 6 ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D; }

/* Mesa's software renderers decode a BC6H or BC7 block anew for each texel that they
 * fetch, which makes a frame many times as slow. This has them decode an image once. */
static void decode_once(GLenum face, GLint level, GLenum internal, GLsizei width, GLsizei height) {
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    GLint plain = internal == GL_COMPRESSED_RGBA_BPTC_UNORM           ? GL_RGBA8
                  : internal == GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM   ? GL_SRGB8_ALPHA8
                  : internal == GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT ? GL_RGBA16F
                                                                      : 0;
    if (!plain || !(strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe"))) return;
    GLenum type = plain == GL_RGBA16F ? GL_HALF_FLOAT : GL_UNSIGNED_BYTE;
    void *texels = resized(NULL, (size_t)width * (size_t)height, plain == GL_RGBA16F ? 8 : 4);
    glGetTexImage(face, level, GL_RGBA, type, texels);
    glTexImage2D(face, level, plain, width, height, 0, GL_RGBA, type, texels);
    free(texels);
}

/* The driver reads the texels where they lie in the pak. Of an array it gets the first layer. */
static void upload(const ab_texture *texture) {
    const struct format *format = &formats[texture->format];
    GLenum internal = texture->flags & AB_TEXTURE_FLAGS_SRGB ? format->srgb : format->linear;
    GLenum first_face = texture->faces == 6 ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : GL_TEXTURE_2D;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (GLint level = 0; level < (GLint)texture->mips.count; level++) {
        const ab_texture_mip *mip = &ab_texture_mips(texture)[level];
        const uint8_t *texels = ab_texture_mip_texels(mip, ab_section_of(texture, AB_SECTION_TEMPORARY));
        GLsizei width = (GLsizei)mip->width, height = (GLsizei)mip->height;
        GLsizei size = (GLsizei)(mip->texels.count / texture->layers / texture->faces);
        for (GLenum face = first_face; face < first_face + texture->faces; face++, texels += size) {
            if (format->channels) {
                glTexImage2D(face, level, (GLint)internal, width, height, 0, format->channels, format->type, texels);
            } else {
                glCompressedTexImage2D(face, level, internal, width, height, 0, size, texels);
                decode_once(face, level, internal, width, height);
            }
        }
    }
    glTexParameteri(target_of(texture), GL_TEXTURE_MAX_LEVEL, (GLint)texture->mips.count - 1);
    if (format->linear == GL_R8 || format->linear == GL_COMPRESSED_RED_RGTC1 ||
        format->linear == GL_COMPRESSED_R11_EAC) {
        glTexParameteriv(target_of(texture), GL_TEXTURE_SWIZZLE_RGBA, (GLint[]){GL_RED, GL_RED, GL_RED, GL_ONE});
    }
}

/* An asset's data is its texture's name, or 0 if the driver did not take it. */
static ab_result load(void *user, ab_asset *asset) {
    const ab_texture *texture = asset->root;
    GLuint name = 0;
    (void)user;
    asset->data = NULL;
    if (!driver_has(formats[texture->format].extension)) return AB_OK;
    glGenTextures(1, &name);
    glActiveTexture(GL_TEXTURE0 + UPLOAD_UNIT);
    glBindTexture(target_of(texture), name);
    glGetError(); /* forgets an earlier call's */
    upload(texture);
    if (glGetError() == GL_NO_ERROR) asset->data = (void *)(uintptr_t)name;
    else glDeleteTextures(1, &name);
    return AB_OK;
}

static void unload(void *user, const ab_asset *asset) {
    (void)user;
    glDeleteTextures(1, &(GLuint){(GLuint)(uintptr_t)asset->data});
}

ab_result textures_register(ab_store *store) {
    return ab_register_hooks(store, "texture", &(ab_hooks){.load = load, .unload = unload});
}

static void explain(const char *name, const ab_texture *texture) {
    const struct format *format = &formats[texture->format];
    if (driver_has(format->extension)) {
        problem("the driver refuses %s, which is %ux%u: lower its max_size", name, texture->width, texture->height);
    } else {
        problem("the driver cannot draw %s textures, since it lacks %s: build the pak for another --platform",
                format->name, format->extension);
    }
}

const ab_texture *texture_bind(ab_store *store, ab_handle handle, unsigned faces, unsigned unit, ab_sampler sampler) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint filters[][3] = {{GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR},
                                       {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_NEAREST, GL_NEAREST}};
    const ab_texture *texture = ab_get_texture(store, handle);
    if (!texture || texture->faces != faces) return NULL;
    GLuint name = (GLuint)(uintptr_t)ab_data_of(store, handle);
    if (!name) {
        explain(name_of(store, handle), texture);
        return NULL;
    }
    GLenum target = target_of(texture);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, name);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filters[sampler.min_filter][sampler.mip_filter]);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filters[sampler.mag_filter][AB_SAMPLER_MIP_FILTER_NONE]);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, wraps[sampler.wrap_u]);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, wraps[sampler.wrap_v]);
    return texture;
}
