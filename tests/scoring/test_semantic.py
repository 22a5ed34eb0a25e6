"""`compare: semantic`, with the real embedding model."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from snapgold.scoring.rules import DEFAULT_EMBEDDING_MODEL

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason='needs the extra: pip install ".[semantic]"')

SAME = [
    "Your refund will arrive within five days.",
    "The refund should reach you within five days.",
    "Expect your refund in five days.",
    "You will get the money back within five days.",
    "Within five days, your refund will arrive.",
]
OTHER = "Penguins huddle together to stay warm in winter."


def test_at_a_fixed_tolerance(project):
    project.suite(["reworded", "other", "long"], compare="semantic", tolerance=0.75)
    project.replies(reworded=SAME[0], other=SAME[0], long=SAME[0] * 20)
    project.run("update")
    project.replies(reworded=SAME[1], other=OTHER, long=SAME[0] * 20 + OTHER * 60)
    assert project.check(code=1).statuses == {"reworded": "pass", "other": "drift", "long": "drift"}


def test_at_an_auto_tolerance(project):
    project.suite(["reworded", "other"], compare="semantic", samples=5)
    project.replies(reworded=SAME, other=SAME)
    project.run("update")
    project.replies(reworded="Your refund arrives in five days.", other=[OTHER] * 5)
    assert project.check(code=1).statuses == {"reworded": "pass", "other": "drift"}


def test_a_models_folder_starts_at_the_project_root_and_stays_inside_it(project):
    from huggingface_hub import hf_hub_download

    for file in ("tokenizer.json", "onnx/model_quantized.onnx"):
        project.write(f"model/{file}", Path(hf_hub_download(DEFAULT_EMBEDDING_MODEL, file)).read_bytes())
    project.replies(a=SAME[0])
    project.suite(compare="semantic", embedding_model="model")
    project.run("update", cwd="fixtures")
    project.suite(compare="semantic", embedding_model="..")
    assert "outside the project" in project.refused()


def test_a_model_that_cannot_be_loaded_is_reported_before_any_call(project, server):
    project.write("empty/readme", "")
    project.suite(provider="openai:m", compare="semantic", embedding_model="empty")
    assert "cannot load the embedding model" in project.refused()
    assert server.requests == []
