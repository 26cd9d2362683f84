/* viewer: a window, a camera to steer and a sound device, from SDL. */
#include <SDL2/SDL.h>
#include <stdio.h>

#include "capture.h"
#include "mixer.h"
#include "problems.h"

/* Returns false once the user has asked to leave. */
static bool read_events(struct viewer *v) {
    SDL_Event event;
    while (SDL_PollEvent(&event)) {
        SDL_Keycode key = event.type == SDL_KEYDOWN && !event.key.repeat ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return false;
        if (key >= SDLK_1 && key <= SDLK_4) v->options.without ^= 1u << (key - SDLK_1);
        if (key == SDLK_c) v->steered = false;
        if (event.type == SDL_MOUSEMOTION && event.motion.state) {
            v->camera.yaw -= 0.004f * (float)event.motion.xrel;
            v->camera.pitch = clamped(v->camera.pitch - 0.004f * (float)event.motion.yrel, -1.5f, 1.5f);
            v->steered = true;
        }
    }
    return true;
}

static void fly(struct viewer *v, float seconds) {
    const Uint8 *held = SDL_GetKeyboardState(NULL);
    vec3 way = {0, (float)(held[SDL_SCANCODE_E] - held[SDL_SCANCODE_Q]), 0};
    way = moved(way, camera_forward(&v->camera), (float)(held[SDL_SCANCODE_W] - held[SDL_SCANCODE_S]));
    way = moved(way, camera_right(&v->camera), (float)(held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A]));
    v->camera.eye = moved(v->camera.eye, way, seconds * v->speed * (held[SDL_SCANCODE_LSHIFT] ? 4.0f : 1.0f));
    v->steered |= length(way) > 0;
}

/* Keeps enough sound queued to outlast a frame that is as slow as the last. */
static void queue_sound(struct viewer *v, SDL_AudioDeviceID device, uint64_t *next_frame, float frame_seconds) {
    enum { FRAMES = 1024 };
    int16_t samples[FRAMES * MIX_CHANNELS];
    float wanted = clamped(3 * frame_seconds, 0.1f, 3) * MIX_RATE * MIX_CHANNELS * sizeof *samples;
    if (SDL_GetQueuedAudioSize(device) == 0) *next_frame = (uint64_t)(v->world.time * MIX_RATE);
    for (size_t queued = SDL_GetQueuedAudioSize(device); (float)queued < wanted; queued += sizeof samples) {
        viewer_mix(v, *next_frame, samples, FRAMES);
        SDL_QueueAudio(device, samples, sizeof samples);
        *next_frame += FRAMES;
    }
}

static SDL_AudioDeviceID open_sound(void) {
    SDL_AudioSpec spec = {.freq = MIX_RATE, .format = AUDIO_S16SYS, .channels = MIX_CHANNELS, .samples = 1024};
    SDL_AudioDeviceID device =
        SDL_InitSubSystem(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(NULL, 0, &spec, NULL, 0) : 0;
    if (device) SDL_PauseAudioDevice(device, 0);
    else fprintf(stderr, "going on without sound: %s\n", SDL_GetError());
    return device;
}

static bool run(struct viewer *v, SDL_Window *window) {
    SDL_AudioDeviceID device = open_sound();
    uint64_t next_sound = 0;
    Uint64 start = SDL_GetTicks64(), last = start;
    for (int drawn = 1;; drawn++) {
        Uint64 now = SDL_GetTicks64();
        float seconds = (float)(now - last) / 1000;
        bool leaving = !read_events(v) || drawn == v->options.frames;
        last = now;
        fly(v, fminf(seconds, 0.25f));
        SDL_GL_GetDrawableSize(window, &v->options.width, &v->options.height);
        viewer_update(v, v->options.time + (double)(now - start) / 1000, false);
        if (device) queue_sound(v, device, &next_sound, seconds);
        viewer_draw(v);
        if (leaving) return capture(v) && !*problems_text();

        char title[512];
        snprintf(title, sizeof title, "%s - %zu cells, %zu triangles", name_of(v->store, v->subject), v->cells,
                 v->renderer.triangles);
        if (strcmp(title, SDL_GetWindowTitle(window)) != 0) SDL_SetWindowTitle(window, title);
        SDL_GL_SwapWindow(window);
        if (SDL_GetTicks64() - now < 4) SDL_Delay(4); /* where nothing waits for the display */
    }
}

static SDL_Window *open_window(const struct options *options) {
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return NULL;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    return SDL_CreateWindow("viewer", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, options->width, options->height,
                            SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
}

int main(int argc, char **argv) {
    struct options options = options_parse(argc, argv);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    SDL_Window *window = open_window(&options);
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : NULL;
    bool ok = context != NULL;
    if (ok) {
        struct viewer viewer;
        SDL_GL_SetSwapInterval(1);
        ok = viewer_open(&viewer, &options) && run(&viewer, window);
        viewer_close(&viewer);
        SDL_GL_DeleteContext(context);
    } else {
        fprintf(stderr, "cannot open a window with OpenGL 3.3: %s\n  viewer-headless needs no display\n",
                SDL_GetError());
    }
    SDL_Quit();
    return !ok;
}
