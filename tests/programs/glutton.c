// Uses a bounded amount of one resource in a roundabout way, then prints `done`.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20 };
static long amount;

static void *spin(void *milliseconds) {
    struct timespec used;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < (long)milliseconds);
    return NULL;
}

static char *fill(long mib, int flags) {
    char *memory = mmap(0, mib * MIB, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    return memset(memory, 1, mib * MIB);
}

static void rest(void) { usleep(400000); }

static void wait_for_all(void) { while (wait(NULL) > 0); }

static void *fill_and_end(void *unused) {
    fill(amount, MAP_PRIVATE);
    puts("done");
    exit(0);
}

static void write_files(int unnamed) {
    static char block[MIB];
    for (int index = 0; index < amount; index++) {
        char name[16];
        sprintf(name, "%d", index);
        if (write(open(name, O_WRONLY | O_CREAT, 0600), block, MIB) != MIB) exit(1);
        if (unnamed) unlink(name);
    }
    rest();
}

static const char *long_name(int number) {
    static char name[251];
    sprintf(name, "%0250d", number);
    return name;
}

// Each mapping adds 4 KiB to the list that the launcher reads.
static void map_often(int times) {
    for (int depth = 0; depth < 14; depth++) if (mkdir(long_name(0), 0700) || chdir(long_name(0))) exit(1);
    int file = open(long_name(0), O_RDWR | O_CREAT, 0600);
    for (int index = 0; index < times; index++) mmap(0, 4096, PROT_NONE, MAP_PRIVATE, file, 0);
}

static void fill_behind_mappings(void) {
    int start[2];
    char byte;
    pipe(start);
    for (int index = 0; index < 4; index++) {
        if (fork()) continue;
        read(start[0], &byte, 1);
        fill(amount / 4, MAP_PRIVATE);
        rest();
        rest();
        _exit(0);
    }
    map_often(6000);
    usleep(50000);
    write(start[1], "1234", 4);
}

int main(int count, char **words) {
    const char *what = words[1];
    pthread_t threads[4];
    amount = atol(words[2]);
#define ON(name) if (!strcmp(what, name))
#define TIMES(n) for (int i = 0; i < n; i++)
#define CHILD(work) if (!fork()) { work; _exit(0); }
    ON("threads") {
        TIMES(4) pthread_create(&threads[i], 0, spin, (void *)(amount / 4));
        TIMES(4) pthread_join(threads[i], 0);
    }
    ON("children") TIMES(4) CHILD(spin((void *)(amount / 4)));
    ON("session") CHILD(setsid(); spin((void *)amount));
    ON("unreaped") { signal(SIGCHLD, SIG_IGN); CHILD(spin((void *)amount)); }
    ON("brief-unreaped") { signal(SIGCHLD, SIG_IGN); TIMES(amount / 2) { CHILD(spin((void *)2)); wait_for_all(); } }
    ON("heap") fill(amount, MAP_PRIVATE);
    ON("heaps") TIMES(4) CHILD(fill(amount / 4, MAP_PRIVATE); rest(); rest());
    ON("heaps-behind-mappings") fill_behind_mappings();
    ON("mappings") { map_often(amount); for (int i = 0; i < amount / 500; i++) rest(); }
    ON("long-names") TIMES(amount) close(open(long_name(i), O_WRONLY | O_CREAT, 0600));
    ON("forked-heap") { fill(amount, MAP_PRIVATE); TIMES(4) CHILD(rest()); }
    ON("shared") { TIMES(amount / 8) madvise(fill(8, MAP_SHARED), 8 * MIB, MADV_DONTNEED); rest(); }
    ON("headless") { pthread_create(threads, 0, fill_and_end, 0); pthread_exit(0); }
    ON("files") write_files(0);
    ON("unnamed-files") write_files(1);
    ON("processes") TIMES(amount) CHILD(sleep(1));
    ON("deep-folders") TIMES(amount) if (mkdir("a", 0700) || chdir("a")) exit(1);
    wait_for_all();
    puts("done");
}
