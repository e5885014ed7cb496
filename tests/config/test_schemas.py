import pytest
from jsonschema import ValidationError, validate

from askagain.bundle import ROOT
from askagain.config.documents import read_yaml
from askagain.config.schemas import FOLDER, schemas
from askagain.storage.files import read_json


def test_the_committed_schemas_are_those_of_the_types():
    assert {file.name: read_json(file) for file in FOLDER.iterdir()} == schemas(), "make schemas"


def test_they_pass_our_own_files_and_catch_a_mistake():
    config, task = schemas().values()
    for file in (ROOT / "workflow/tasks").glob("*.yaml"):
        validate(read_yaml(file), task)
    for file in ("config.yaml", "workflow/quickstart.yaml"):
        validate(read_yaml(ROOT / file), config)
    with pytest.raises(ValidationError):
        validate(read_yaml(ROOT / "config.yaml") | {"sampling": {"temperature": -1}}, config)
