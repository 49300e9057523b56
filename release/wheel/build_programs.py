"""Builds both programs with Cargo, for the wheel. VOUCH_PROFILE=dev makes a quick one."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildPrograms(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("cargo") is None:
            sys.exit("error: building Vouch needs Rust 1.88 or later, but cargo is not on PATH")
        profile = os.environ.get("VOUCH_PROFILE", "release")
        # Not plain target/, since this vouch finds Z3 only from within the package.
        target = Path(self.root, os.environ.get("CARGO_TARGET_DIR", "target/wheel"))
        z3 = metadata.distribution("z3-solver")
        here = "@loader_path" if sys.platform == "darwin" else "$ORIGIN"
        environment = os.environ | {
            "CARGO_TARGET_DIR": str(target),
            "VOUCH_Z3_RUNPATH": f"{here}/../../z3/lib",
            "Z3_LIBRARY_PATH_OVERRIDE": str(z3.locate_file("z3/lib")),
            "Z3_NO_PKG_CONFIG": "1",
            "Z3_SYS_Z3_VERSION": z3.version.rsplit(".", 1)[0],
        }
        packages = ["--package=vouch-checker", "--package=vouch-certifier", "--features=z3"]
        command = ["cargo", "build", "--locked", "--bins", f"--profile={profile}", *packages]
        subprocess.run(command, cwd=self.root, env=environment, check=True)

        built = target / ("debug" if profile == "dev" else profile)
        for name in ("vouch", "vouch-certify"):
            build_data["force_include"][str(built / name)] = f"vouch_checker/bin/{name}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
