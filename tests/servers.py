"""Stops a server that a test started."""

import subprocess
from contextlib import suppress


def stop(server):
    server.terminate()
    # Now and then JupyterLab stops its kernels, and then waits for ever on an idle thread of AnyIO's.
    with suppress(subprocess.TimeoutExpired):
        server.wait(30)
    server.kill()
    server.wait()
