"""What `submit` checks and writes. tests/cluster/test_slurm.py runs it."""

import pytest
from support.sweeps import run, sweepmap, write_job


def dry_run(folder, site, *arguments, status=0, **run):
    (folder / "site.yaml").write_text(site)
    job = write_job(folder, **run)
    return sweepmap("submit", job, "--site", "site.yaml", "--dry-run", *arguments, status=status, cwd=folder)


def directives(script):
    return {line.removeprefix("#SBATCH ") for line in script.splitlines() if line.startswith("#SBATCH")}


def test_the_site_becomes_directives_and_nothing_is_written(tmp_path):
    site = """
        account: my lab
        nodes: 3
        gpus_per_node: 4
        gpu_type: a100
        time: 36h
        memory: 1G
        sbatch: [--exclusive, --mem=0]
        setup: [module load cuda]
    """
    script = dry_run(tmp_path, site, "--set", f"seed={list(range(12))}").stdout
    expected = {'--account="my lab"', "--nodes=3", "--ntasks-per-node=4", "--gres=gpu:a100:4", "--time=1-12:00:00"}
    assert directives(script) > expected | {"--exclusive", "--mem=0", "--signal=B:USR1@120"}
    assert "--mem=1G" not in script and "\nmodule load cuda\n" in script and "srun --mpi=pmix" in script
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("site", "arguments", "nodes"),
    [
        ("nodes: 8, gpus_per_node: 2", [], "3"),
        ("nodes: 1-8, gpus_per_node: 2", [], "1-3"),
        ("nodes: 1-2, gpus_per_node: 2", [], "1-2"),
        ("nodes: 1-8, gpus_per_node: 2", ["--slots", 2], "1-2"),
        ("nodes: 1-8, ranks_per_node: 2, sbatch: [--gpus-per-task=3]", [], "1"),
        ("nodes: 8, gpus_per_node: 2, sbatch: [--ntasks=16]", [], "8"),
    ],
)
def test_five_runs_ask_for_no_node_that_would_be_idle(tmp_path, site, arguments, nodes):
    script = dry_run(tmp_path, f"{{time: 1h, {site}}}", "--set", "seed=[1, 2, 3, 4, 5]", *arguments).stdout
    assert f"--nodes={nodes}" in directives(script)


def test_finished_runs_need_no_node(tmp_path):
    run(write_job(tmp_path, epochs=1), tmp_path / "out")
    script = dry_run(tmp_path, "{time: 1h, nodes: 4}", "--set", "seed=[1, 2]", epochs=1).stdout
    assert "--nodes=1" in directives(script)


def test_jobs_have_one_name_if_and_only_if_they_have_one_folder(tmp_path):
    def name(out):
        return next(line for line in dry_run(tmp_path, "time: 1h", "--out", out).stdout.split() if "job-name" in line)

    assert name("out") == name(f"{tmp_path}/./out/") != name("other")


@pytest.mark.parametrize(
    "site, message",
    [
        ("nodes: 2", "there is no time"),
        ("time: 60", "site.yaml:1: time needs"),
        ("time: 1h\npartiton: gpu", "site.yaml:2: unknown"),
        ("time: 1h\nnodes: 0", "site.yaml:2: nodes must"),
        ("time: 1h\nnodes: 4-2", "a range such as 1-4"),
        ("time: 1h\nlauncher: mpiexec", "site.yaml:2: launcher must"),
        ("time: 1h\nsbatch: [-C a100]", "--name=value"),
        ("time: 1h\nsbatch: [--job-name=x]", "cannot be set"),
        ('time: 1h\naccount: "a\\nrm x"', "line break"),
    ],
)
def test_a_mistake_in_the_site_is_refused(tmp_path, site, message):
    assert message in dry_run(tmp_path, site, status=2).stderr


def test_a_missing_dataset_is_found_before_queueing(tmp_path):
    done = dry_run(tmp_path, "time: 1h", status=2, dev="absent.tsv")
    assert "absent.tsv" in done.stderr and not done.stdout
