import functools

import pytest

import cardsim
from tests.samples import sample


@pytest.fixture(scope="package")
def report(tmp_path_factory):
    """The path of a sample's report."""
    folder = tmp_path_factory.mktemp("reports")
    return functools.cache(lambda name: cardsim.write_report(sample(name), folder / f"{name}.html"))
