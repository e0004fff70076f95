"""tieout.yaml: what a person says about their data, laid over what was inferred."""

from tieout.semantic.config.format import FILE_NAME, Config
from tieout.semantic.config.loading import load_config
from tieout.semantic.config.overlay import apply_config
from tieout.semantic.config.writing import render_config, render_rule

__all__ = ["FILE_NAME", "Config", "apply_config", "load_config", "render_config", "render_rule"]
