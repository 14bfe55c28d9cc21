"""What `--help` says."""

import pytest
from helpers import cli
from phutball._cli import main


@pytest.mark.parametrize("command", main.commands)
def test_every_command_is_listed_and_has_help(command):
    assert f"\n  {command} " in cli("--help").output
    result = cli(command, "--help")
    assert (result.exit_code, f" {command} [OPTIONS]" in result.output) == (0, True)


@pytest.mark.parametrize("words", ["Rows x columns", "Rows nearer to your goal"])
def test_the_board_is_measured_in_rows(words):
    assert words in " ".join(cli("play", "--help").output.split())
