"""Check that the package installs from wheels alone, on each supported system and Python version.

This uses uv, which evaluates environment markers for the target platform. pip's --platform option evaluates them
for the machine that pip runs on.
"""

import subprocess
import sys
from itertools import product

SYSTEMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "Intel Mac": "x86_64-apple-darwin",
    "Apple silicon Mac": "aarch64-apple-darwin",
    "Linux x86-64": "x86_64-manylinux_2_28",
    "Linux ARM64": "aarch64-manylinux_2_28",
}
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def main(arguments: list[str]) -> int:
    """Resolve the dependencies for each target, passing `arguments` to `uv pip compile`. Return the exit status."""
    failed = False
    for (system, target), python in product(SYSTEMS.items(), PYTHONS):
        command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--only-binary", ":all:"]
        command += ["--python", sys.executable, "--python-platform", target, "--python-version", python]
        result = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
        print(f"{system}, Python {python}: {'FAILED' if result.returncode else 'ok'}", flush=True)
        if result.returncode:
            failed = True
            print(result.stderr, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
