//! A run's terminal, at each level.

use super::*;
use crate::needs;

/// It waits for its line in the way that its argument names.
const PROGRAM: &str = r#"
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#define IS(name) !strcmp(argv[1], name)
int main(int argc, char **argv) {
    struct termios modes;
    if (IS("child") && fork()) return wait(0) < 0;
    if (IS("reopen") && !freopen("/dev/stdin", "r", stdin)) return 1;
    if (IS("alone") && (open("/dev/tty", O_RDWR) >= 0 || ioctl(0, TIOCSTI, "7") == 0)) return 1;
    if (IS("raw")) {
        tcgetattr(0, &modes);
        modes.c_lflag = (modes.c_lflag & ~ICANON) | ECHO;
        if (tcsetattr(0, TCSAFLUSH, &modes)) return 1;
    }
    if (IS("flood")) for (int i = 0; i < 2000; i++) printf("%999d\n", i);
    printf("Age: ");
    if (IS("poll") || IS("select") || IS("epoll")) fflush(stdout);
    if (IS("poll")) poll(&(struct pollfd){0, POLLIN}, 1, -1);
    if (IS("select")) select(1, &(fd_set){1}, 0, 0, 0);
    if (IS("epoll")) {
        struct epoll_event event = {EPOLLIN};
        int all = epoll_create1(0);
        epoll_ctl(all, EPOLL_CTL_ADD, 0, &event);
        epoll_wait(all, &event, 1, -1);
    }
    int age, sum = 0;
    while (scanf("%d", &age) == 1) sum += age;
    printf("%d\n", sum + 1);
}
"#;

#[test]
fn every_way_of_waiting_is_seen_and_the_output_limit_holds() {
    needs!("c");
    for setting in cold_and_warm(settings_with_limits()) {
        let place = Place::new();
        place.file("problem.toml", "prompts = 'echo'\noutput_limit = '1MiB'").file("age.c", PROGRAM);
        let ways = ["alone", "child", "epoll", "flood", "poll", "raw", "read", "reopen", "select"];
        for way in ways {
            add_test(&place, way, way, "Age: 1\n2\n");
        }
        Ran::of(place.program("gcc").args(["-w", "-o", "../age", "age.c"])).exits(0);
        let result = setting
            .judge(&place, &format!("run {} --format json", setting.solution(&place, "../age")))
            .first();
        for test in result["tests"].as_array().unwrap() {
            assert_verdict(test, if test["name"] == "flood" { "OLE" } else { "AC" });
        }
        assert_eq!(result["tests"].as_array().unwrap().len(), ways.len());
    }
}

#[test]
fn node_reads_its_whole_input_at_both_levels() {
    needs!("javascript");
    for setting in main_settings().filter(|setting| setting.user.is_none()) {
        let place = Place::with_test("20\n", "21\n");
        place.file("problem.toml", "prompts = 'ignore'");
        place.file("age.js", "console.log(+require('fs').readFileSync(process.stdin.fd, 'utf8') + 1)");
        setting.judge(&place, "run age.js").exits(0);
    }
}
