"""A Slurm of a login host and three nodes with fake GPUs. SWEEPMAP_SLURM_SYSTEM names a Debian other than this one."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from cluster.hosts import network_of
from support import missing
from support.sweeps import environment, wait_for

NODES = ["n1", "n2", "n3"]
SITE = {"partition": "gpu", "gpus_per_node": 2, "time": "20m"}
PARTITIONS = [
    "gpu Nodes=ALL Default=YES",
    "short Nodes=ALL MaxTime=30 MaxNodes=2",
    "urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF",
]


def write_configuration(folder, version):
    settings = {
        "ClusterName": "sweepmap",
        "SlurmctldHost": "login",
        "AuthInfo": f"socket={folder}/munge.socket",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "%n.pid",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder / "%n",
        "TmpFS": folder / "%n",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "REQUEUE",
        "MailProg": "/bin/true",
        "KillWait": 10,
        "GresTypes": "gpu",
        "NodeName": f"{','.join(NODES)} CPUs=8 RealMemory=1000 Gres=gpu:4",
    }
    lines = [f"{key}={value}" for key, value in settings.items()] + [f"PartitionName={each}" for each in PARTITIONS]
    (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
    (folder / "gres.conf").write_text("Name=gpu File=/dev/nvidia[0-3]\n")
    # Keeps slurmd away from the machine's real control groups.
    unused = f"CgroupPlugin=cgroup/v1\nCgroupMountpoint={folder}/dev\n"
    (folder / "cgroup.conf").write_text(unused if version < 24 else "CgroupPlugin=disabled\n")
    for node in NODES:
        (folder / node).mkdir()
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)


class Slurm:
    def __init__(self, folder, hosts):
        self.folder, self.hosts, self.daemons = folder, hosts, []
        self.env = {"SLURM_CONF": folder / "slurm.conf", "OMPI_MCA_btl": "self,sm,tcp"}

    def __call__(self, *words, check=True, env=None, cwd="/", terminal=False):
        """Runs a command on the login host."""
        if terminal:
            words = ["python", "-c", "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)", *words]
        words = self.hosts["login"].command(*words, cwd=cwd)
        variables = environment(self.env | (env or {}))
        done = subprocess.run(words, env=variables, input="", capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def start(self, host, daemon, *options):
        words = self.hosts[host].command("setpriv", "--pdeathsig", "TERM", f"/usr/sbin/{daemon}", *options)
        with (self.folder / f"{host}-{daemon}.log").open("a") as log:
            self.daemons.append(subprocess.Popen(words, env=environment(self.env), stdout=log, stderr=log))

    def start_node(self, node):
        self.hosts[node].configure("ip", "link", "set", "lan", "up")
        self.start(node, "slurmd", "-D", "-c")
        self("scontrol", "update", f"NodeName={node}", "State=RESUME", check=False)

    def lose_node(self, node):
        self.hosts[node].kill()
        self("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=silent")  # As after SlurmdTimeout.

    def wait_until_idle(self):
        states = ["sinfo", "--noheader", "--partition=gpu", "--format=%t"]
        wait_for(lambda: self(*states, check=False).stdout.split() == ["idle"], seconds=90)

    def submit(self, job, out, *arguments, env=None, **site):
        """Gives the number of the Slurm job."""
        file = job.with_name("site.yaml")
        file.write_text(json.dumps(SITE | site))
        done = self("sweepmap", "submit", job.name, "--site", file, "--out", out, *arguments, env=env, cwd=job.parent)
        return done.stdout.split()[3]

    def field(self, job, name):
        words = self("scontrol", "--oneliner", "show", "job", job).stdout.split()
        return next(word.partition("=")[2] for word in words if word.startswith(f"{name}="))

    def start_requeued(self, job):
        """Slurm would hold it back for two minutes."""
        wait_for(lambda: self.field(job, "JobState") == "PENDING" and self.field(job, "Restarts") == "1")
        time.sleep(3)  # Slurm revokes the old start's credential by the second, and would refuse one of that second.
        self("scontrol", "update", f"JobId={job}", "StartTime=now")

    def exit_status(self, job):
        wait_for(lambda: self.field(job, "JobState") in ["COMPLETED", "FAILED", "CANCELLED", "TIMEOUT"], seconds=300)
        return int(self.field(job, "ExitCode").split(":")[0])

    def reset(self):
        self("scancel", "--me")
        for node in NODES:
            if not self.hosts[node].processes():
                self.start_node(node)
        self.wait_until_idle()
        wait_for(lambda: not self("squeue", "--noheader").stdout)


def log_of(out, number):
    return (out / f"job/slurm-{number}.log").read_text()


@contextlib.contextmanager
def private_slurm():
    system = Path(os.environ.get("SWEEPMAP_SLURM_SYSTEM", "/"))
    daemons = [system / "usr/sbin" / name for name in ["munged", "slurmctld", "slurmd"]]
    if os.geteuid() != 0 or not all(map(Path.exists, daemons)) or not shutil.which("ip"):
        missing("a private Slurm needs root, and Debian's slurm-wlm, munge, libpmix-dev and iproute2")
    with contextlib.ExitStack() as stack:
        # Not pytest's own folder: munge wants every folder above its socket open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        stack.callback(lambda: [daemon.wait() for daemon in slurm.daemons])
        slurm = Slurm(folder, {})
        slurm.hosts = stack.enter_context(network_of({"login": 0} | dict.fromkeys(NODES, 4), folder, system))
        write_configuration(folder, int(slurm("/usr/sbin/slurmctld", "-V").stdout.split()[-1].split(".")[0]))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ["key", "pid", "seed"]]
        slurm.start("login", "munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists, seconds=30)
        slurm.start("login", "slurmctld", "-D", "-c")
        slurm.reset()
        yield slurm
