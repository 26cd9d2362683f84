/* Finds an atlas's sprites by name. */
#include "abuild.h"

#include <stdio.h>
#include <string.h>

static const ab_atlas_sprite *find_sprite(const ab_atlas *atlas, const char *name) {
    size_t length = strlen(name);
    uint32_t low = 0, high = atlas->keys.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const ab_atlas_key *key = &ab_atlas_keys(atlas)[middle];
        /* The validator checks pointers, and not indices. */
        if (key->sprite >= atlas->sprites.count) return NULL;
        const ab_atlas_sprite *sprite = &ab_atlas_sprites(atlas)[key->sprite];
        if (key->start > key->end || key->end > sprite->name.count) return NULL;

        size_t key_length = (size_t)key->end - key->start;
        int order = memcmp(name, ab_atlas_sprite_name(sprite) + key->start, length < key_length ? length : key_length);
        if (order == 0 && length == key_length) return sprite->page < atlas->pages.count ? sprite : NULL;
        if (order < 0 || (order == 0 && length < key_length)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return NULL;
}

const ab_atlas_sprite *ab_atlas_find(const ab_atlas *atlas, const char *name) {
    if (!atlas || !name) return NULL;
    const ab_atlas_sprite *sprite = find_sprite(atlas, name);
    if (sprite) return sprite;
    /* In a pak whose names are stripped, each key is the ID of what it was. */
    char id[17];
    (void)snprintf(id, sizeof id, "%016llx", (unsigned long long)ab_id_of(name));
    return find_sprite(atlas, id);
}
