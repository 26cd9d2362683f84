/* Hot reload's thread: finds watch, and holds one connection after another. */
#include "reload.h"

#ifdef AB_WITH_HOT_RELOAD
#include <stdio.h>
#include <string.h>

#include "file.h"

/* Milliseconds between attempts: where nobody was there, and where somebody was. */
enum { SHORT_PAUSE = 100, LONG_PAUSE = 1000 };

/* Past this much that ab_update has yet to take, the rest waits with watch, which then
 * leaves out the versions that are replaced meanwhile. */
enum { MOST_POSTED = 16 << 20 };

typedef struct session {
    abi_reload *reload;
    abi_socket link;
    uint64_t mounts; /* their count of changes, as the connection began */
    int connected;   /* as the game was last told */
    const char *address, *token;
    char file[1024]; /* which those may point into */
} session;

static int stopping(void *user) {
    abi_reload *reload = ((session *)user)->reload;
    abi_lock(&reload->lock);
    int stop = reload->stopping;
    abi_unlock(&reload->lock);
    return stop;
}

/* Also when what watch was told of the game no longer holds. */
static int outdated(void *user) {
    session *s = user;
    abi_lock(&s->reload->lock);
    int over = s->reload->stopping || s->reload->resynchronise;
    abi_unlock(&s->reload->lock);
    return over || abi_mounts_changes(s->reload->store->mounts) != s->mounts;
}

/* Waits for ab_update to take all but so many bytes, and with 0 to apply them too. */
static void drain(session *s, uint64_t most) {
    for (;;) {
        abi_lock(&s->reload->lock);
        int drained = s->reload->post.bytes <= most && (most > 0 || !s->reload->delivering);
        abi_unlock(&s->reload->lock);
        if (drained || s->link.cancelled(s)) return;
        abi_socket_pause(&s->link, 1);
    }
}

static void tell(session *s, ab_reload_state state, const char *before, const char *subject, const char *after) {
    abi_line line;
    (void)snprintf(line, sizeof line, "%s%.130s%s%.230s", before, subject, after[0] ? ": " : "", after);
    s->connected = state == AB_RELOAD_CONNECTED;
    abi_post_state(s->reload, state, line);
}

static const char *next_word(char **at) {
    char *word = *at + strspn(*at, " \t\r\n");
    *at = word + strcspn(word, " \t\r\n");
    if (**at) *(*at)++ = 0;
    return word;
}

/* A missing file is the usual case, and is not logged. */
static int read_file(session *s, const char *path) {
    abi_host quiet = {.settings = s->reload->store->host.settings};
    abi_file file;
    quiet.settings.log = NULL;
    if (abi_file_open(&quiet, path, &file) != AB_OK) return 0;
    int read = file.kind == ABI_REGULAR && file.size < sizeof s->file &&
               abi_file_read(&quiet, path, &file, 0, (uint8_t *)s->file, (size_t)file.size) == AB_OK;
    s->file[read ? file.size : 0] = 0;
    abi_file_close(&file);
    return 1;
}

static int find_watch(session *s, abi_endpoint *endpoint) {
    const ab_reload_options *options = &s->reload->options;
    s->address = options->address;
    s->token = options->token;
    if (!s->address || !s->token) {
        if (!read_file(s, options->file)) {
            tell(s, AB_RELOAD_WAITING, "cannot open ", options->file, "abuild watch writes it as it starts");
            return 0;
        }
        char *at = s->file + (strncmp(s->file, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        const char *address = next_word(&at), *token = next_word(&at);
        if (!s->address) s->address = address;
        if (!s->token && token[0]) s->token = token;
    }
    if (s->token && abi_endpoint_parse(s->address, endpoint)) return 1;
    tell(s, AB_RELOAD_WAITING, "", options->file, "it should hold HOST:PORT on one line, and a token on the next");
    return 0;
}

static const char *read_link(void *link, void *bytes, size_t size) { return abi_socket_receive(link, bytes, size); }

static const char *greet(session *s, abi_receiver *receiver) {
    abi_greeting greeting = {.store = s->reload->store, .link = &s->link};
    const char *fault = abi_send_hello(&greeting, s->token);
    while (!fault && !receiver->welcomed) fault = abi_receive(receiver);
    if (!fault) fault = abi_send_inventory(&greeting);
    abi_greeting_close(&greeting);
    return fault;
}

/* Returns how long to pause. */
static int converse(session *s) {
    abi_receiver receiver = {.reload = s->reload, .read = read_link, .user = &s->link};
    const char *fault = greet(s, &receiver);
    if (!fault && !s->connected) tell(s, AB_RELOAD_WAITING, "catching up with ", s->address, "");
    while (!fault) {
        drain(s, MOST_POSTED);
        fault = abi_receive(&receiver);
        if (receiver.caught_up && !s->connected) tell(s, AB_RELOAD_CONNECTED, "connected to ", s->address, "");
    }
    abi_receiver_close(&receiver);
    if (outdated(s)) return SHORT_PAUSE;
    if (receiver.refused) {
        tell(s, AB_RELOAD_REFUSED, "refused by ", s->address, fault);
    } else {
        tell(s, AB_RELOAD_WAITING, "lost ", s->address, fault);
    }
    return receiver.caught_up ? SHORT_PAUSE : LONG_PAUSE;
}

static int attempt(session *s) {
    abi_endpoint endpoint;
    if (!find_watch(s, &endpoint)) return SHORT_PAUSE;
    s->mounts = abi_mounts_changes(s->reload->store->mounts);
    abi_lock(&s->reload->lock);
    s->reload->resynchronise = 0;
    abi_unlock(&s->reload->lock);
    s->link.cancelled = outdated;
    const char *fault = abi_socket_open(&s->link, &endpoint);
    if (fault) {
        if (!outdated(s)) tell(s, AB_RELOAD_WAITING, "cannot reach ", s->address, fault);
        return SHORT_PAUSE;
    }
    int pause = converse(s);
    abi_socket_close(&s->link);
    return pause;
}

void abi_reload_run(void *reload) {
    session s = {.reload = reload};
    s.link.user = &s;
    while (!stopping(&s)) {
        int pause = attempt(&s);
        s.link.cancelled = stopping;
        abi_socket_pause(&s.link, pause);
        /* What the game has is only settled once all that arrived is in the overlay. */
        drain(&s, 0);
    }
}
#endif
