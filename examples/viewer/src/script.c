#include "script.h"

#include <stdlib.h>
#include <string.h>

#include "problems.h"

enum { MOST_WORDS = 7 };

/* Cuts a line into words, of which those in double quotes may have spaces. */
static int split(char *line, char **words) {
    int count = 0;
    while (*(line += strspn(line, " \t\r")) && *line != '#' && count < MOST_WORDS) {
        const char *ends = *line == '"' ? "\"" : " \t\r";
        words[count++] = line += *line == '"';
        line += strcspn(line, ends);
        if (*line) *line++ = 0;
    }
    return count;
}

static bool number(const char *word, float *value) {
    char *end;
    *value = strtof(word, &end);
    return end != word && !*end && isfinite(*value);
}

/* Adds a line's command, or returns what is wrong with it. */
static const char *parse(struct script *script, ab_store *store, char *line) {
    char *words[MOST_WORDS];
    int count = split(line, words);
    float time;
    if (count == 0) return NULL;
    if (count < 2 || !number(words[0], &time) || time < 0) return "a line is a time in seconds, and then a command";
    if (!strcmp(words[1], "repeat")) {
        script->period = time;
        return count == 2 && time >= 0.1f ? NULL : "write \"TIME repeat\", with a time of 0.1 or more";
    }

    struct command c = {.time = time, .name = count > 2 ? words[2] : "", .volume = 1};
    if (!strcmp(words[1], "move")) {
        c.verb = MOVE;
        if (count != 6 || !number(words[3], &c.place.x) || !number(words[4], &c.place.y) ||
            !number(words[5], &c.place.z))
            return "write \"TIME move NODE X Y Z\"";
    } else if (!strcmp(words[1], "play")) {
        c.verb = PLAY;
        if (count != 4) return "write \"TIME play NODE CLIP\"";
        c.clip = words[3];
    } else if (!strcmp(words[1], "sound")) {
        ab_entry entry;
        c.verb = SOUND;
        if (count != 3 && !(count == 4 && number(words[3], &c.volume))) return "write \"TIME sound NAME [VOLUME]\"";
        if (ab_find_name(store, c.name, &entry) != AB_OK) return ab_store_error(store);
        if (strcmp(entry.type, "audio") != 0) return "this asset is not a sound";
        if (ab_load(store, entry.id, &c.sound) != AB_OK) return ab_store_error(store);
    } else {
        return "the commands are move, play, sound and repeat";
    }

    script->commands = resized(script->commands, script->count + 1, sizeof c);
    size_t i = script->count++;
    for (; i > 0 && script->commands[i - 1].time > c.time; i--) script->commands[i] = script->commands[i - 1];
    script->commands[i] = c;
    return NULL;
}

void script_read(struct script *script, ab_store *store, const char *file, const void *bytes, size_t size) {
    struct script fresh = {.text = resized(NULL, size + 1, 1)};
    if (size > 0) memcpy(fresh.text, bytes, size);
    fresh.text[size] = 0;

    bool is_text = strlen(fresh.text) == size;
    char *line = fresh.text + (strncmp(fresh.text, "\xef\xbb\xbf", 3) ? 0 : 3);
    for (int line_number = 1; line; line_number++) {
        char *next = strchr(line, '\n');
        if (next) *next++ = 0;
        const char *mistake = is_text ? parse(&fresh, store, line) : "save this file as UTF-8";
        if (mistake) {
            problem("%s:%d: %s", file, line_number, mistake);
            script_free(&fresh, store);
            return;
        }
        line = next;
    }
    script_free(script, store);
    *script = fresh;
}

void script_free(struct script *script, ab_store *store) {
    for (size_t i = 0; i < script->count; i++) {
        if (script->commands[i].verb == SOUND) ab_release(store, script->commands[i].sound);
    }
    free(script->commands);
    free(script->text);
    *script = (struct script){0};
}

static double wrapped(const struct script *script, double time) {
    return script->period > 0 ? fmod(time, script->period) : time;
}

void script_move(const struct script *script, const ab_prefab_node *node, double time, ab_transform *transform) {
    const float turn_seconds = 0.8f;
    const struct command *from = NULL;
    vec3 place = {0};
    float yaw = NAN;
    time = wrapped(script, time);
    for (size_t i = 0; i < script->count && !(from && from->time > time); i++) {
        const struct command *to = &script->commands[i];
        if (to->verb != MOVE || strcmp(to->name, ab_prefab_node_name(node)) != 0) continue;
        place = to->place;
        if (from) {
            vec3 way = minus(to->place, from->place);
            float elapsed = (float)(time - from->time);
            if (time < to->time) place = moved(from->place, way, elapsed / (float)(to->time - from->time));
            if (way.x != 0 || way.z != 0) {
                float heading = atan2f(way.x, way.z), turned = fminf(elapsed / turn_seconds, 1);
                yaw = isnan(yaw) ? heading : yaw + remainderf(heading - yaw, 2 * PI) * turned;
            }
        }
        from = to;
    }
    if (from) memcpy(transform->translation, &place, sizeof place);
    if (isnan(yaw)) return;
    if (node->camera >= 0) yaw += PI; /* A model faces +Z, and a camera -Z. */
    memcpy(transform->rotation, (float[4]){0, sinf(yaw / 2), 0, cosf(yaw / 2)}, sizeof transform->rotation);
}

const char *script_clip(const struct script *script, const char *node, double time, double *elapsed) {
    time = wrapped(script, time);
    for (size_t i = script->count; i-- > 0;) {
        const struct command *c = &script->commands[i];
        if (c->verb != PLAY || c->time > time || strcmp(c->name, node) != 0) continue;
        *elapsed = time - c->time;
        return c->clip;
    }
    return NULL;
}
