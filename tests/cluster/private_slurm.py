"""A Slurm of one node and two fake GPUs that lives in a folder and listens only on this host's own address."""

import contextlib
import os
import shutil
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

from support import missing
from support.sweeps import environment, wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def write_configuration(folder):
    host = socket.gethostname().split(".")[0]
    address = socket.gethostbyname(host)
    settings = {
        "ClusterName": "sweepmap",
        "SlurmctldHost": f"{host}({address})",
        "SlurmctldPort": free_port(),
        "SlurmdPort": free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthInfo": f"socket={folder}/munge.socket",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder / "spool",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "MailProg": "/bin/true",
        "KillWait": 10,
        "GresTypes": "gpu",
        "NodeName": f"{host} NodeAddr={address} CPUs=8 RealMemory=1000 Gres=gpu:2",
        "PartitionName": "gpu Nodes=ALL Default=YES",
    }
    (folder / "slurm.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    for gpu in ["gpu0", "gpu1"]:
        os.mknod(folder / gpu, stat.S_IFCHR | 0o666, os.stat(os.devnull).st_rdev)
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1]\n")
    # Keeps slurmd away from the host's real control groups.
    (folder / "cgroup.conf").write_text(f"CgroupPlugin=cgroup/v1\nCgroupMountpoint={folder}/spool\n")
    (folder / "spool").mkdir()
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)


class Slurm:
    def __init__(self, folder):
        self.env = {"SLURM_CONF": folder / "slurm.conf"}

    def __call__(self, *words, check=True):
        done = subprocess.run(list(map(str, words)), env=environment(self.env), capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def field(self, job, name):
        words = self("scontrol", "--oneliner", "show", "job", job).stdout.split()
        return next(word.partition("=")[2] for word in words if word.startswith(f"{name}="))

    def exit_status(self, job):
        wait_for(lambda: self.field(job, "JobState") in ["COMPLETED", "FAILED", "CANCELLED", "TIMEOUT"], seconds=300)
        return int(self.field(job, "ExitCode").split(":")[0])

    def cancel_all(self):
        self("scancel", "--partition=gpu")
        wait_for(lambda: not self("squeue", "--noheader").stdout)


@contextlib.contextmanager
def private_slurm():
    path = os.environ["PATH"] + ":/usr/sbin"
    programs = {name: shutil.which(name, path=path) for name in ["munged", "slurmctld", "slurmd"]}
    if not all(programs.values()) or os.geteuid() != 0:
        missing("a private Slurm needs root, and Debian's slurm-wlm, munge and libpmix-dev")
    with contextlib.ExitStack() as stack:
        # Not pytest's own folder: munge wants every folder above its socket open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        write_configuration(folder)
        slurm = Slurm(folder)

        def start(name, *options):
            daemon = stack.enter_context(subprocess.Popen([programs[name], *options], env=environment(slurm.env)))
            stack.callback(daemon.terminate)

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ["key", "pid", "seed"]]
        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists, seconds=30)
        start("slurmctld", "-D", "-c")
        start("slurmd", "-D")
        wait_for(lambda: slurm("sinfo", "--noheader", "--format=%t", check=False).stdout.strip() == "idle", seconds=60)
        yield slurm
