"""Python imports this before a slow program. After each 5 ms of CPU time it writes down the stack.

A handler in Python would run only once the current operation is over, and so blame the line after `x in a_list`.
That of `faulthandler` runs at once.
"""

import atexit
import faulthandler
import os
import signal

samples = os.open(".samples", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
faulthandler.register(signal.SIGPROF, samples, all_threads=False)
signal.setitimer(signal.ITIMER_PROF, 0.005, 0.005)
atexit.register(signal.setitimer, signal.ITIMER_PROF, 0)
