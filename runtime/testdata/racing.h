/* Threads for test programs, on POSIX and Windows. */
#ifndef RACING_H
#define RACING_H

#include "expect.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <poll.h>
#include <pthread.h>
#endif

typedef struct test_thread {
    void (*run)(void *user);
    void *user;
#ifdef _WIN32
    HANDLE handle;
#else
    pthread_t handle;
#endif
} test_thread;

#ifdef _WIN32
typedef SRWLOCK test_mutex;
#define TEST_MUTEX_INIT SRWLOCK_INIT

static inline DWORD WINAPI thread_main(void *thread) {
    ((test_thread *)thread)->run(((test_thread *)thread)->user);
    return 0;
}

static inline int thread_create(test_thread *t) { return (t->handle = CreateThread(NULL, 0, thread_main, t, 0, NULL)) != NULL; }
static inline void thread_join(test_thread *t) { EXPECT(WaitForSingleObject(t->handle, INFINITE) == 0 && CloseHandle(t->handle)); }
static inline void mutex_lock(test_mutex *m) { AcquireSRWLockExclusive(m); }
static inline void mutex_unlock(test_mutex *m) { ReleaseSRWLockExclusive(m); }
static inline void sleep_ms(int ms) { Sleep((DWORD)ms); }
#else
typedef pthread_mutex_t test_mutex;
#define TEST_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

static inline void *thread_main(void *thread) {
    ((test_thread *)thread)->run(((test_thread *)thread)->user);
    return NULL;
}

static inline int thread_create(test_thread *t) { return pthread_create(&t->handle, NULL, thread_main, t) == 0; }
static inline void thread_join(test_thread *t) { EXPECT(pthread_join(t->handle, NULL) == 0); }
static inline void mutex_lock(test_mutex *m) { EXPECT(pthread_mutex_lock(m) == 0); }
static inline void mutex_unlock(test_mutex *m) { EXPECT(pthread_mutex_unlock(m) == 0); }
static inline void sleep_ms(int ms) { poll(NULL, 0, ms); }
#endif

/* The struct must stay in place until thread_join. */
static inline void thread_start(test_thread *t, void (*run)(void *user), void *user) {
    t->run = run;
    t->user = user;
    EXPECT(thread_create(t));
}

/* A counter orders nothing else, so it hides no race from ThreadSanitizer. */
static inline int counter_add(int *counter, int n) { return __atomic_add_fetch(counter, n, __ATOMIC_RELAXED); }
static inline int counter_get(const int *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }

#endif
