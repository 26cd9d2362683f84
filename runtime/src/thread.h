/* Locks and threads, on POSIX and on Windows. This keeps windows.h out of its users. */
#ifndef ABUILD_THREAD_H
#define ABUILD_THREAD_H

#ifdef _WIN32
typedef struct abi_mutex {
    void *srw_lock;
} abi_mutex;
typedef struct abi_condition {
    void *variable;
} abi_condition;
typedef unsigned long abi_thread_id;
typedef void *abi_thread_handle;
#else
#include <pthread.h>
typedef pthread_mutex_t abi_mutex;
typedef pthread_cond_t abi_condition;
typedef pthread_t abi_thread_id;
typedef pthread_t abi_thread_handle;
#endif

/* It must stay where it is until it is joined. */
typedef struct abi_thread {
    abi_thread_handle handle;
    void (*run)(void *argument);
    void *argument;
} abi_thread;

/* Those that return an int give 0 on failure, and report nothing. None of these
 * things may be moved once made, and a mutex is not recursive. */
int abi_mutex_create(abi_mutex *mutex);
void abi_mutex_destroy(abi_mutex *mutex);
void abi_lock(abi_mutex *mutex);
void abi_unlock(abi_mutex *mutex);

int abi_condition_create(abi_condition *condition);
void abi_condition_destroy(abi_condition *condition);
void abi_await(abi_condition *condition, abi_mutex *mutex);
void abi_wake_one(abi_condition *condition);
void abi_wake_all(abi_condition *condition);

int abi_thread_start(abi_thread *thread, void (*run)(void *argument), void *argument);
void abi_thread_join(abi_thread *thread);

abi_thread_id abi_this_thread(void);
int abi_is_this_thread(abi_thread_id thread);

#endif
