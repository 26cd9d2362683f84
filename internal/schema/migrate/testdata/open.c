/* Opens each asset of the file argv[1] with ab_view_open, and writes the outcomes to
 * argv[2]. A record is two u32s and some bytes: on the way in a type's index and a size,
 * and on the way out a result and the size of the asset or of the error. */
#include "expect.h"
#include "types.h"

typedef struct budget {
    long left, live;
} budget;

static void *allocate(void *user, size_t size, size_t alignment) {
    budget *b = user;
    if (b->left-- == 0) return NULL;
    void *memory = malloc(size);
    EXPECT(memory && (uintptr_t)memory % alignment == 0);
    b->live += (long)size;
    return memset(memory, 0xa5, size);
}

static void deallocate(void *user, void *memory, size_t size) {
    ((budget *)user)->live -= (long)size;
    free(memory);
}

int main(int argc, char **argv) {
    const ab_asset_type *types[] = {TYPES};
    uint32_t head[2];
    EXPECT(argc == 3);
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    EXPECT(in && out);
    for (size_t n = 0; fread(head, sizeof head, 1, in) == 1; n++) {
        const ab_asset_type *type = types[head[0]];
        size_t size = head[1], shift = n % 5 == 4;
        char *held = malloc(size + shift), *bytes = held + shift;
        EXPECT(held && fread(bytes, 1, size, in) == size);
        budget b = {0, 0};
        ab_settings settings = {.allocate = allocate, .deallocate = deallocate, .user = &b};
        ab_view view;
        ab_result result;
        /* Each allocation fails in turn. */
        for (long allowed = 1; (result = ab_view_open(&settings, type, bytes, size, &view)) == AB_ERROR_MEMORY; allowed++) {
            EXPECT(b.left == -1 && b.live == 0 && !view.root && strstr(view.error, "cannot allocate"));
            b.left = allowed;
        }
        EXPECT(b.left >= 0 && (result == AB_OK) == (view.root != NULL));
        if (result == AB_OK) EXPECT((view.bytes == bytes) == (!shift && memcmp(bytes + 4, &type->version, 4) == 0));
        head[0] = (uint32_t)result;
        head[1] = (uint32_t)(result == AB_OK ? view.size : strlen(view.error));
        fwrite(head, sizeof head, 1, out);
        fwrite(result == AB_OK ? view.bytes : view.error, 1, head[1], out);
        ab_view_close(&view);
        EXPECT(b.live == 0);
        free(held);
    }
    return fclose(in) || fclose(out);
}
