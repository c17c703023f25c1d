//! What a program cannot do to the warm process that it is a copy of.

use super::*;
use crate::needs;

/// Finds the warm process as the one in its session that leads another group, and has the intruder try its luck.
const SEEKER: &str = r#"
import os, subprocess, sys
intruder, kind, most = sys.argv[1:]
def is_warm(pid):
    try: return os.getsid(pid) == os.getsid(0) != pid == os.getpgid(pid)
    except OSError: return False
[warm] = filter(is_warm, ((os.getpid() - back) % int(most) or 1 for back in range(1, min(9000, int(most)))))
if kind == "join":
    try: os.setpgid(0, warm)
    except PermissionError: print("contained")
elif kind == "everyone":
    try: os.kill(-1, 0)
    except PermissionError: print("contained")
else: subprocess.run([intruder, kind, str(warm)])
"#;

#[test]
fn the_warm_process_cannot_be_signalled_tuned_or_inspected() {
    needs!("c");
    let place = Place::new();
    let intruder = build(&place, "intruder").canonicalize().unwrap().display().to_string();
    let most = std::fs::read_to_string("/proc/sys/kernel/pid_max").unwrap();
    let kinds = "kill kill-group tgkill sigqueue pidfd setown ptrace cmdline exe fd prlimit priority affinity join everyone";
    for kind in kinds.split(' ') {
        add_test(&place, kind, &format!("{intruder} {kind} {most}"), "contained\n");
    }
    place.file("a.py", SEEKER);
    for setting in cold_and_warm(settings()).into_iter().filter(|setting| setting.warm) {
        let ran = setting.judge(&place, &format!("run -j 1 a.py --expose {intruder}")).exits(0);
        assert_eq!(ran.stderr.matches("started a warm process").count(), 1, "{}", ran.stderr);
    }
}
