#include "signature.h"

#include "bytes.h"
#include "ed25519.h"

enum {
    FAN_OUT = 16,
    /* Places in the block. */
    KEY_AT = 16,
    SIGNATURE_AT = 48,
    LEVELS_AT = 112
};

static const char changed[] = "has changed since it was signed";

static uint64_t divide_up(uint64_t n, uint64_t by) { return n / by + (n % by != 0); }

static size_t at_most(uint64_t n, size_t limit) { return n < limit ? (size_t)n : limit; }

static uint64_t page_count(const abi_signature *s) { return divide_up(s->checksums_end, ABI_INDEX_PAGE); }

/* One level of the tree: where in the block it starts, and how many hashes it has. */
typedef struct level {
    uint64_t at, count;
} level;

static level leaves(const abi_signature *s) { return (level){LEVELS_AT, s->leaf_count}; }

static level above(level l) { return (level){l.at + l.count * ABI_DIGEST_SIZE, divide_up(l.count, FAN_OUT)}; }

static level top(const abi_signature *s) {
    level l = leaves(s);
    while (l.count > FAN_OUT) l = above(l);
    return l;
}

static const uint8_t *hash_at(const abi_signature *s, level l, uint64_t i) {
    return s->block + l.at + i * ABI_DIGEST_SIZE;
}

const char *abi_signature_find(abi_signature *s, const uint8_t *head, uint64_t checksums_end, const uint8_t *block,
                               uint64_t block_size) {
    *s = (abi_signature){
        .head = head, .checksums_end = checksums_end, .file_size = abi_u64(head + 64), .entry_count = abi_u32(head + 28)};
    if (block_size == 0) return NULL;
    s->leaf_count = page_count(s) + s->entry_count + divide_up(s->file_size, ABI_PIECE_SIZE);
    if (block_size < 8 || memcmp(block, "ABSIG\r\n\x1a", 8) != 0) return "is damaged: it is longer than its header says";
    if (block_size != above(top(s)).at) return "is damaged: its signature is cut short, or added to";
    s->block = block;
    return NULL;
}

const char *abi_signature_verify(abi_signature *s, const uint8_t *keys, size_t key_count) {
    if (!s->block) return "is not signed, and this game takes only signed paks";
    if (s->block[8] != 1) return "is signed in a way that this runtime does not know";
    size_t k = 0;
    while (k < key_count && memcmp(keys + k * ABI_KEY_SIZE, s->block + KEY_AT, ABI_KEY_SIZE) != 0) k++;
    if (k == key_count) return "is signed with a key that is not one of this game's";

    uint8_t root[ABI_PAK_HEADER_SIZE + FAN_OUT * ABI_DIGEST_SIZE], message[SIGNATURE_AT + ABI_DIGEST_SIZE];
    size_t top_size = (size_t)top(s).count * ABI_DIGEST_SIZE;
    memcpy(root, s->head, ABI_PAK_HEADER_SIZE);
    memcpy(root + ABI_PAK_HEADER_SIZE, hash_at(s, top(s), 0), top_size);
    s->sha256 = abi_sha256_fastest();
    s->sha256(root, ABI_PAK_HEADER_SIZE + top_size, s->digest);
    memcpy(message, s->block, SIGNATURE_AT);
    memcpy(message + SIGNATURE_AT, s->digest, ABI_DIGEST_SIZE);
    return abi_ed25519_verify(keys + k * ABI_KEY_SIZE, s->block + SIGNATURE_AT, message, sizeof message) ? NULL : changed;
}

static int has_hash(const abi_signature *s, const uint8_t *bytes, size_t size, const uint8_t *want) {
    uint8_t hash[ABI_DIGEST_SIZE];
    s->sha256(bytes, size, hash);
    return memcmp(hash, want, sizeof hash) == 0;
}

/* Whether hash i of the level above l is that of its part of l. */
static int has_parent(const abi_signature *s, level l, uint64_t i) {
    size_t count = at_most(l.count - i * FAN_OUT, FAN_OUT);
    return has_hash(s, hash_at(s, l, i * FAN_OUT), count * ABI_DIGEST_SIZE, hash_at(s, above(l), i));
}

static int leads_to_top(const abi_signature *s, uint64_t leaf) {
    for (level l = leaves(s); l.count > FAN_OUT; l = above(l)) {
        leaf /= FAN_OUT;
        if (!has_parent(s, l, leaf)) return 0;
    }
    return 1;
}

static int has_leaf(const abi_signature *s, uint64_t leaf, const uint8_t *bytes, size_t size) {
    return leaf < s->leaf_count && has_hash(s, bytes, size, hash_at(s, leaves(s), leaf));
}

static int has_page(const abi_signature *s, uint64_t page) {
    uint64_t at = page * ABI_INDEX_PAGE;
    return page < page_count(s) && has_leaf(s, page, s->head + at, at_most(s->checksums_end - at, ABI_INDEX_PAGE));
}

static uint64_t leaf_of_piece(const abi_signature *s, uint64_t row, uint64_t offset, uint64_t from) {
    return page_count(s) + (from ? s->entry_count + (offset + from) / ABI_PIECE_SIZE : row);
}

const char *abi_signature_check_page(const abi_signature *s, uint64_t page) {
    return has_page(s, page) && leads_to_top(s, page) ? NULL : changed;
}

const char *abi_signature_check_pieces(const abi_signature *s, uint32_t row, uint64_t offset, uint64_t from,
                                       const uint8_t *bytes, size_t size) {
    for (size_t done = 0, count; done < size; done += count) {
        uint64_t leaf = leaf_of_piece(s, row, offset, from + done);
        count = at_most(size - done, ABI_PIECE_SIZE);
        if (!has_leaf(s, leaf, bytes + done, count) || !leads_to_top(s, leaf)) return changed;
    }
    return NULL;
}

static int has_whole_head(const abi_signature *s) {
    for (level l = leaves(s); l.count > FAN_OUT; l = above(l)) {
        for (uint64_t i = 0; i < above(l).count; i++) {
            if (!has_parent(s, l, i)) return 0;
        }
    }
    for (uint64_t page = 0; page < page_count(s); page++) {
        if (!has_page(s, page)) return 0;
    }
    return 1;
}

static const char unreadable[] = "cannot be read to its end";

static const char *check_padding(uint64_t from, uint64_t to, abi_signature_reader *reader, void *user) {
    for (; from < to; from += ABI_PIECE_SIZE) {
        size_t size = at_most(to - from, ABI_PIECE_SIZE);
        const uint8_t *bytes = reader(user, from, size);
        if (!bytes) return unreadable;
        if (bytes[0] != 0 || memcmp(bytes, bytes + 1, size - 1) != 0) return changed;
    }
    return NULL;
}

const char *abi_signature_check_all(const abi_signature *s, uint64_t rows_at, uint64_t offsets_at,
                                    abi_signature_reader *reader, void *user) {
    if (!has_whole_head(s)) return changed;
    uint64_t end = s->checksums_end;
    for (uint64_t row = 0; row < s->entry_count; row++) {
        uint64_t offset = abi_u64(s->head + offsets_at + 8 * row);
        uint64_t size = abi_u64(s->head + rows_at + ABI_ROW_SIZE * row + 48);
        if (offset > s->file_size || size > s->file_size - offset) return "has an entry that runs past its end";
        if (offset + size <= end) continue; /* It shares an earlier entry's bytes. */
        const char *fault = check_padding(end, offset, reader, user);
        if (fault) return fault;
        for (uint64_t from = 0; from < size; from += ABI_PIECE_SIZE) {
            size_t count = at_most(size - from, ABI_PIECE_SIZE);
            const uint8_t *bytes = reader(user, offset + from, count);
            if (!bytes) return unreadable;
            if (!has_leaf(s, leaf_of_piece(s, row, offset, from), bytes, count)) return changed;
        }
        end = offset + size;
    }
    return check_padding(end, s->file_size, reader, user);
}
