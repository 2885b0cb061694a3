"""A git repository, served by git's own backend."""

import os
import subprocess

from harness.origin import Response

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.test"]


def make_repository(folder):
    """Makes `folder`/project.git, with one commit that adds a README."""
    source, bare = folder / "source", folder / "project.git"
    source.mkdir()
    (source / "README").write_text("read me\n")
    for command in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*GIT, "-C", source, *command], check=True)
    subprocess.run([*GIT, "clone", "-q", "--bare", source, bare], check=True)
    return bare


def serve_repository(origin, folder):
    """Serves a new repository at /project.git, for fetching and pushing. Returns its path."""

    def backend(request):
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "test",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.target.partition("?")[2],
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = subprocess.check_output(["git", "http-backend"], input=request.body, env=variables)
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(body, int(headers.pop("Status", "200")[:3]), headers)

    origin.route("/project.git", backend)
    return make_repository(folder)
