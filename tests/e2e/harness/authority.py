import ipaddress
import ssl
import subprocess

NEW_CERTIFICATE = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"


class Authority:
    """A certificate authority for the tests' own origins. `certificate` is its PEM file."""

    def __init__(self, folder):
        folder.mkdir()
        folder.chmod(0o755)
        self.folder = folder
        self.certificate, self._key = self._make("authority", "keyUsage=critical,keyCertSign")
        self.certificate.chmod(0o644)

    def issue(self, host):
        """The paths of a certificate for `host` and of its key."""
        try:
            name = f"IP:{ipaddress.ip_address(host)}"
        except ValueError:
            name = f"DNS:{host}"
        signer = ["-CA", self.certificate, "-CAkey", self._key]
        return self._make(
            host, f"subjectAltName={name}", "basicConstraints=critical,CA:FALSE", options=signer
        )

    def server_context(self, host):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self.issue(host))
        return context

    def _make(self, name, *extensions, options=()):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        if not certificate.exists():
            command = [*NEW_CERTIFICATE.split(), "-subj", f"/CN={name}", *options]
            for extension in extensions:
                command += ["-addext", extension]
            command += ["-out", certificate, "-keyout", key]
            subprocess.run(command, check=True, capture_output=True)
        return certificate, key
