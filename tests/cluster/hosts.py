"""Hosts made of namespaces, each with its own name, network and /dev. No packet leaves them."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from support import ROOT
from support.sweeps import wait_for

DEVICES = """
mount -t tmpfs -o mode=755 none "$1"
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/std* "$1"
mkdir "$1/pts"
mkdir -m 1777 "$1/shm"
mount -t devpts -o newinstance,ptmxmode=666 none "$1/pts"
ln -s pts/ptmx "$1/ptmx"
for gpu in $(seq 0 $(($3 - 1))); do cp -a /dev/null "$1/nvidia$gpu"; done
mount --no-mtab --move "$1" "$2"
"""


class Host:
    """`system` is the folder of the operating system that it runs."""

    def __init__(self, name, system):
        self.name, self.system = name, Path(system)
        # The namespaces last until its input closes, so they cannot outlive the tests.
        words = ["unshare", "--net", "--uts", "--mount", "sh", "-c", f"hostname {name} && echo && exec cat"]
        self.holder = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline(), "cannot make namespaces"
        self.entry = ["nsenter", "--target", str(self.holder.pid), "--net", "--uts", "--mount"]

    def configure(self, *words):
        subprocess.run([*self.entry, *map(str, words)], check=True)

    def command(self, *words, cwd="/"):
        chroot = [] if self.system == Path("/") else ["chroot", self.system]
        return list(map(str, [*self.entry, *chroot, "env", "--chdir", cwd, *words]))

    def furnish(self, folder, gpus):
        shared = {"/proc", "/sys", "/tmp", Path.home(), ROOT, os.environ["CONDA_PREFIX"]}
        if self.system != Path("/"):
            self.configure("mount", "--bind", self.system, self.system)  # unshare wants its root to be a mount.
            for path in sorted(map(str, shared)):
                self.configure("mkdir", "-p", f"{self.system}{path}")
                self.configure("mount", "--rbind", path, f"{self.system}{path}")
        self.configure("mount", "--bind", folder / "hosts", self.system / "etc/hosts")
        self.configure("sh", "-ec", DEVICES, "sh", folder / "dev", self.system / "dev", gpus)

    def processes(self):
        """All were started through `command`."""
        own, found = os.readlink(f"/proc/{self.holder.pid}/ns/net"), []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "ns/net") == own and int(process.name) != self.holder.pid:
                    found.append(int(process.name))
        return found

    def kill(self):
        """As a loss of power does: its peers hear nothing."""

        def is_empty():
            for pid in (found := self.processes()):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not found

        self.configure("ip", "link", "set", "lan", "down")
        wait_for(is_empty)

    def close(self):
        self.kill()
        self.holder.communicate()


@contextlib.contextmanager
def network_of(gpus_by_name, folder, system):
    """The hosts by name. The switch is inside the first."""
    addresses = {name: f"10.77.0.{place + 1}" for place, name in enumerate(gpus_by_name)}
    (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(f"{at} {name}\n" for name, at in addresses.items()))
    (folder / "dev").mkdir()
    with contextlib.ExitStack() as stack:
        hosts = {}
        for name, gpus in gpus_by_name.items():
            host = hosts[name] = stack.enter_context(contextlib.closing(Host(name, system)))
            first = next(iter(hosts.values()))
            if host is first:
                host.configure("ip", "link", "add", "name", "lan", "type", "bridge")
            else:
                peer = ["peer", "name", name, "netns", first.holder.pid]
                host.configure("ip", "link", "add", "name", "lan", "type", "veth", *peer)
                first.configure("ip", "link", "set", name, "master", "lan", "up")
            host.configure("ip", "address", "add", f"{addresses[name]}/24", "dev", "lan")
            for link in ["lo", "lan"]:
                host.configure("ip", "link", "set", link, "up")
            host.furnish(folder, gpus)
        yield hosts
