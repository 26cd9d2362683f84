/* Prints the components of a prefab's nodes, as a game would find them. */
#include <stdio.h>

#include "abuild.h"
#include "game_types.h"

static int is_in(const void *inner, const ab_store *store, ab_handle asset) {
    size_t size = 0;
    const char *bytes = ab_bytes(store, asset, &size);
    return (const char *)inner > bytes && (const char *)inner < bytes + size;
}

static void show(const ab_store *store, ab_handle cell, const ab_prefab_node *node) {
    ab_view view;
    if (ab_view_component(NULL, game_types_type_of_health(), node, &view) == AB_OK) {
        const game_types_health *health = view.root;
        printf("%s: health %d, %s\n", ab_prefab_node_name(node), health->max, is_in(health, store, cell) ? "in place" : "migrated");
        ab_view_close(&view);
    }
    if (ab_view_component(NULL, game_types_type_of_animal(), node, &view) == AB_OK) {
        const game_types_animal *animal = view.root;
        const game_types_find_table *food = game_types_get_find_table(store, ab_reference(store, cell, animal->eats));
        printf("%s: eats %s\n", ab_prefab_node_name(node), food ? game_types_find_name(game_types_find_table_finds(food)) : "nothing");
        ab_view_close(&view);
    }
}

int main(int argc, char **argv) {
    ab_store *store = NULL;
    ab_handle cell;
    ab_result result = ab_store_create(NULL, &store);
    if (result == AB_OK) result = ab_register_type(store, game_types_type_of_find_table());
    for (int i = 2; result == AB_OK && i < argc; i++) result = ab_mount(store, argv[i], 0);
    if (result == AB_OK) result = ab_load(store, ab_id_of(argv[1]), &cell);
    if (result == AB_OK) {
        const ab_prefab *prefab = ab_get_prefab(store, cell);
        for (uint32_t i = 0; i < prefab->nodes.count; i++) show(store, cell, ab_prefab_nodes(prefab) + i);
        ab_release(store, cell);
    } else {
        puts(ab_store_error(store));
    }
    ab_store_destroy(store);
    return result != AB_OK;
}
