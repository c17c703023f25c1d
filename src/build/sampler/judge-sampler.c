/* Is linked into a slow program, in C or C++. After each 5 ms of CPU time it writes down the stack, as one line of
   addresses in the program's own code, innermost first. */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <unistd.h>

/* The first two frames are the handler's and the kernel's. */
enum { DEPTH = 64, INTERRUPTED = 2, DIGITS = 2 * sizeof(uintptr_t) };

/* The linker defines these around the program's code. */
extern char __executable_start[], etext[];

static int samples;

static void sample(int signal_number) {
    int saved_errno = errno;
    void *frames[DEPTH];
    char line[DEPTH * (DIGITS + 1) + 1];
    char *end = line;
    int depth = backtrace(frames, DEPTH);
    for (int frame = INTERRUPTED; frame < depth; frame++) {
        /* A caller's frame holds the address after its call, which may belong to the next line. */
        uintptr_t address = (uintptr_t)frames[frame] - (frame > INTERRUPTED);
        if (address < (uintptr_t)__executable_start || address >= (uintptr_t)etext) continue;
        /* A signal handler may not call printf. */
        for (int digit = DIGITS - 1; digit >= 0; digit--) *end++ = "0123456789abcdef"[address >> 4 * digit & 15];
        *end++ = ' ';
    }
    *end++ = '\n';
    write(samples, line, end - line);
    errno = saved_errno;
}

__attribute__((constructor(101))) static void start_sampling(void) {
    /* The first call loads a library, which a signal handler may not do. */
    void *frame;
    backtrace(&frame, 1);
    samples = open(".samples", O_WRONLY | O_CREAT | O_APPEND, 0644);

    static struct sigaction action;
    action.sa_handler = sample;
    action.sa_flags = SA_RESTART;
    sigaction(SIGPROF, &action, 0);
    struct itimerval timer = {{0, 5000}, {0, 5000}};
    setitimer(ITIMER_PROF, &timer, 0);
}
