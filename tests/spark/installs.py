"""Fresh virtual environments that borrow this one's dependencies, but not its narrspark."""

import subprocess
import sys
import sysconfig
import venv

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def python_without_narrspark(folder):
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    # A folder named in a .pth file has its own .pth files, and so the editable install, ignored.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


def install(requirement, folder):
    """Install narrspark into a new environment, and give its command."""
    python = python_without_narrspark(folder)
    options = ("--no-deps", "--ignore-installed")
    subprocess.run([*PIP, "--python", python, "install", *options, requirement], check=True)
    return folder / "bin/narrspark"
