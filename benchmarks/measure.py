"""Measure the time and memory of commands. They run in turns, so that a slow period affects all of them alike."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "NO_MKDOCS_2_WARNING": "true",
    "DISABLE_MKDOCS_2_WARNING": "true",
}


class Job(NamedTuple):
    """A command and the folder to run it in. `site` and `.cache` are moved away first, so every run is cold."""

    command: str
    folder: Path


class Result(NamedTuple):
    seconds: float
    # The peak memory of all the command's processes together. RSS counts a shared page once for each process,
    # and PSS counts it once in total.
    rss_megabytes: float
    pss_megabytes: float


def run(job: Job) -> Result:
    # Move the folders instead of deleting them, because a disk that has just freed many files is slow to create new
    # ones.
    for name in ("site", ".cache"):
        if (job.folder / name).exists():
            (job.folder / name).rename(Path(tempfile.mkdtemp(prefix="old-", dir=job.folder)) / name)
    os.sync()
    peak_rss, peak_pss, done = 0, 0, threading.Event()
    started = time.perf_counter()
    process = psutil.Popen(
        job.command.split(), cwd=job.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    def sample_memory() -> None:
        nonlocal peak_rss, peak_pss
        pause = 0.1
        while not done.wait(pause):
            began = time.thread_time()
            with suppress(psutil.Error):
                usages = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
                peak_rss = max(peak_rss, sum(each.rss for each in usages))
                peak_pss = max(peak_pss, sum(getattr(each, "pss", each.rss) for each in usages))
            # Sampling uses the cores that are being measured, so limit it to 2% of the time.
            pause = max(0.1, 50 * (time.thread_time() - began))

    sampler = threading.Thread(target=sample_memory)
    sampler.start()
    output = process.communicate()[0]
    seconds = time.perf_counter() - started
    done.set()
    sampler.join()
    if process.returncode:
        raise SystemExit(f"'{job.command}' failed in {job.folder}:\n{output.decode()[-2000:]}")
    return Result(seconds, peak_rss / 1e6, peak_pss / 1e6)


def compare(title: str, jobs: dict[str, Job], runs: int) -> dict[str, float]:
    """Run the jobs, print each one's median time, range and peak memory, and return the median times."""
    rounds = [{name: run(job) for name, job in jobs.items()} for _ in range(runs)]
    print(f"\n{title} (median of {runs})")
    medians = {}
    for name in jobs:
        results = [by_name[name] for by_name in rounds]
        times = [result.seconds for result in results]
        medians[name] = median(times)
        pss = max(result.pss_megabytes for result in results)
        rss = max(result.rss_megabytes for result in results)
        print(
            f"  {name:34}{medians[name]:8.2f} s  ({min(times):.2f} to {max(times):.2f})"
            f"{pss:8.0f} MB PSS{rss:8.0f} MB RSS",
            flush=True,
        )
    for folder in {job.folder for job in jobs.values()}:
        for old in folder.glob("old-*"):
            shutil.rmtree(old)
    return medians


def print_ratio(name: str, value: float) -> None:
    print(f"  -> {name}: {value:.2f}", flush=True)


def output(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.decode(
        errors="replace"
    )
