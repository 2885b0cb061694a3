"""Has a loopback origin serve one image, as a registry does."""

import gzip
import hashlib
import json

from harness.origin import Response

MEDIA = "application/vnd.docker."


def serve_image(origin, repository, archive, architecture):
    """Gives the name to pull. Every other image is unknown."""

    def digest_of(content):
        return "sha256:" + hashlib.sha256(content).hexdigest()

    def blob(kind, content):
        origin.route(f"/v2/{repository}/blobs/{digest_of(content)}", Response(content))
        return {"mediaType": MEDIA + kind, "size": len(content), "digest": digest_of(content)}

    config = {
        "architecture": architecture,
        "os": "linux",
        "config": {},
        "rootfs": {"type": "layers", "diff_ids": [digest_of(archive)]},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": MEDIA + "distribution.manifest.v2+json",
        "config": blob("container.image.v1+json", json.dumps(config).encode()),
        "layers": [blob("image.rootfs.diff.tar.gzip", gzip.compress(archive, 1))],
    }
    content = json.dumps(manifest).encode()
    headers = {"Content-Type": manifest["mediaType"], "Docker-Content-Digest": digest_of(content)}
    unknown = {"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]}

    origin.route(f"/v2/{repository}/manifests/", Response(content, headers=headers))
    origin.route(
        "/v2/",
        lambda request: "{}" if request.path == "/v2/" else Response(json.dumps(unknown), 404),
    )
    return f"127.0.0.1:{origin.port}/{repository}"
