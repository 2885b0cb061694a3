"""HTTP/1 as bytes. It stands alone, so that it can also run inside a sandbox as the client.

usage: wire.py ROUTE URL CASES [AUTHORITY]
"""

import hashlib
import json
import pickle
import socket
import ssl
import struct
import sys
from urllib.parse import urlsplit

HOP_BY_HOP = {"connection", "keep-alive", "proxy-connection"}
PROXY = ("127.0.0.1", 3128)


def read_fields(stream):
    fields = []
    while (line := stream.readline().decode("latin-1")) not in ("\r\n", "\n"):
        if not line:
            raise EOFError
        name, _, value = line.partition(":")
        fields.append([name, value.strip(" \t\r\n")])
    return fields


def value_of(fields, name):
    return next((value for each, value in fields if each.lower() == name), None)


def read_head(stream):
    line = stream.readline().decode("latin-1").rstrip()
    fields = read_fields(stream)
    return {
        "line": line,
        "fields": [field for field in fields if field[0].lower() not in HOP_BY_HOP],
    }


def read_body(stream, message, until_close):
    """Adds the body's hash, the trailers, and whether the body came to its proper end."""
    body, whole = bytearray(), True
    length = value_of(message["fields"], "content-length")
    try:
        if value_of(message["fields"], "transfer-encoding"):
            while size := int(stream.readline().split(b";")[0], 16):
                body += stream.read(size)
                stream.readline()
            message["trailers"] = read_fields(stream)
        elif length is not None:
            body += stream.read(int(length))
            whole = len(body) == int(length)
        elif until_close:
            body += stream.read()
    except (EOFError, ValueError):
        whole = False
    message.update(size=len(body), hash=hashlib.sha256(body).hexdigest(), whole=whole)


def send_in_parts(connection, data, cuts):
    for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
        connection.sendall(data[start:end])


def connect(route, url, context):
    if route == "direct":
        connection = socket.create_connection(("127.0.0.1", url.port))
    elif route == "transparent":
        connection = socket.create_connection((url.hostname, url.port))
    else:
        connection = socket.create_connection(PROXY)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    if route == "connect":
        connection.sendall(f"CONNECT {url.netloc} HTTP/1.1\r\n\r\n".encode())
        read_head(connection.makefile("rb", 0))
    if route == "socks":
        name = url.hostname.encode()
        connection.sendall(b"\5\1\0\5\1\0\3%c%s%s" % (len(name), name, struct.pack(">H", url.port)))
        connection.makefile("rb").read(12)
    if url.scheme == "https":
        connection = context.wrap_socket(connection, server_hostname=url.hostname)
    return connection


def exchange(connection, stream, case, prefix):
    """Every response to one request, the interim ones too."""
    target = case["target"] if case["target"] != b"*" or not prefix else b""
    head = b"%s %s%s %s" % (case["method"], prefix, target, case["head"])
    if case["expects"]:
        connection.sendall(head)
    else:
        send_in_parts(connection, head + case["body"], case["cuts"])

    responses = []
    while not responses or responses[-1]["line"][9] == "1":
        responses.append(read_head(stream))
        if responses[-1]["line"][9:12] == "100":
            connection.sendall(case["body"])

    final = responses[-1]
    if case["method"] != b"HEAD" and final["line"][9:12] not in ("204", "304"):
        read_body(stream, final, until_close=True)
    return responses


def main(route, address, cases, authority=None):
    url = urlsplit(address)
    prefix = f"http://{url.netloc}".encode() if route == "proxy" else b""
    context = ssl.create_default_context(cafile=authority)
    results, connection = [], None
    with open(cases, "rb") as file:
        for case in pickle.load(file):
            if connection is None:
                connection = connect(route, url, context)
                stream = connection.makefile("rb")
            results.append(exchange(connection, stream, case, prefix))
            if case["closes"]:
                stream.close()
                connection = connection.close()
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
