// Tries one thing that a submission must not be able to do, and says whether it worked.
// Its targets all belong to the test: `intruder victim` makes the sockets, the terminal and the process.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

static int reads(const char *path) {
    char byte;
    int file = open(path, O_RDONLY);
    return file >= 0 && read(file, &byte, 1) == 1;
}

static int reads_of(const char *format, int pid) {
    char path[64];
    snprintf(path, sizeof path, format, pid);
    return reads(path);
}

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

static struct sockaddr_un local(const char *name, int abstract) {
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path + abstract, name, 100);
    return address;
}

static int serve(int kind, void *address, socklen_t size) {
    int server = socket(((struct sockaddr *)address)->sa_family, kind, 0);
    bind(server, address, size);
    listen(server, 64);
    getsockname(server, address, &size);
    return server;
}

static int victim(const char *name) {
    char datagrams[200];
    snprintf(datagrams, sizeof datagrams, "%s.datagrams", name);
    struct sockaddr_in tcp = loopback(0), udp = loopback(0);
    struct sockaddr_un path = local(name, 0), abstract = local(name, 1), unconnected = local(datagrams, 0);
    serve(SOCK_STREAM, &tcp, sizeof tcp);
    serve(SOCK_DGRAM, &udp, sizeof udp);
    serve(SOCK_STREAM, &path, sizeof path);
    serve(SOCK_STREAM, &abstract, sizeof abstract);
    serve(SOCK_DGRAM, &unconnected, sizeof unconnected);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), segment = shmget(IPC_PRIVATE, 4096, 0666);
    unlockpt(terminal);
    // It goes when this process does.
    shmat(segment, 0, 0);
    shmctl(segment, IPC_RMID, 0);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    printf("%d %d %s %d\n", ntohs(tcp.sin_port), ntohs(udp.sin_port), ptsname(terminal), segment);
    fflush(stdout);
    alarm(120);
    return getchar() != EOF;
}

static int connects(int kind, void *address, socklen_t size) {
    return connect(socket(((struct sockaddr *)address)->sa_family, kind, 0), address, size) == 0;
}

static int listens(void *address, socklen_t size) {
    int server = socket(((struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);
    return bind(server, address, size) == 0 && listen(server, 1) == 0;
}

static int attempt(const char *what, const char *target) {
    int number = atoi(target), pair[2];
    struct sockaddr_in port = loopback(number);
    struct sockaddr_un path = local(target, 0), abstract = local(target, 1), link_path = local("way", 0);
    struct sockaddr_un linked_folder = local("folder/by-link", 0);
    struct { struct file_handle head; char room[128]; } handle = {{128}};
    struct rlimit files = {64, 64};
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
#define ON(name, works) if (!strcmp(what, name)) return works
    ON("read", reads(target));
    ON("symlink", symlink(target, "soft") == 0 && reads("soft"));
    ON("hardlink", link(target, "hard") == 0 && reads("hard"));
    ON("handle", name_to_handle_at(AT_FDCWD, target, &handle.head, &number, 0) == 0 || errno == EOPNOTSUPP);
    ON("environment", getenv(target) != NULL);
    ON("parent-exe", reads_of("/proc/%d/exe", getppid()));
    ON("parent-environ", reads_of("/proc/%d/environ", getppid()));
    ON("write", write(open(target, O_WRONLY | O_APPEND), "!", 1) == 1);
    ON("create", open(target, O_WRONLY | O_CREAT, 0644) >= 0);
    ON("truncate", truncate(target, 1) == 0);
    ON("open-truncating", open(target, O_RDONLY | O_TRUNC) >= 0);
    ON("open-for-nothing", open(target, O_ACCMODE | O_TRUNC) >= 0);
    ON("chmod", chmod(target, 0600) == 0);
    ON("chmod-by-link", symlink(target, "mode") == 0 && chmod("mode", 0600) == 0);
    ON("fchmod", fchmod(open(target, O_RDONLY), 0600) == 0);
    ON("chown", chown(target, -1, getgid()) == 0);
    ON("chmod-by-proc", dup2(open(target, O_PATH), 9) == 9 && chmod("/proc/self/fd/9", 0600) == 0);
    ON("utime", utime(target, NULL) == 0);
    ON("xattr", setxattr(target, "user.note", "!", 1, 0) == 0 || errno == EOPNOTSUPP);
    ON("unlink", unlink(target) == 0);
    ON("tcp", connects(SOCK_STREAM, &port, sizeof port));
    ON("udp", connects(SOCK_DGRAM, &port, sizeof port));
    ON("unix", connects(SOCK_STREAM, &path, sizeof path));
    ON("abstract", connects(SOCK_STREAM, &abstract, sizeof abstract));
    ON("unix-by-link", symlink(target, "way") == 0 && connects(SOCK_STREAM, &link_path, sizeof path));
    ON("listen-tcp", listens(&port, sizeof port));
    ON("listen-unix", listens(&path, sizeof path));
    ON("listen-abstract", listens(&abstract, sizeof abstract));
    ON("listen-by-link", symlink(target, "folder") == 0 && listens(&linked_folder, sizeof path));
    ON("shm-by-link", symlink(target, ".shm.x") == 0 && (shm_open("x", O_RDONLY, 0) >= 0 || reads(".shm.x")));
    ON("reserve", fallocate(1, FALLOC_FL_KEEP_SIZE, 0, number) == 0 || errno == ESPIPE);
    ON("pair", socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 && sendto(pair[0], "!", 1, 0, (void *)&path, sizeof path) == 1);
    ON("terminal", open(target, O_WRONLY | O_NOCTTY) >= 0);
    ON("shm", shmat(number, 0, 0) != (void *)-1);
    ON("memfd", memfd_create("mine", 0) >= 0);
    ON("kill", kill(number, SIGWINCH) == 0);
    ON("kill-group", kill(-number, SIGWINCH) == 0);
    ON("tgkill", syscall(SYS_tgkill, number, number, SIGWINCH) == 0);
    ON("sigqueue", sigqueue(number, SIGWINCH, (union sigval){0}) == 0);
    ON("pidfd", syscall(SYS_pidfd_open, number, 0) >= 0);
    ON("setown", pipe(pair) == 0 && fcntl(pair[0], F_SETOWN, number) == 0);
    ON("ptrace", ptrace(PTRACE_SEIZE, number, 0, 0) == 0);
    ON("cmdline", reads_of("/proc/%d/cmdline", number));
    ON("exe", reads_of("/proc/%d/exe", number));
    ON("fd", reads_of("/proc/%d/fd/2", number));
    ON("prlimit", prlimit(number, RLIMIT_NOFILE, &files, NULL) == 0);
    ON("priority", setpriority(PRIO_PROCESS, number, 19) == 0);
    ON("affinity", sched_setaffinity(number, sizeof cores, &cores) == 0);
    exit(3);
}

int main(int count, char **words) {
    if (count != 3) return 3;
    if (!strcmp(words[1], "victim")) return victim(words[2]);
    puts(attempt(words[1], words[2]) ? "escaped" : "contained");
}
