"""Stages on a cluster, in several processes, and after a crash."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from footage import on_the_cpu, run_stages, write_params

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest_folder
from viewshift.model.checkpoint import load_model


@pytest.fixture
def copy(annotated, tmp_path):
    shutil.copy(annotated / "params.yaml", tmp_path)
    shutil.copytree(annotated / "data", tmp_path / "data")
    return tmp_path


def stage(folder, name, **options):
    command = [sys.executable, "-m", f"viewshift.stages.{name}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=folder, **pipes, **options)


def wait_for_a_finished_clip(folder, name):
    deadline = time.monotonic() + 120
    while not [p for p in folder.glob(f".viewshift-cache/{name}/*/*") if not p.suffix]:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_a_cluster_that_loses_a_worker_gives_the_same_shards(annotated, copy):
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        pids, finished = set(c.run(os.getpid).values()), []

        def kill_one():
            wait_for_a_finished_clip(copy, "depth")
            os.kill(min(pids), signal.SIGKILL)
            finished.extend(copy.glob(".viewshift-cache/depth/*/*"))

        killer = threading.Thread(target=kill_one)
        killer.start()
        write_params(copy, {"run.cluster": cluster.scheduler_address})
        for name in ("segment", "depth", "clean", "track", "pairs"):
            shutil.rmtree(copy / "data" / name)
        run_stages(copy, "index segment depth clean track pairs")
        killer.join()
        assert len(finished) < 6 and min(pids) not in c.run(os.getpid).values()
    assert digest_folder(copy / "data/pairs") == digest_folder(annotated / "data/pairs")


def test_a_missing_scheduler_is_one_clear_error(copy):
    write_params(copy, {"run.cluster": "scheduler.json"})
    with pytest.raises(InputError, match=r"run\.cluster"):
        run_stages(copy, "track")


def test_a_killed_stage_does_only_what_is_left(annotated, copy, capsys):
    shutil.rmtree(copy / "data/depth")
    with stage(copy, "depth") as process:
        wait_for_a_finished_clip(copy, "depth")
        process.kill()
    run_stages(copy, "depth")
    assert " 0 already done" not in capsys.readouterr().out
    assert digest_folder(copy / "data/depth") == digest_folder(annotated / "data/depth")


def test_a_full_disk_is_one_error_and_blames_no_clip(annotated, copy):
    shutil.rmtree(copy / "data/pairs")
    small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))}
    output = stage(copy, "pairs", **small).communicate()[0]
    assert "Finished work is kept" in output and "Traceback" not in output
    assert not [*copy.glob(".viewshift-cache/pairs/*/*")]
    run_stages(copy, "pairs")
    assert digest_folder(copy / "data/pairs") == digest_folder(annotated / "data/pairs")


@pytest.mark.parametrize(("name", "loss"), [("paper", "objects/mask"), ("lifted", "train/depth")])
@on_the_cpu
def test_two_processes_train_one_model(copy, name, loss):
    write_params(
        copy,
        {
            "run.devices": 2,
            "model.name": name,
            "train.steps": 22,
            "model.additions": [],
            "train.objects_alone": 0.92,
        },
    )
    run_stages(copy, "order")
    with stage(copy, "train", env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        output = process.communicate()[0]
    assert process.returncode == 0 and "with 2 processes" in output, output
    losses = pd.read_csv(copy / f"reports/training/plots/metrics/{loss}.tsv", sep="\t").iloc[:, 1]
    assert len(losses) >= 20 and losses[-5:].mean() < losses[:5].mean()
    assert load_model(copy / "data/train/model.safetensors").config.name == name
