"""An SSH server that lets anyone fetch one git repository."""

import queue
import subprocess
import threading

import paramiko

from harness.waiting import PATIENCE


class _Doorman(paramiko.ServerInterface):
    def __init__(self):
        self.commands = queue.Queue()

    def check_auth_none(self, username):
        return paramiko.AUTH_SUCCESSFUL

    def check_channel_request(self, kind, chanid):
        return paramiko.OPEN_SUCCEEDED

    def check_channel_exec_request(self, channel, command):
        self.commands.put(command)
        return command.startswith(b"git-upload-pack ")


def serve_git_over_ssh(connection, repository):
    doorman = _Doorman()
    with paramiko.Transport(connection) as transport:
        transport.add_server_key(paramiko.ECDSAKey.generate())
        transport.start_server(server=doorman)
        channel = transport.accept(PATIENCE)
        doorman.commands.get(timeout=PATIENCE)

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        git = subprocess.Popen(["git", "upload-pack", repository], **pipes)

        def feed():
            with git.stdin:
                while data := channel.recv(1 << 16):
                    git.stdin.write(data)

        threading.Thread(target=feed, daemon=True).start()
        with git.stdout:
            while data := git.stdout.read(1 << 16):
                channel.sendall(data)
        channel.send_exit_status(git.wait())
        channel.close()
        transport.join(PATIENCE)
