import json
import shlex

import pytest
from click.testing import CliRunner
from hypothesis import settings
from threadpoolctl import threadpool_limits

from ssl_theory_cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("thorough", deadline=None, max_examples=1500, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """The matrices are small, and test processes would fight over the cores."""
    with threadpool_limits(1):
        yield


class CommandLine:
    def __call__(self, line, status=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def rows(self, line):
        return json.loads(self(line + " --format json").stdout)

    def by_method(self, line):
        return {row["method"]: row for row in self.rows(line)}

    def refusal(self, line):
        result = self(line, status=2)
        assert not result.stdout
        return result.stderr


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The command line, run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return CommandLine()
