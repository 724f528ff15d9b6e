import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopnet.errors import InputError
from hopnet.units import quantity, readable, rounded


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("4k7", "ohm", 4700),
        ("4K7 ohms", "ohm", 4700),
        ("4R7", "ohm", 4.7),
        ("1M", "ohm", 1e6),
        ("1Meg", "ohm", 1e6),
        ("1 MEG\N{OHM SIGN}", "ohm", 1e6),
        ("100 k\N{GREEK CAPITAL LETTER OMEGA}", "ohm", 1e5),
        ("10 nF", "F", 1e-8),
        ("1ms", "s", 1e-3),
        ("1e-3", "s", 1e-3),
        ("470 \N{MICRO SIGN}s", "s", 470e-6),
        ("470\N{GREEK SMALL LETTER MU}s", "s", 470e-6),
        ("470us", "s", 470e-6),
        ("2,5 ms", "s", 2.5e-3),
        ("3V3", "V", 3.3),
        ("13 V/us", "V/s", 13e6),
        ("3 MHz", "Hz", 3e6),
        ("0.1%", "", 0.001),
        ("\N{MINUS SIGN}40 \N{DEGREE SIGN}C", "C", -40),
    ],
)
def test_a_value_means_what_an_engineer_means(text, unit, value):
    assert quantity(text, "value", unit) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "unit"),
    [("10 nF", "s"), ("1,500", "ohm"), ("4.7k7", "ohm"), ("1 2", "s"), ("fast", "s"), ("", "V"), (True, "")],
)
def test_a_doubtful_value_is_refused(text, unit):
    with pytest.raises(InputError, match="write it as"):
        quantity(text, "value", unit)


@given(st.floats(1e-12, 1e11))
def test_what_is_printed_reads_back(value):
    assert quantity(readable(value, "V", 6), "value", "V") == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (21.24800498, "21.248"),
        (0.1 + 0.2, "0.3"),
        (12345.67, "12345.67"),
        (123456789012, "123456789012"),
        (1234567.891, "1234567.9"),
        (-2.345678e-9, "-2.34568e-09"),
    ],
)
def test_costs_keep_whole_numbers_and_prices_and_lose_idle_digits(value, text):
    assert rounded(value) == text
