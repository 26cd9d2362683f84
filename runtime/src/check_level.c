#include <float.h>

#include "check.h"

/* A game may divide by cell_size wherever there are cells, and search them by halves. */
const char *abi_level_fault(const ab_level *level) {
    if (!(level->cell_size >= 0 && level->cell_size <= FLT_MAX)) return "Level.cell_size";
    if (level->cell_size == 0 && level->cells.count > 0) return "Level.cell_size";
    for (int64_t i = 1; i < level->cells.count; i++) {
        const ab_level_cell *cell = &ab_level_cells(level)[i], *before = cell - 1;
        if (cell->z < before->z || (cell->z == before->z && cell->x <= before->x)) return "Level.cells";
    }
    return NULL;
}
