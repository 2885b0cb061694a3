import pytest
from chromium import Remote, start_driver
from console_page import ConsolePage
from guarded import Script, World
from harness import PATIENCE


@pytest.fixture(scope="session")
def browser():
    with start_driver() as driver:
        yield Remote(driver, 0)


@pytest.fixture
def make_profile(browser):
    """Makes browser profiles. A script's error or a breach of the CSP fails the test."""
    made = []

    def make(**options):
        made.append(browser.newContext(**{"viewport": {"width": 1280, "height": 800}} | options))
        made[-1].setDefaultTimeout(PATIENCE * 1000)
        return made[-1]

    yield make
    for profile in made:
        profile.close()
    assert browser.takeFaults() == []


@pytest.fixture
def console(tipstaff, make_profile):
    """The console's page, logged in."""
    return ConsolePage.log_in(tipstaff, make_profile())


@pytest.fixture(scope="module")
def world(programs, scratch, authority):
    """One user and a few sites, for all the tests of a guarded browser in a file."""
    with World(programs, scratch, authority).running() as made:
        yield made


@pytest.fixture(scope="module")
def script(guarded):
    """Connected to the browser of the file's own `guarded` fixture."""
    script = Script()
    script.connect(guarded)
    yield script
    script.close()
