import pytest

from tests.support.home import CHECKOUT, Home


@pytest.fixture
def bare(home):
    """A home with a space and a quote in its path, and none of the checkout's commands."""
    made = Home(home.path / "it's a home")
    for path in made.bin.iterdir():
        path.unlink()
    return made


@pytest.fixture
def clone(home):
    listed = home.git(CHECKOUT, "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard")
    for name in listed.splitlines():
        if (CHECKOUT / name).exists():
            home.write(f"clone/{name}", (CHECKOUT / name).read_bytes())
    return home.path / "clone"
