#pragma once
/* Enough to read a program with threads. Their functions are not modelled. */
#include <time.h>
typedef unsigned long pthread_t;
typedef struct { long __state[7]; } pthread_attr_t, pthread_mutex_t, pthread_cond_t, pthread_rwlock_t;
typedef int pthread_mutexattr_t, pthread_condattr_t, pthread_key_t, pthread_once_t;
#define PTHREAD_MUTEX_INITIALIZER {{0}}
#define PTHREAD_COND_INITIALIZER {{0}}
#define PTHREAD_RWLOCK_INITIALIZER {{0}}
#define PTHREAD_ONCE_INIT 0
int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int pthread_join(pthread_t, void **);
void pthread_exit(void *);
pthread_t pthread_self(void);
int pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *);
int pthread_mutex_lock(pthread_mutex_t *), pthread_mutex_unlock(pthread_mutex_t *);
