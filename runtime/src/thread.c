#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include "thread.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

int abi_mutex_create(abi_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
    return 1;
}

void abi_mutex_destroy(abi_mutex *mutex) { (void)mutex; }
void abi_lock(abi_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void abi_unlock(abi_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

int abi_condition_create(abi_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
    return 1;
}

void abi_condition_destroy(abi_condition *condition) { (void)condition; }
void abi_wake_one(abi_condition *condition) { WakeConditionVariable((CONDITION_VARIABLE *)condition); }
void abi_wake_all(abi_condition *condition) { WakeAllConditionVariable((CONDITION_VARIABLE *)condition); }

void abi_await(abi_condition *condition, abi_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

static unsigned __stdcall enter(void *argument) {
    abi_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

int abi_thread_start(abi_thread *thread, void (*run)(void *argument), void *argument) {
    thread->run = run;
    thread->argument = argument;
    thread->handle = (void *)_beginthreadex(NULL, 0, enter, thread, 0, NULL);
    return thread->handle != NULL;
}

void abi_thread_join(abi_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

abi_thread_id abi_this_thread(void) { return GetCurrentThreadId(); }
int abi_is_this_thread(abi_thread_id thread) { return thread == GetCurrentThreadId(); }

#else
#include <signal.h>

int abi_mutex_create(abi_mutex *mutex) { return pthread_mutex_init(mutex, NULL) == 0; }
void abi_mutex_destroy(abi_mutex *mutex) { pthread_mutex_destroy(mutex); }
void abi_lock(abi_mutex *mutex) { pthread_mutex_lock(mutex); }
void abi_unlock(abi_mutex *mutex) { pthread_mutex_unlock(mutex); }

int abi_condition_create(abi_condition *condition) { return pthread_cond_init(condition, NULL) == 0; }
void abi_condition_destroy(abi_condition *condition) { pthread_cond_destroy(condition); }
void abi_wake_one(abi_condition *condition) { pthread_cond_signal(condition); }
void abi_wake_all(abi_condition *condition) { pthread_cond_broadcast(condition); }

/* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp): callers loop. */
void abi_await(abi_condition *condition, abi_mutex *mutex) { pthread_cond_wait(condition, mutex); }

static void *enter(void *argument) {
    abi_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

/* A signal that is sent to the process belongs to the game's threads. Faults stay
 * open, so that the game's crash handler hears of them. */
int abi_thread_start(abi_thread *thread, void (*run)(void *argument), void *argument) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked, before;
    thread->run = run;
    thread->argument = argument;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int started = pthread_create(&thread->handle, NULL, enter, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void abi_thread_join(abi_thread *thread) { pthread_join(thread->handle, NULL); }

abi_thread_id abi_this_thread(void) { return pthread_self(); }
int abi_is_this_thread(abi_thread_id thread) { return pthread_equal(thread, pthread_self()); }
#endif
