/* Reads samples, each after its u32 size, and prints y or n for whether each is
 * valid. The first must hold the values of fullSample. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

static void check_values(const ab_sample *s, const ab_asset_header *header) {
    const void *temporary = ab_section_of(s, AB_SECTION_TEMPORARY);
    const ab_sample_shape *shapes = ab_sample_shapes(s);
    assert(header->magic == AB_SAMPLE_MAGIC && header->version == AB_SAMPLE_VERSION);
    assert(s->on && s->big == -5 && s->color == AB_SAMPLE_COLOR_BLUE && s->class_ == 0.1f && s->grid[1][0] == 3);
    assert(s->bits == (AB_SAMPLE_BITS_LOW | AB_SAMPLE_BITS_HIGH) && s->links[0] == AB_NO_SLOT && s->links[1] == 3);
    assert(strcmp(ab_sample_title(s), "say \"hi\"\n") == 0 && *ab_sample_maybe(s) == 7);
    assert(((const int16_t *)ab_pointer_data(&ab_sample_rows(s)[0]))[0] == -1 && !ab_pointer_data(&ab_sample_rows(s)[1]));
    assert(shapes[0].tag == AB_SAMPLE_SHAPE_RADIUS && shapes[0].as.radius == 2.5 && shapes[1].tag == 0);
    assert(strcmp(ab_sample_tree_label(ab_sample_tree_children(ab_sample_shape_tree(&shapes[3]))), "leaf") == 0);
    assert(ab_sample_vertices(s)->position[1] == 2 && ab_sample_vertices(s)->bone == 0x102);
    assert(memcmp(ab_sample_level_data(&ab_sample_levels(s)[1], temporary), "small", 5) == 0);
    assert(strcmp(ab_sample_note(s, temporary), "soon gone") == 0 && ab_sample_stream(s, temporary)[2] == 0x304);

    /* The dynamic section works from a copy, with no fix-up. */
    void *dynamic = malloc(header->sections[AB_SECTION_DYNAMIC].size);
    memcpy(dynamic, ab_section_of(s, AB_SECTION_DYNAMIC), header->sections[AB_SECTION_DYNAMIC].size);
    ab_sample_vitals *state = ab_sample_state(s, dynamic);
    assert(--state->health == 99 && strcmp(ab_text(ab_pointer_data(ab_sample_vitals_tags(state))), "a") == 0);
    free(dynamic);
}

int main(int argc, char **argv) {
    FILE *file = fopen(argv[argc - 1], "rb");
    uint32_t size;
    for (int first = 1; fread(&size, sizeof size, 1, file) == 1; first = 0) {
        ab_asset_header *header = malloc(size);
        const ab_sample *root = (const ab_sample *)(header + 1);
        ab_validator validator;
        assert(fread(header, size, 1, file) == 1);
        putchar(ab_validator_start(&validator, header, size, sizeof *root) && ab_validate_sample(&validator, root) ? 'y' : 'n');
        if (first) check_values(root, header);
        free(header);
    }
    return fclose(file);
}
