import pytest
from pty_terminal import Terminal


@pytest.fixture
def start():
    """Starts the program on a terminal, and waits for its first frame."""
    started = []

    def start_one(*arguments, **options):
        started.append(Terminal(*arguments, **options))
        started[-1].expect("q quit")
        return started[-1]

    yield start_one
    for terminal in started:
        terminal.close()
