"""BenchExec's tool-info module for sygus-alchemist."""

import subprocess
from pathlib import Path

from benchexec import result
from benchexec.tools.template import BaseTool2, ToolNotFoundException

LEAST_MEBIBYTES = 64


class Tool(BaseTool2):
    """sygus-alchemist, for SyGuS-IF and Horn clauses.

    `true` is a proved solution or `sat`, and `false` is `infeasible` or `unsat`.
    """

    def program_files(self, executable: str) -> list[str]:
        return [executable, *map(str, Path(executable).parent.glob("libz3.so.*"))]

    def name(self) -> str:
        return "sygus-alchemist"

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        # The tool's folder is an unpacked archive, or the one that holds the program.
        try:
            return str(tool_locator.find_executable("sygus-alchemist", subdir="bin"))
        except ToolNotFoundException:
            return str(tool_locator.find_executable("sygus-alchemist"))

    def version(self, executable: str) -> str:
        output = subprocess.run([executable, "--version"], capture_output=True, text=True, check=True)
        return output.stdout.removeprefix("sygus-alchemist").strip()

    def cmdline(
        self, executable: str, options: list[str], task: BaseTool2.Task, rlimits: BaseTool2.ResourceLimits
    ) -> list[str]:
        # BenchExec keeps the time. Half of the memory is left for what the search does not count.
        limits = ["--memory", f"{max(rlimits.memory >> 21, LEAST_MEBIBYTES)}M"] if rlimits.memory else []
        return [executable, *limits, *options, "--", task.single_input_file]

    def determine_result(self, run: BaseTool2.Run) -> str:
        if run.exit_code.raw != 0:
            return result.RESULT_ERROR
        # Of the responses to several questions, the weakest counts.
        lines = set(run.output)
        if lines & {"fail", "unknown"}:
            return result.RESULT_UNKNOWN
        if lines & {"infeasible", "unsat"}:
            return result.RESULT_FALSE_PROP
        is_solved = "sat" in lines or any(line.startswith("(define-fun ") for line in lines)
        return result.RESULT_TRUE_PROP if is_solved else result.RESULT_DONE
