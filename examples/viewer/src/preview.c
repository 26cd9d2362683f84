#include "preview.h"

#include "mixer.h"
#include "texture.h"

bool has_preview(ab_store *store, ab_handle asset) {
    const ab_texture *texture = ab_get_texture(store, asset);
    return (texture && texture->faces == 1) || ab_get_atlas(store, asset) || ab_get_audio(store, asset);
}

/* Draws a texture as large as fits in an area, and returns where. */
static struct rectangle draw_texture(const struct flat *flat, ab_store *store, ab_handle handle,
                                     struct rectangle area) {
    const ab_sampler crisp = {
        .mag_filter = AB_SAMPLER_FILTER_NEAREST, .wrap_u = AB_SAMPLER_WRAP_CLAMP, .wrap_v = AB_SAMPLER_WRAP_CLAMP};
    const ab_texture *texture = texture_bind(store, handle, 1, 0, crisp);
    if (!texture) return area;
    float width = (float)texture->content_width, height = (float)texture->content_height;
    float zoom = fminf(area.width / width, area.height / height);
    struct rectangle place = {area.x + (area.width - zoom * width) / 2, area.y + (area.height - zoom * height) / 2,
                              zoom * width, zoom * height};
    flat_fill(flat, place, 0x505050ff);
    flat_texture(flat, place, texture);
    return place;
}

static void outline(const struct flat *flat, struct rectangle r, uint32_t color) {
    flat_fill(flat, (struct rectangle){r.x, r.y, r.width, 1}, color);
    flat_fill(flat, (struct rectangle){r.x, r.y + r.height - 1, r.width, 1}, color);
    flat_fill(flat, (struct rectangle){r.x, r.y, 1, r.height}, color);
    flat_fill(flat, (struct rectangle){r.x + r.width - 1, r.y, 1, r.height}, color);
}

static void draw_atlas(const struct flat *flat, ab_store *store, ab_handle handle, const ab_atlas *atlas) {
    float columns = ceilf(sqrtf((float)atlas->pages.count)), rows = ceilf((float)atlas->pages.count / columns);
    for (uint32_t i = 0; i < atlas->pages.count; i++) {
        const ab_atlas_page *page = &ab_atlas_pages(atlas)[i];
        float width = flat->width / columns, height = flat->height / rows;
        struct rectangle cell = {fmodf((float)i, columns) * width, floorf((float)i / columns) * height, width, height};
        struct rectangle place = draw_texture(flat, store, ab_reference(store, handle, page->texture), cell);
        float zoom = place.width / (float)page->width;
        for (uint32_t j = 0; j < atlas->sprites.count; j++) {
            const ab_atlas_sprite *s = &ab_atlas_sprites(atlas)[j];
            if (s->page != i || s->width == 0) continue;
            outline(flat,
                    (struct rectangle){place.x + zoom * (float)s->x, place.y + zoom * (float)s->y,
                                       zoom * (float)s->width, zoom * (float)s->height},
                    0xffd040a0);
        }
    }
}

static void draw_waveform(const struct flat *flat, ab_store *store, ab_handle handle, const ab_audio *audio,
                          double time) {
    uint64_t columns = (uint64_t)flat->width, frames_in_column = audio->frames / columns + 1;
    double played = fmod(time * audio->sample_rate, (double)audio->frames + 1);
    for (uint64_t x = 0; x < columns; x++) {
        int16_t samples[1024];
        uint64_t first = x * audio->frames / columns;
        size_t frames = sound_read(store, handle, first, samples, sizeof samples / sizeof *samples);
        float low = 0, high = 0;
        for (size_t i = 0; i < frames && i < frames_in_column; i++) {
            low = fminf(low, (float)samples[i * audio->channels] / 65536);
            high = fmaxf(high, (float)samples[i * audio->channels] / 65536);
        }
        flat_fill(flat, (struct rectangle){(float)x, (0.5f - high) * flat->height, 1, (high - low) * flat->height + 1},
                  (double)first < played ? 0xffd040ff : 0x70c060ff);
    }
}

void preview_draw(const struct flat *flat, ab_store *store, ab_handle asset, double time) {
    const struct rectangle screen = {0, 0, flat->width, flat->height};
    const ab_atlas *atlas = ab_get_atlas(store, asset);
    const ab_audio *audio = ab_get_audio(store, asset);
    flat_fill(flat, screen, 0x202020ff);
    if (atlas) draw_atlas(flat, store, asset, atlas);
    else if (audio) draw_waveform(flat, store, asset, audio, time);
    else draw_texture(flat, store, asset, screen);
}
