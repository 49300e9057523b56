#pragma once
#include <sys/types.h>
ssize_t read(int, void *, size_t), write(int, const void *, size_t);
unsigned sleep(unsigned);
int close(int);
pid_t fork(void), getpid(void);
void _exit(int);
