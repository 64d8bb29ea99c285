"""Put the workflow inside the wheel's package. An editable install finds it in the clone."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = ("Snakefile", "config", "envs", "profiles", "resources", "rules", "scripts/*.*")


class WorkflowHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        if version == "standard":
            paths = (path for pattern in WORKFLOW for path in Path(self.root).glob(pattern))
            build_data["force_include"] |= {
                str(path): f"isoprism/{path.relative_to(self.root)}" for path in paths
            }
