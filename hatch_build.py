"""Build step: bundle Vega for the reports, which would otherwise cost every run over a second."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleVega(BuildHookInterface):
    def initialize(self, version, build_data):
        import vl_convert

        bundle = "src/epivane/outputs/vega.bundle.js"
        Path(self.root, bundle).write_text(vl_convert.javascript_bundle(), encoding="utf-8")
        build_data["artifacts"].append(f"/{bundle}")
