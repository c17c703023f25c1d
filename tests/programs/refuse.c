// `refuse WHAT COMMAND...` runs a command on what seems a machine that refuses one step of setting up a sandbox.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// The call fails when an argument has any of `bits` set, or always if there are none.
static void fail(int call, int argument, unsigned bits, int error) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
        BPF_JUMP(BPF_JMP | BPF_JSET, bits, 0, bits ? 1 : 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) exit(99);
}

int main(int count, char **words) {
    if (strstr(words[1], "mount")) fail(SYS_mount, 0, 0, EACCES);
    if (strstr(words[1], "network")) fail(SYS_unshare, 0, CLONE_NEWNET, EPERM);
    if (strstr(words[1], "proc")) fail(SYS_mount, 3, MS_NOEXEC, EPERM);
    if (strstr(words[1], "user")) fail(SYS_clone, 0, CLONE_NEWUSER, EINVAL);
    if (strstr(words[1], "landlock")) fail(SYS_landlock_create_ruleset, 0, 0, ENOSYS);
    // Linux before 6.4 lacks `PR_GET_AUXV`, which has this bit.
    if (strstr(words[1], "auxv")) fail(SYS_prctl, 0, 1 << 30, EINVAL);
    execv(words[2], words + 2);
    return 99;
}
