"""What a command costs as a whole process, with all that it starts."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

# Between looks at the memory. Shorter would see briefer peaks, and take time from the command.
_SAMPLE_SECONDS = 0.2


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    report: Any

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.cpu_seconds:6.1f} s of CPU {self.megabytes:6,.0f} MB"


def measure(module: str, *arguments: str | Path) -> Run:
    """Runs a Python module that prints JSON. Memory is the peak of its processes' summed RSS."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        cpu, started, peak = _children_cpu(), time.perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments], stdout=output, stderr=errors
        )
        while process.returncode is None:
            peak = max(peak, _resident(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if not (lines := output.readlines()):
            sys.exit(f"{module} failed:\n{errors.read().decode()}")
    return Run(seconds, _children_cpu() - cpu, peak / 1e6, json.loads(lines[-1]))


def ingest(docs: Path, data: Path) -> Run:
    return measure("ingest", docs, "--data", data, "--json")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _resident(pid: int) -> int:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return sum(int(each.memory_info().rss) for each in (parent, *parent.children(True)))
    return 0
