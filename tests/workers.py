"""How many processes `python start.py test` runs the tests in. `-n NUMBER` overrides it."""

import os

import pytest

MOST_WORKERS = 4  # each may hold a browser, a JupyterLab and several kernels


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """None for one file, which one worker would run alone, nor for -s and --trace, which need the terminal.

    pytest-xdist itself does the same for --pdb.
    """
    paths = {argument.partition("::")[0] for argument in config.args}
    one_file = len(paths) == 1 and os.path.isfile(*paths)
    if one_file or config.option.capture == "no" or config.option.trace:
        return 0
    return min(os.cpu_count() or 1, MOST_WORKERS)
