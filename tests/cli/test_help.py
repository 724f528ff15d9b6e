import re

from hopnet.cli.main import cli


def test_no_help_is_cut_short_or_only_a_default(command):
    assert not re.search(r"\w\.\.\.$", command("--help").out, re.MULTILINE)
    for name, each in (cli.commands | cli.commands["solve"].commands).items():
        for option in (parameter for parameter in each.params if parameter.param_type_name == "option"):
            assert (option.help or "[")[0] != "[", (name, option.name)
