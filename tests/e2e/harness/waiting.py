import time

# Seconds. Generous, because only a failing test waits this long.
PATIENCE = 60


def wait_for(condition, what="the condition", timeout=PATIENCE):
    """Polls until `condition()` is true, and returns its value. `what` may be a function."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
