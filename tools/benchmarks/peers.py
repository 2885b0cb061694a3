"""nginx as an origin and Squid as a proxy, on loopback and in a folder of their own."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import call

# Requests to the first two are inspected, and a secret is bound to the second.
HOST, BOUND_HOST, OPAQUE_HOST = HOSTS = ("origin.test", "bound.test", "opaque.test")

NGINX = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
events {{ worker_connections 1024; }}
http {{
  access_log off;
  sendfile on;
  open_file_cache max=16;
  keepalive_requests 1000000000;
  client_body_temp_path {folder}/temporary;
  proxy_temp_path {folder}/temporary;
  fastcgi_temp_path {folder}/temporary;
  uwsgi_temp_path {folder}/temporary;
  scgi_temp_path {folder}/temporary;
  server {{
    listen 127.0.0.1:{plain_port};
    listen 127.0.0.1:{tls_port} ssl;
    ssl_protocols TLSv1.3;
    ssl_certificate {folder}/origin.pem;
    ssl_certificate_key {folder}/origin.key;
    root {folder};
    {locations}
  }}
}}
"""

# Nothing here makes it slower than its defaults do. It has no cache to fill, and reads ahead.
SQUID = """
http_port 127.0.0.1:{port} ssl-bump tls-cert={folder}/authority.pem tls-key={folder}/authority.key
sslcrtd_program /usr/lib/squid/security_file_certgen
sslcrtd_children 1
tls_outgoing_options cafile={folder}/authority.pem
acl opaque dstdomain -n {opaque_host}
acl known dstdomain -n {hosts}
acl hello at_step SslBump1
ssl_bump none opaque
ssl_bump peek hello
ssl_bump bump all
http_access allow known
http_access deny all

access_log stdio:{folder}/access.log
cache deny all
cache_mem 0
read_ahead_gap 1 MB
via off
forwarded_for delete

hosts_file {folder}/hosts
dns_nameservers 127.0.0.1
udp_incoming_address 127.0.0.1
visible_hostname localhost
pinger_enable off
sslproxy_session_cache_size 0
cache_log /dev/null
netdb_filename none
pid_filename none
max_filedescriptors 1024
shutdown_lifetime 0 seconds
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def _serving(folder: Path, port: int, name: str, *arguments: str | Path) -> Iterator[int]:
    """The pid of a server that listens. It never runs as root, which Squid refuses."""
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        sys.exit(f"{name} is not installed")

    nobody = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    if nobody:
        for path in (folder, *folder.iterdir()):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)

    output = folder / f"{name}.out"
    with output.open("w") as file:
        process = subprocess.Popen(
            [program, *arguments],
            cwd=folder,
            stdout=file,
            stderr=file,
            user=nobody.pw_uid if nobody else None,
            group=nobody.pw_gid if nobody else None,
        )
    try:
        while f"0100007F:{port:04X} 00000000:0000 0A" not in Path("/proc/net/tcp").read_text():
            if process.poll() is not None:
                sys.exit(f"{name} did not start:\n{output.read_text()}")
            time.sleep(0.05)
        yield process.pid
    finally:
        process.terminate()
        process.wait()


@dataclass(frozen=True)
class Origin:
    """It serves the files in `folder`."""

    folder: Path
    plain_port: int
    tls_port: int

    @property
    def authority(self) -> Path:
        return self.folder / "authority.pem"


def _certify(folder: Path, name: str, *options: str) -> None:
    call(
        *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
        *("-nodes", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"),
        *options,
        cwd=folder,
    )


@contextlib.contextmanager
def nginx(locations: str = "") -> Iterator[Origin]:
    with tempfile.TemporaryDirectory(prefix="tipstaff-peers-") as name:
        origin = Origin(Path(name), free_port(), free_port())
        folder = origin.folder
        _certify(folder, "authority")
        _certify(
            *(folder, "origin", "-CA", "authority.pem", "-CAkey", "authority.key"),
            *("-addext", "basicConstraints=CA:FALSE"),
            *("-addext", "subjectAltName=" + ",".join(f"DNS:{host}" for host in HOSTS)),
        )
        settings = folder / "nginx.conf"
        settings.write_text(NGINX.format(locations=locations, **vars(origin)))
        with _serving(folder, origin.tls_port, "nginx", "-e", "stderr", "-c", settings):
            yield origin


@dataclass(frozen=True)
class Squid:
    """It signs with the origin's authority."""

    pid: int
    port: int
    access_log: Path


@contextlib.contextmanager
def squid(origin: Origin) -> Iterator[Squid]:
    folder, port = origin.folder, free_port()
    (folder / "hosts").write_text(f"127.0.0.1 {' '.join(HOSTS)}\n")
    settings = folder / "squid.conf"
    settings.write_text(
        SQUID.format(folder=folder, port=port, hosts=" ".join(HOSTS), opaque_host=OPAQUE_HOST)
    )
    with _serving(folder, port, "squid", "-N", "-d1", "-n", f"bench{port}", "-f", settings) as pid:
        yield Squid(pid, port, folder / "access.log")
