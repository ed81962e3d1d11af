"""Run one notebook with papermill, on a copy, in this Python."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any, cast

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner
from nbclient.exceptions import DeadKernelError

from fairnb.builder.job import Job, Result
from fairnb.builder.project import BuildError

# Notebooks run side by side, one to a core. One thread each also keeps the
# order of floating-point sums, and so the numbers, the same on every build.
REPEATABLE = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "FAIRNB_PROGRESS": "0",
}
# Or glibc hands NumPy's temporaries back to the system, only to ask again.
_KEEP_MEMORY = {
    "MALLOC_TOP_PAD_": str(2**26),
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
}
# At Python's default, the search for garbage keeps going through libraries.
_START = (
    "__import__('gc').set_threshold(50_000); "
    "__import__('sys').path.insert(0, {!r})"
)
_REPORT = "from fairnb.builder import dependencies; dependencies.report({!r})"


def execute(
    job: Job,
    on_cell: Callable[[], None],
    stop: threading.Event,
    starts_left: int = 3,
) -> Result:
    """Run `job`, calling `on_cell` after each cell, until `stop` is set."""
    notebook = deepcopy(job.notebook)
    notebook.cells = [
        nbformat.v4.new_code_cell(_START.format(str(job.script.parent))),
        *deepcopy(job.code_cells),
        nbformat.v4.new_code_cell(
            _REPORT.format([cell.source for cell in job.code_cells])
        ),
    ]
    running = notebook.cells[0]
    begun = []

    def note_start(cell: nbformat.NotebookNode, **_: Any) -> None:
        nonlocal running
        running = cell
        begun.append(cell)

    started = time.time()
    # An empty profile, so that a reader's IPython start-up files stay out.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        environment = _KEEP_MEMORY | REPEATABLE | job.environment
        environment["IPYTHONDIR"] = profile
        try:
            executed = papermill.execute_notebook(
                notebook,
                None,
                progress_bar=False,
                kernel_manager_class=_kernel_manager(environment, stop),
                resources={"metadata": {"path": str(job.folder)}},
                on_cell_start=note_start,
                on_cell_executed=lambda **_: on_cell(),
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == "NotInstalledError":
                outputs = [cell.outputs for cell in begun[1:-1]]
                seconds = time.time() - started
                return Result(
                    outputs, [], {}, {}, started, seconds, error.evalue
                )
            if error.ename == "SettingError":
                raise BuildError(
                    f"{job.script.stem}: {error.evalue}"
                ) from None
            if error.ename == "ValueError" and not job.as_written:
                # The reader needs the cause, and has no cell to mend.
                cause = error.evalue.strip().partition("\n")[0]
                raise BuildError(
                    f"{job.script.stem} cannot run with these values. {cause}"
                ) from None
            cause = f"{error.ename}: {error.evalue}"
            raise BuildError(f"{job.name_cell(running)}: {cause}") from None
        except DeadKernelError:
            raise BuildError(
                f"{job.name_cell(running)}: the kernel died. Was it out of "
                "memory?"
            ) from None
        except RuntimeError:
            # Another program can take a port before the kernel has opened it.
            if begun or stop.is_set() or starts_left == 1:
                raise
            return execute(job, on_cell, stop, starts_left - 1)
    _, *cells, report = executed.cells
    if not report.outputs:
        # papermill takes sys.exit(0) for success.
        raise BuildError(f"{job.name_cell(running)}: the notebook exited.")
    printed = [out.text for out in report.outputs if out.name == "stdout"]
    return Result(
        [cell.outputs for cell in cells],
        **json.loads("".join(printed)),
        started=started,
        seconds=time.time() - started,
    )


def _kernel_manager(
    environment: dict[str, str], stop: threading.Event
) -> type[AsyncKernelManager]:
    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With nowhere to look for kernels, "python3" is this very Python.
            finder = KernelSpecManager(kernel_dirs=[])
            super().__init__(kernel_spec_manager=finder, **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(
                env={**os.environ, **environment},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **options,
            )
            # A kernel has its own process group, so Ctrl-C does not reach it.
            process = cast(LocalProvisioner, self.provisioner).process
            threading.Thread(
                target=kill_on_stop, args=[process], daemon=True
            ).start()

    def kill_on_stop(process: subprocess.Popen) -> None:
        stop.wait()
        process.kill()

    return OwnKernel
