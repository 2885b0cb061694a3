"""Holds the table of folders in docs/architecture.md true, from the includes and the programs."""

import re
import subprocess

import pytest
from harness import REPOSITORY

FOLDERS = ("schemas", "kernel", "actors", "adapters", "replay", "tools", "tests")
PLUMBING = ("adapters/os/", "adapters/net/")

MAY_INCLUDE = {
    "schemas": ("schemas/",),
    "kernel": ("schemas/", "kernel/"),
    "actors": ("schemas/", "kernel/", "actors/"),
    "adapters": ("schemas/", "kernel/", "actors/", *PLUMBING),
    "replay": ("schemas/", "kernel/", "replay/", "adapters/store/", "adapters/os/"),
    "tools": ("schemas/", "kernel/", "actors/", "adapters/", "replay/", "tools/"),
}

# Headers that bring I/O, threads or randomness. Any other system header must be a pure library's.
IMPURE_STANDARD = re.compile(
    r"atomic|barrier|condition_variable|csignal|cstdio|ctime|filesystem|fstream|future|iostream"
    r"|latch|mutex|random|semaphore|shared_mutex|stop_token|thread"
)
PURE_LIBRARIES = re.compile(
    r"[a-z_]+|(fmt|tl|toml\+\+|re2|yaml-cpp|boost/(json|url|container))[/.].*"
    r"|capnp/(?!rpc|ez-rpc|serialize-async).*|kj/(?!async|filesystem|thread).*"
    r"|openssl/(?!rand|ssl|bio).*|arpa/inet\.h|idn2\.h|libpsl\.h|zlib\.h"
)
IMPURE_CALLS = re.compile(
    r"_clock::now|\b(getenv|random_device|RAND_bytes|getrandom|fopen|printf|thread_local)\b"
    r"|fmt::print|parse_file|std::(rand|time|system)\b"
)


def sources(*folders):
    found = [path for name in folders for path in (REPOSITORY / name).rglob("*.[ch]pp")]
    return {path.relative_to(REPOSITORY).as_posix(): path.read_text() for path in sorted(found)}


def own_includes(text):
    return re.findall(r'^\s*#\s*include\s*"([^"]+)"', text, re.MULTILINE)


def system_includes(text):
    return re.findall(r"^\s*#\s*include\s*<([^>]+)>", text, re.MULTILINE)


def files_that_reach(library):
    """The sources that include one of the library's headers, directly or through others."""
    files = sources(*FOLDERS)
    reaching = {
        name
        for name, text in files.items()
        if any(header.startswith(library) for header in system_includes(text))
    }
    while True:
        more = {name for name, text in files.items() if reaching & set(own_includes(text))}
        if more <= reaching:
            return reaching
        reaching |= more


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_folder_includes_only_what_it_may_use(folder):
    strays = []
    for name, text in sources(folder).items():
        own_adapter = "/".join(name.split("/")[:2]) + "/"
        allowed = (*MAY_INCLUDE[folder], own_adapter)
        strays += [
            (name, header)
            for header in own_includes(text)
            if not header.startswith(allowed) or ".." in header
        ]
        strays += [(name, h) for h in system_includes(text) if h.split("/")[0] in FOLDERS]
    assert strays == []


def test_the_kernel_includes_only_pure_libraries():
    strays = [
        (name, header)
        for name, text in sources("kernel").items()
        for header in system_includes(text)
        if IMPURE_STANDARD.fullmatch(header) or not PURE_LIBRARIES.fullmatch(header)
    ]
    assert strays == []


def test_the_kernel_reads_no_clock_environment_or_randomness():
    # A scanner's patterns name such calls, and make none.
    comment_or_pattern = re.compile(r'//.*|R"\(.*?\)"')
    calls = [
        (name, call.group())
        for name, text in sources("kernel").items()
        for call in IMPURE_CALLS.finditer(comment_or_pattern.sub("", text))
    ]
    assert calls == []


@pytest.mark.parametrize("library, home", [("caf/", "actors/"), ("rocksdb/", "adapters/store/")])
def test_a_framework_stays_in_its_one_folder(library, home):
    reaching = files_that_reach(library)

    assert any(name.startswith(home) for name in reaching)
    # A benchmark may use the bare library as the peer that it is compared with.
    allowed = (home, "tests/", "tools/benchmarks/")
    assert [name for name in reaching if not name.startswith(allowed)] == []


def test_the_command_links_neither_rocksdb_nor_caf(programs):
    linked = subprocess.run(["ldd", programs / "tipstaff"], capture_output=True, text=True).stdout

    assert "libstdc++" in linked
    assert not re.search(r"rocksdb|libcaf", linked)
