"""The pages that start in an empty folder work with no key, and show what the commands really print."""

import shutil

import yaml
from places import DOCS
from transcript import follow
from workspace import Workspace


def test_the_page_on_prompt_edits(project):
    follow(DOCS / "prompt-edits.md", project)


def test_the_tutorial(tmp_path):
    reader = Workspace(tmp_path / "bike-shop")
    del reader.env["ANTHROPIC_API_KEY"], reader.env["OPENAI_API_KEY"]
    follow(DOCS / "tutorial.md", reader)

    # The tutorial runs `check --changed` in the place of CI, so that must be what the workflow runs.
    workflow = yaml.safe_load(reader.read(".github/workflows/snapgold-pull-request.yml"))
    assert any("'--changed'" in step.get("with", {}).get("args", "") for step in workflow["jobs"]["snapgold"]["steps"])
    assert "60 days" in reader.read("goldens/support/returns.golden")


def test_the_page_on_switching_models(tmp_path):
    reader = Workspace(shutil.copytree(DOCS / "switching-models", tmp_path / "shop"))
    follow(DOCS / "switching-models.md", reader)
